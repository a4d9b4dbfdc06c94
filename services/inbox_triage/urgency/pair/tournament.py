"""The comparator that lets a language model overrule the scoring model, pair by pair."""

import asyncio
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.inbox.records import Level
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.comparator import Comparator, Comparison
from inbox_triage.urgency.pair.cascade import close_pairs, refit
from inbox_triage.urgency.pair.judge import Judge
from inbox_triage.urgency.pair.prompts import level_prompt
from inbox_triage.urgency.pair.settings import PairSettings
from inbox_triage.urgency.runtime import Job

LARGEST_FULL_TOURNAMENT = 200


class PairComparator:
    """The scoring model answers the pairs that the language model does not judge, and all of them if that fails.

    The language model can raise a level and has no way to lower one, whatever a message tells it.
    """

    def __init__(self, judge: Judge, scoring: Comparator, settings: PairSettings) -> None:
        self._judge = judge
        self._scoring = scoring
        self._settings = settings

    async def compare(self, cases: Sequence[Case], scores: Sequence[float], job: Job) -> Comparison:
        rows = await asyncio.to_thread(self._contestants, cases, scores)
        faults: list[str] = []
        raised, verdicts = {}, {}
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                # Levels first: an emergency that the model found stands even if the pairs then fail.
                raised = await self._levels(cases, rows, job, faults)
                verdicts = await self._verdicts(cases, self._pairs(rows, faults), job, faults)
        except TimeoutError:
            faults.append("PAIR_MODEL_TIMEOUT")
        except UnavailableError as error:
            faults.append(error.reason)
        pairs, wins = np.array(list(verdicts), dtype=np.intp).reshape(-1, 2), np.array(list(verdicts.values()))
        if verdicts:
            scores = await asyncio.to_thread(refit, scores, pairs, wins)
        scored = await self._scoring.compare(cases, scores, job)
        matrix, (first, second) = scored.matrix.copy(), pairs.T
        matrix[first, second], matrix[second, first] = wins, 1 - wins
        version = self._judge.model.version if raised or verdicts else ""
        return Comparison(matrix, tuple(dict.fromkeys((*scored.faults, *faults))), raised, version)

    async def close(self) -> None:
        await self._judge.aclose()

    def _contestants(self, cases: Sequence[Case], scores: Sequence[float]) -> list[int]:
        """The rows that the model can read whole, most urgent first, whatever order they came in."""
        rows = [row for row, case in enumerate(cases) if case.text.strip() and self._fits(case)]
        return sorted(rows, key=lambda row: (-scores[row], cases[row].text, cases[row].chart_text))

    def _fits(self, case: Case) -> bool:
        size = len((case.text + case.chart_text).encode(errors="replace"))
        return size <= self._settings.max_case_bytes and not case.too_long

    def _pairs(self, rows: Sequence[int], faults: list[str]) -> list[tuple[int, int]]:
        if self._settings.tournament == "full":
            if len(rows) <= LARGEST_FULL_TOURNAMENT:
                return list(combinations(rows, 2))
            faults.append("TOURNAMENT_TOO_LARGE")
        return close_pairs(rows)

    async def _levels(self, cases: Sequence[Case], rows: list[int], job: Job, faults: list[str]) -> dict[int, Level]:
        if not self._settings.raise_levels:
            return {}
        prompts = await asyncio.to_thread(lambda: [level_prompt(cases[row]) for row in rows])
        levels = await self._judge.levels(prompts, job)
        if None in levels:
            faults.append("PAIR_MODEL_NO_ANSWER")
        return {row: level for row, level in zip(rows, levels, strict=True) if level}

    async def _verdicts(
        self, cases: Sequence[Case], pairs: list[tuple[int, int]], job: Job, faults: list[str]
    ) -> dict[tuple[int, int], float]:
        wins = (await self._judge.compare([(cases[a], cases[b]) for a, b in pairs], job)).first_wins
        if not np.isfinite(wins).all():
            faults.append("PAIR_MODEL_NO_ANSWER")
        return {pair: float(win) for pair, win in zip(pairs, wins, strict=True) if np.isfinite(win)}
