"""Asks the models about a passage with parts left out. All of it is background work, which yields to every sort."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from inbox_triage.attribution.ablation import Masks, Vector
from inbox_triage.attribution.passage import Passage
from inbox_triage.triage.items import Assessment
from inbox_triage.urgency.cache import ContentCache, content_key
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.comparator import Comparator
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.scorer import Scorer

_SUREST = 1 - 1e-6


class ScoreJudge:
    """The scoring model's log-odds. Its `cache` is apart from the sorts', whose entries ablations would push out."""

    def __init__(self, passage: Passage, scorer: Scorer, cache: ContentCache[float], tenant: str) -> None:
        self.faults: set[str] = set()
        self._passage = passage
        self._scorer = scorer
        self._cache = cache
        self._job = Job(tenant, background=True)

    async def __call__(self, masks: Masks) -> Vector:
        return np.array([raw / POINTS_PER_LOG_ODDS for raw, _ in await self._worst_cases(masks)])

    async def _worst_cases(self, masks: Masks) -> list[tuple[float, Case]]:
        """A thread is as urgent as its worst case, here as in a sort."""
        variants = [self._passage.keeping(mask) for mask in masks.tolist()]
        raw = iter(await self._raw([case for cases in variants for case in cases]))
        return [max(zip(islice(raw, len(cases)), cases, strict=True), key=lambda pair: pair[0]) for cases in variants]

    async def _raw(self, cases: Sequence[Case]) -> list[float]:
        keys = {case: content_key(self._job.tenant, case.chart_text, case.text) for case in cases}
        known = {case: raw for case, key in keys.items() if (raw := self._cache.get(key)) is not None}
        new = [case for case in keys if case not in known]
        scores = await self._scorer.score(new, self._job)
        self.faults.update(scores.faults)
        for case, raw in zip(new, scores.raw, strict=True):
            known[case] = raw
            self._cache.put(keys[case], raw)
        return [known[case] for case in cases]

    async def against(self, rival: Assessment, comparator: Comparator, masks: Masks) -> Vector:
        """The log-odds, by any comparator, that what is left of the passage is more urgent than its rival."""
        chances = []
        for raw, case in await self._worst_cases(masks):
            scores = [*self._scorer.model.manifest.calibration.apply([raw]), rival.model_score or 0]
            pair = await comparator.compare([case, rival.case], scores, self._job)
            self.faults.update(pair.faults)
            chances.append(float(pair.matrix[0, 1]))
        clipped = np.clip(chances, 1 - _SUREST, _SUREST)
        log_odds: Vector = np.log(clipped / (1 - clipped))
        return log_odds
