"""Bradley-Terry strengths by Newton's method. The parameters are the models' log-odds, then the style coefficients."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inbox_triage.arena.tally import NEITHER, SCORES, Floats, Integers, Tally

# A prior with a deviation of 2: next to nothing against data, but finite when one model alone uses a style.
STYLE_PRIOR = 0.25
_LONGEST_STEP = 2.0


@dataclass(frozen=True)
class Comparisons:
    """Rows of a logistic regression, each standing for `count` votes."""

    models: int
    left: Integers
    right: Integers
    score: Floats
    count: Floats
    style: Floats

    def expected(self, parameters: Floats) -> Floats:
        odds = parameters[self.left] - parameters[self.right] + self.style @ parameters[self.models :]
        return 0.5 + 0.5 * np.tanh(odds / 2)

    def total(self, weights: Floats) -> Floats:
        """The weighted sum of the rows."""
        return np.concatenate([self._by_model(weights), weights @ self.style])

    def gram(self, weights: Floats) -> Floats:
        """The weighted sum of each row's outer product, without ever building the rows."""
        met = np.bincount(self.left * self.models + self.right, weights, self.models**2).reshape(self.models, -1)
        met = met + met.T
        weighted = self.style * weights[:, None]
        cross = np.array([self._by_model(column) for column in weighted.T]).reshape(-1, self.models)
        return np.block([[np.diag(met.sum(1)) - met, cross.T], [cross, weighted.T @ self.style]])

    def _by_model(self, weights: Floats) -> Floats:
        return np.asarray(
            np.bincount(self.left, weights, self.models) - np.bincount(self.right, weights, self.models), float
        )


@dataclass(frozen=True)
class Fit:
    """`group` names a model's connected group by one member; `unbounded` marks models with no finite best estimate."""

    parameters: Floats
    covariance: Floats
    comparisons: Comparisons
    prior: Floats
    group: Integers
    unbounded: NDArray[np.bool_]


def fit(tally: Tally) -> Fit:
    """Maximum likelihood, with a mean of zero in each group of models that met.

    Where some models never lost to the others, the maximum is at infinity. Only then, one imagined tie a model is
    spread across that divide.
    """
    size = len(tally.models)
    met = tally.battles > 0
    connected = _reachable(met)
    beats = _reachable(tally.wins + tally.ties > 0)
    peers = beats & beats.T
    divide = met & ~peers
    imagined = divide / np.maximum(divide.sum(1, keepdims=True), 1)
    rows = _comparisons(tally, np.triu(np.maximum(imagined, imagined.T)))

    styles = tally.style.shape[1]
    prior = np.diag(np.repeat([0.0, STYLE_PRIOR], [size, styles]))
    centring = np.pad(connected / connected.sum(1, keepdims=True), (0, styles))
    parameters = np.zeros(size + styles)
    for _ in range(200):
        expected = rows.expected(parameters)
        curvature = rows.gram(rows.count * expected * (1 - expected)) + prior + centring
        step = np.linalg.solve(curvature, rows.total(rows.count * (rows.score - expected)) - prior @ parameters)
        longest = np.abs(step).max()
        parameters += step / max(1, longest / _LONGEST_STEP)
        if longest < 1e-8:
            break
    in_main_body = 2 * peers.sum(1) > connected.sum(1)
    return Fit(parameters, np.linalg.inv(curvature) - centring, rows, prior, connected.argmax(1), ~in_main_body)


def _comparisons(tally: Tally, imagined_ties: Floats) -> Comparisons:
    """Without style, votes collapse to a count table, so the fit's cost does not grow with their number."""
    if tally.style.shape[1]:
        decided = tally.outcome != NEITHER
        left, right, outcome = tally.left[decided], tally.right[decided], tally.outcome[decided]
        count, style = np.ones(len(left)), tally.style[decided]
    else:
        left, right, outcome = np.nonzero(tally.counts[..., :NEITHER])
        count, style = tally.counts[left, right, outcome].astype(float), np.empty((len(left), 0))
    one, other = np.nonzero(imagined_ties)
    return Comparisons(
        len(tally.models),
        np.concatenate([left, one]),
        np.concatenate([right, other]),
        np.concatenate([SCORES[outcome], np.full(len(one), 0.5)]),
        np.concatenate([count, imagined_ties[one, other]]),
        np.concatenate([style, np.zeros((len(one), style.shape[1]))]),
    )


def _reachable(edges: NDArray[np.bool_]) -> NDArray[np.bool_]:
    reach = edges | np.eye(len(edges), dtype=bool)
    while True:
        paths = reach.astype(np.float32)
        further = paths @ paths > 0
        if (further == reach).all():
            return reach
        reach = further
