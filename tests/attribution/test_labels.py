import pytest
from tests.attribution.helpers import Clinic, message
from tests.postgres import store_settings  # noqa: F401

from inbox_triage.attribution.concordance import Concordance
from inbox_triage.attribution.labels import SentenceLabels
from inbox_triage.attribution.records import Relevance
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.store.database import Database
from inbox_triage.store.sentence_labels import SentenceLabelStore

TEXT = "Hello. It is swollen. The weather here has been good. Bye."
HELLO, SWOLLEN, WEATHER = 0, TEXT.index("It"), TEXT.index("The")
HIGH, LOW = Relevance.HIGH, Relevance.LOW


async def test_the_majority_is_compared_with_the_model(store_settings):  # noqa: F811
    clinic, db = Clinic(), Database(store_settings)
    store = SentenceLabelStore(db)
    labels = SentenceLabels(clinic.explainer, store)
    (item,) = await clinic.items(message(TEXT))
    await labels.submit(item, "site", "ana", {SWOLLEN: HIGH, HELLO: LOW})
    await labels.submit(item, "site", "ben", {SWOLLEN: HIGH})
    for _ in range(3):
        await labels.submit(item, "site", "cy", {WEATHER: HIGH})
    assert await labels.concordance("site") == Concordance(1, 3, model=1, random=0.25, first_k=0, longest_k=0)
    assert await labels.given_by(item, "site", "ana") == {SWOLLEN: HIGH, HELLO: LOW}
    assert await labels.concordance("another site") == Concordance()

    await labels.submit(item, "site", "ben", {WEATHER: HIGH})
    assert await labels.concordance("site") == Concordance(1, 3, model=0, random=0.25, first_k=0, longest_k=1)
    await labels.submit(item, "site", "cy", {})
    assert await labels.concordance("site") == Concordance(0, 2)

    with pytest.raises(InvalidInputError, match="not the start of a sentence"):
        await labels.submit(item, "site", "ana", {3: HIGH})
    assert not any(word in repr(store.everything("site")) for word in ("swollen", "ana"))
    db.close()
