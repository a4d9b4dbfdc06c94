"""Which pairs are worth a large model's time, and what its verdicts say of the other pairs."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS

TOP = 6
NEIGHBOURS = 3
DEEPEST = 100
# The scoring model's word on a message counts for half of one verdict.
_SCORE_WEIGHT = 0.5
_SUREST = 0.99


def close_pairs(ranked: Sequence[int]) -> list[tuple[int, int]]:
    """Every pair among the top, and each message with its next three: 3(n - 1) pairs, a fifth of all at 30."""
    places = combinations(range(min(len(ranked), DEEPEST)), 2)
    return [(ranked[upper], ranked[lower]) for upper, lower in places if lower < TOP or lower - upper <= NEIGHBOURS]


def refit(scores: Sequence[float], pairs: NDArray[np.intp], first_wins: NDArray[np.float64]) -> list[float]:
    """The scores whose gaps best match the verdicts' log-odds, by least squares. A message in no pair keeps its own."""
    rows, places = np.unique(pairs, return_inverse=True)
    first, second = places.reshape(-1, 2).T
    sides = np.eye(len(rows))[first] - np.eye(len(rows))[second]
    chances, fitted = first_wins.clip(1 - _SUREST, _SUREST), np.array(scores, dtype=np.float64)
    gaps = POINTS_PER_LOG_ODDS * np.log(chances / (1 - chances))
    weights = sides.T @ sides + _SCORE_WEIGHT * np.eye(len(rows))
    fitted[rows] = np.linalg.solve(weights, sides.T @ gaps + _SCORE_WEIGHT * fitted[rows])
    return [float(score) for score in fitted]
