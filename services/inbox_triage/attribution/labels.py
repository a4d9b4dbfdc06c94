"""Clinicians' own sentence labels, and how far the model agrees with their majority."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from inbox_triage.attribution.concordance import Concordance, Judged
from inbox_triage.attribution.explainer import Explainer
from inbox_triage.attribution.passage import Passage
from inbox_triage.attribution.records import Relevance
from inbox_triage.attribution.sentences import Span
from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.store.sentence_labels import Labelling, SentenceLabelStore
from inbox_triage.triage.items import Item


class SentenceLabels:
    """A sentence is named by its `start` in the explanation. Labels belong to the content, and end with an edit."""

    def __init__(self, explainer: Explainer, store: SentenceLabelStore) -> None:
        self._explainer = explainer
        self._store = store

    async def submit(self, item: Item, tenant: str, author: str, labels: Mapping[int, Relevance]) -> None:
        """Replaces the author's earlier labels of this item, so each clinician has one vote. None withdraws them."""
        spans, content = await asyncio.to_thread(_sentences, item)
        if not labels:
            await asyncio.to_thread(self._store.withdraw, tenant, content, author)
            return
        if labels.keys() - {span.start for span in spans}:
            raise InvalidInputError("NOT_A_SENTENCE", "A label's start is not the start of a sentence of this item.")
        explanation = await self._explainer.explain(item, tenant)
        if not explanation.sentences:
            raise UnavailableError("NO_MODEL", "Labels are kept with the model's weights, and the model is down.")
        labelling = Labelling(
            labels=[labels.get(span.start, "") for span in spans],
            lengths=[end - start for start, end in spans],
            weights=[sentence.weight for sentence in explanation.sentences],
        )
        await asyncio.to_thread(self._store.put, tenant, content, author, labelling, datetime.now(UTC))

    async def given_by(self, item: Item, tenant: str, author: str) -> dict[int, Relevance]:
        spans, content = await asyncio.to_thread(_sentences, item)
        labels = await asyncio.to_thread(self._store.labels, tenant, content, author)
        return {span.start: Relevance(label) for span, label in zip(spans, labels, strict=False) if label}

    async def concordance(self, tenant: str) -> Concordance:
        """Over the messages in which a majority called some sentence high, with the weights at the latest labelling."""
        return await asyncio.to_thread(self._concordance, tenant)

    def _concordance(self, tenant: str) -> Concordance:
        stored = self._store.everything(tenant)
        by_content = defaultdict(list)
        for content, _, labelling in stored:
            by_content[content].append(labelling)
        judged = [(Judged(votes[-1].lengths, _majority(votes)), votes[-1].weights) for votes in by_content.values()]
        agreed = [(text, weights) for text, weights in judged if text.chosen and len(text.lengths) > 1]
        clinicians = len({author for _, author, _ in stored})
        return Concordance.of([text for text, _ in agreed], [weights for _, weights in agreed], clinicians)


def _majority(votes: Sequence[Labelling]) -> frozenset[int]:
    high = Counter(n for vote in votes for n, label in enumerate(vote.labels) if label == Relevance.HIGH)
    return frozenset(n for n, count in high.items() if count > len(votes) / 2)


def _sentences(item: Item) -> tuple[tuple[Span, ...], str]:
    """The spans, and what identifies them. The chart is left out: its wording changes as days pass."""
    whole = item.assessment.reading.whole
    spans = Passage.of_case(whole).sentences
    return spans, repr((item.thread.latest.patient, whole.text, [tuple(span) for span in spans]))
