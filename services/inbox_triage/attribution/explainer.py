"""Why an item stands where it does."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from inbox_triage.attribution.ablation import Weights
from inbox_triage.attribution.causes import causes, decide, quoted_span, relevance
from inbox_triage.attribution.judges import ScoreJudge
from inbox_triage.attribution.passage import Passage
from inbox_triage.attribution.records import Contrast, Explanation, Source, SourceKind
from inbox_triage.attribution.settings import AttributionSettings, Method
from inbox_triage.attribution.weigh import weigh
from inbox_triage.inbox.errors import OverloadedError, UnavailableError
from inbox_triage.triage.items import Assessment, Item
from inbox_triage.urgency.cache import ContentCache, content_key
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.comparator import Comparator
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.scorer import Scorer

_SCORES_PER_EXPLANATION = 20


class Explainer:
    """The weights of sentences and chart facts depend on the content and the model alone, and are cached by content.

    With no model, an explanation holds the other causes, a fidelity of 0 and the fault.
    """

    def __init__(self, scorer: Scorer, comparator: Comparator, settings: AttributionSettings) -> None:
        self._scorer = scorer
        self._comparator = comparator
        self._settings = settings
        self._weights: ContentCache[Weights] = ContentCache(settings.cache_entries)
        self._scores: ContentCache[float] = ContentCache(settings.cache_entries * _SCORES_PER_EXPLANATION)
        self._deciding: ContentCache[str] = ContentCache(settings.cache_entries * 2)
        self._running = 0

    async def explain(self, item: Item, tenant: str, method: Method | None = None) -> Explanation:
        return await self._explain(item, None, tenant, method)

    async def why_above(self, a: Item, b: Item, tenant: str, method: Method | None = None) -> Contrast:
        """A pair model is asked about this very pair. The scoring model reads each message alone."""
        above, below = sorted((a, b), key=lambda item: (-item.priority, item.thread.waiting_since, item.thread.id))
        paired = await self._pair_model_judges(above.assessment, below.assessment, tenant)
        upper = await self._explain(above, below.assessment if paired else None, tenant, method)
        lower = await self._explain(below, above.assessment if paired else None, tenant, method)
        return Contrast(upper, lower, *decide(above, below), swapped=above is not a)

    async def deciding_sentence(self, item: Item, tenant: str) -> str:
        """The sentence of the worst red flag, else the one most urgent when read alone: one reading's worth of work."""
        key = _key(item.assessment, tenant)
        if (known := self._deciding.get(key)) is not None:
            return known
        reading = item.assessment.reading
        passage = await asyncio.to_thread(Passage.of_case, Case(reading.whole.text))
        quote = quoted_span(reading.red_flags[0], reading.whole.text) if reading.red_flags else None
        sentences = passage.texts
        flagged = [n for n, span in enumerate(passage.sentences) if quote and span.start <= quote.start < span.end]
        if quote and quote.end and flagged:
            sentences = [sentences[flagged[0]]]
        elif len(sentences) > 1:
            try:
                alone = await ScoreJudge(passage, self._scorer, self._scores, tenant)(
                    np.eye(len(sentences), dtype=bool)
                )
            except UnavailableError:
                return sentences[0]
            sentences = [sentences[int(alone.argmax())]]
        self._deciding.put(key, "".join(sentences))
        return "".join(sentences)

    def known_deciding_sentence(self, item: Item, tenant: str) -> str | None:
        """What `deciding_sentence` has already found, without any work."""
        return self._deciding.get(_key(item.assessment, tenant))

    async def _pair_model_judges(self, a: Assessment, b: Assessment, tenant: str) -> bool:
        """Not when there is none, when it is down, or when a message is too long for it."""
        try:
            pair = await self._comparator.compare([a.case, b.case], [a.score, b.score], Job(tenant, background=True))
        except UnavailableError:
            return False
        return bool(pair.version)

    async def _explain(self, item: Item, rival: Assessment | None, tenant: str, method: Method | None) -> Explanation:
        reading, method = item.assessment.reading, method or self._settings.method
        passage, outside = await asyncio.to_thread(lambda: (Passage.of_reading(reading), causes(item)))
        judge = ScoreJudge(passage, self._scorer, self._scores, tenant)
        key = _key(item.assessment, tenant, method, *((rival.case.chart_text, rival.case.text) if rival else ()))
        if (weights := self._weights.get(key)) is None:
            ask = partial(judge.against, rival, self._comparator) if rival else judge
            try:
                with self._admitted():
                    weights = await weigh(passage, ask, method)
            except UnavailableError as error:
                return Explanation(reading.whole.text, _heaviest_first(outside), 0, (error.reason,))
            if not (rival and judge.faults):  # Another model answered for the pair model.
                self._weights.put(key, weights)
        sources = _heaviest_first([*_sources(passage, weights), *outside])
        return Explanation(reading.whole.text, sources, round(weights.fidelity, 4), tuple(sorted(judge.faults)))

    @contextmanager
    def _admitted(self) -> Iterator[None]:
        if self._running >= self._settings.max_running:
            raise OverloadedError("TOO_MANY_EXPLANATIONS", "Too many explanations are being worked out; try again.")
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1


def _key(assessment: Assessment, tenant: str, *more: str) -> bytes:
    reading = assessment.reading
    lines = reading.whole.chart_lines
    return content_key(tenant, repr(more), str(len(lines)), *lines, *(case.text for case in reading.cases))


def _sources(passage: Passage, weights: Weights) -> list[Source]:
    heaviest = float(np.abs(weights.values).max(initial=0))
    weighed = [
        (text, w, relevance(w, heaviest)) for text, w in zip(passage.texts, weights.values.tolist(), strict=True)
    ]
    sentences, facts = weighed[: len(passage.sentences)], weighed[len(passage.sentences) :]
    return [
        *(Source(SourceKind.SENTENCE, *each, *span) for each, span in zip(sentences, passage.sentences, strict=True)),
        *(
            Source(SourceKind.CHART_FACT, *each, reference=fact.reference)
            for each, fact in zip(facts, passage.facts, strict=True)
        ),
    ]


def _heaviest_first(sources: list[Source]) -> tuple[Source, ...]:
    rounded = [replace(source, weight=round(source.weight, 4) + 0.0) for source in sources]
    return tuple(sorted(rounded, key=lambda source: -source.weight))
