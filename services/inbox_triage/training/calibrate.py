"""Fits the line from the encoder's raw scores to the rubric's levels, on the file that ships."""

from collections.abc import Sequence

import numpy as np

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.records import Level
from inbox_triage.urgency.model import Calibration

LEAST_EMERGENCIES = 10
_LEAST_STEP = 1.0
_REACH = 40.0


def calibrate(raw: Sequence[float], labels: Sequence[float], recall: float) -> Calibration:
    """Each level starts where it gets the same share of these messages as their labels give it.

    The emergency line then moves down as far as it must to catch `recall` of the emergencies.
    """
    scores, truth = np.array(raw), np.array(labels)
    emergencies = scores[truth >= Level.WITHIN_HOURS.lowest_score]
    if len(emergencies) < LEAST_EMERGENCIES or len(emergencies) == len(scores):
        needed = f"at least {LEAST_EMERGENCIES} emergencies, and other messages"
        raise InvalidInputError("TOO_FEW_EMERGENCIES", f"Calibration needs {needed}.")
    levels = list(Level)[:-1]
    starts = [float(np.quantile(scores, np.mean(truth < level.lowest_score))) for level in levels]
    starts[1] = min(starts[1], float(np.quantile(emergencies, 1 - recall, method="lower")))
    # Level 3 is where a missed emergency lands, so it keeps at least half its width.
    starts[2] = min(starts[2], starts[1] - (levels[1].lowest_score - levels[2].lowest_score) / 2)
    for index in range(1, len(starts)):
        starts[index] = min(starts[index], starts[index - 1] - _LEAST_STEP)
    knots = [starts[-1] - _REACH, *reversed(starts), starts[0] + _REACH]
    rubric = (0, *(level.lowest_score for level in reversed(levels)), 100)
    return Calibration(tuple(round(knot, 3) for knot in knots), rubric)
