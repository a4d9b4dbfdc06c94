import asyncio
import threading
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from inbox_triage.urgency.case import Case, describe_age
from inbox_triage.urgency.model import ModelFolder
from inbox_triage.urgency.runner import TOKENIZER_FILE, Windower
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.scorer import Scorer
from inbox_triage.urgency.workers import FairWorkers

TOKENIZER = Tokenizer.from_file(str(ModelFolder().encoder / TOKENIZER_FILE))
WORDS = sorted(word for word in TOKENIZER.get_vocab() if word.isascii() and word.isalpha())


@given(st.integers(0, 500), st.integers(0, 2500))
def test_windows_cover_every_word_and_fit_the_encoder(chart_words, text_words):
    chart, text = WORDS[:chart_words], WORDS[500 : 500 + text_words]
    windows = Windower(TOKENIZER).windows(" ".join(chart), " ".join(text))
    assert {token for window in windows for token in window.ids} >= set(map(TOKENIZER.token_to_id, chart + text))
    assert max(len(window.ids) for window in windows) <= 512


def test_a_patients_special_token_is_only_text():
    (window,) = Windower(TOKENIZER).windows("", "a [SEP] b")
    assert window.ids.count(TOKENIZER.token_to_id("[SEP]")) == 2


@pytest.mark.parametrize(
    ("years", "words"), [(0, "baby"), (0.01, "newborn 4 days old"), (0.5, "baby 6 months old"), (58.9, "age 58")]
)
def test_ages_are_worded_as_a_clinician_would(years, words):
    assert describe_age(years) == words


async def test_only_new_content_is_encoded_and_tenants_share_nothing():
    scorer, cases = Scorer.open(), [Case("A rash."), Case("A cough."), Case("A rash.")]
    assert (await scorer.score(cases, Job())).encoded == 2
    assert (await scorer.score([*cases, Case("A fever.")], Job())).encoded == 1
    assert (await scorer.score(cases, Job("other"))).encoded == 2
    await scorer.close()


async def test_a_small_request_overtakes_a_large_one_and_background_work_comes_last():
    workers, gate, done = FairWorkers(1), threading.Event(), []

    def tasks(name, count):
        return [partial(done.append, name)] * count

    requests = [([gate.wait], Job()), (tasks("later", 2), Job(background=True)), (tasks("large", 20), Job())]
    running = [asyncio.create_task(workers.run(*request)) for request in [*requests, (tasks("small", 1), Job())]]
    await asyncio.sleep(0)
    gate.set()
    await asyncio.gather(*running)
    assert done.index("small") <= 2
    assert done[-2:] == ["later", "later"]
