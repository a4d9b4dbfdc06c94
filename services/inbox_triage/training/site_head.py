"""Fits a change to the model's last, linear layer. The encoder stays as it is, so this takes seconds on a CPU.

Everything here is in log-odds.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# From cautious to bold. Each is a prior precision, for vectors scaled to a mean length of one.
PENALTIES = (1.0, 0.3, 0.1, 0.03, 0.01)
# How firmly a message is held to the score that it had, against one vote's pull.
_DRIFT = 0.03
_BOUND = 2.0


@dataclass(frozen=True)
class Evidence:
    """One row a message. `pairs` holds rows of (more urgent, less urgent); a score should stay within its bounds."""

    vectors: Floats
    scores: Floats
    pairs: NDArray[np.intp]
    lowest: Floats
    highest: Floats


@dataclass(frozen=True)
class Adjustment:
    weights: Floats
    bias: float

    def of(self, vectors: Floats) -> Floats:
        return vectors @ self.weights + self.bias


def fit_adjustment(evidence: Evidence, penalty: float) -> Adjustment:
    """Bradley-Terry on the pairs, a squared hinge on the bounds, and a pull toward no change at all.

    Pairs fix only differences, so without that pull every level could slide together.
    """
    centre = evidence.vectors.mean(0)
    spread = max(float(np.sqrt(evidence.vectors.var(0).sum())), 1e-6)
    rows = np.column_stack([(evidence.vectors - centre) / spread, np.ones(len(evidence.scores))])
    winners, losers = evidence.pairs.T
    contrasts = rows[winners] - rows[losers]
    steady = penalty * np.eye(rows.shape[1]) + _DRIFT * rows.T @ rows

    def state(change: Floats) -> tuple[float, Floats, Floats]:
        scores = evidence.scores + rows @ change
        gaps = scores[winners] - scores[losers]
        excess = scores - scores.clip(evidence.lowest, evidence.highest)
        loss = np.logaddexp(0, -gaps).sum() + (_BOUND * excess @ excess + change @ steady @ change) / 2
        return float(loss), 0.5 - 0.5 * np.tanh(gaps / 2), excess

    change = np.zeros(rows.shape[1])
    for _ in range(50):
        loss, upset, excess = state(change)
        outside = rows[excess != 0]
        slope = steady @ change - upset @ contrasts + _BOUND * excess @ rows
        curvature = steady + (contrasts.T * (upset * (1 - upset))) @ contrasts + _BOUND * outside.T @ outside
        step = np.linalg.solve(curvature, slope)
        if slope @ step < 1e-4:
            break
        while state(change - step)[0] > loss:
            step /= 2
        change = change - step
    weights = change[:-1] / spread
    return Adjustment(weights, float(change[-1] - centre @ weights))


def surprise(evidence: Evidence, adjustment: Adjustment) -> float:
    """How badly an adjustment foresees evidence that it was not fitted to."""
    scores = evidence.scores + adjustment.of(evidence.vectors)
    excess = scores - scores.clip(evidence.lowest, evidence.highest)
    gaps = scores[evidence.pairs[:, 0]] - scores[evidence.pairs[:, 1]]
    return float(np.logaddexp(0, -gaps).sum() + _BOUND * excess @ excess / 2)
