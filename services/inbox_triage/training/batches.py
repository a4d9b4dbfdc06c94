"""Turns labelled examples and pairs into the steps of a run."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from inbox_triage.training.augment import Augmenter
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Labelled
from inbox_triage.urgency.runner import Window, Windower

BATCH_CASES, BATCH_TOKENS, BATCH_PAIRS = 48, 2400, 8


class Batch(NamedTuple):
    """Each case's windows. Without scores, the cases alternate between a pair's winner and its loser.

    Cases past the last score are twins of the first ones, and should score the same.
    """

    cases: list[list[Window]]
    scores: list[float] | None


def plan_batches(data: Labelled, windower: Windower, epochs: int, seed: int) -> list[Batch]:
    """Every step of the run, fixed by the seed. A batch holds cases of like length, to spare padding."""
    shuffler, augmenter = random.Random(seed), Augmenter(data.examples, seed)

    def windows(case: Case) -> list[Window]:
        return windower.windows(*case.encoder_input)

    plan: list[Batch] = []
    for _ in range(epochs):
        varied = [(augmenter.vary(each), each.urgency) for each in data.examples]
        rows = [(windows(case), score, case) for case, score in varied]
        rows.sort(key=lambda row: _tokens(row[0]) * shuffler.uniform(0.97, 1.03))
        batches = []
        while rows:
            size = max(4, min(BATCH_CASES, BATCH_TOKENS // _tokens(rows[-1][0])))
            cuts, scores, cases = zip(*rows[-size:], strict=True)
            twins = [windows(augmenter.twin(case)) for case in cases[: len(cases) // 2]]
            batches.append(Batch([*cuts, *twins], [*scores]))
            del rows[-size:]
        mixed = shuffler.sample(data.pairs, len(data.pairs))
        for start in range(0, len(mixed), BATCH_PAIRS):
            pairs = mixed[start : start + BATCH_PAIRS]
            batches.append(Batch([windows(case) for pair in pairs for case in (pair.more, pair.less)], None))
        plan += shuffler.sample(batches, len(batches))
    return plan


def _tokens(windows: Sequence[Window]) -> int:
    return sum(len(window.ids) for window in windows)
