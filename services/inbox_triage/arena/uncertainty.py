"""Intervals and p-values for a fit: sandwich estimates, clustered by voter where voters are known."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from inbox_triage.arena.bradley_terry import Comparisons, Fit
from inbox_triage.arena.tally import NEITHER, SCORES, Floats, Tally

_Z_95 = 1.959963984540054
# So few battles say too little of their own spread (three ties show none), and the model's variance stands in.
_FEW_BATTLES = 10
_CELLS_AT_ONCE = 4_000_000


class Margin(NamedTuple):
    """The half-width of a 95% interval, and the two-sided p-value against zero."""

    half_width: float
    p_value: float


class Uncertainty:
    """Of the estimates with and without clustering, the less confident one is given."""

    def __init__(self, tally: Tally, fit: Fit) -> None:
        self._fit = fit
        rows = fit.comparisons
        spread = rows.gram(rows.count * (rows.score - rows.expected(fit.parameters)) ** 2) + fit.prior
        self._independent = fit.covariance @ spread @ fit.covariance

        battles = tally.battles.sum(1)
        floor = np.where(fit.unbounded, 1, _FEW_BATTLES / np.maximum(battles, _FEW_BATTLES))
        self._floor = np.concatenate([floor, np.full(tally.style.shape[1], floor.min())])

        self.clustered = bool(tally.voter.max() > 0)
        if self.clustered:
            change, self._voters = _by_voter(tally, fit)
            self._by_voter = fit.covariance @ (spread + change) @ fit.covariance

    def of(self, parameter: int, minus: int | None = None) -> Margin:
        """The margin of one parameter, or of the difference between two."""
        chosen = [parameter] if minus is None else [parameter, minus]
        signs = np.array([1.0, -1.0])[: len(chosen)]
        estimate = abs(signs @ self._fit.parameters[chosen])

        def variance(covariance: Floats) -> float:
            return max(float(signs @ covariance[np.ix_(chosen, chosen)] @ signs), 1e-18)

        error = math.sqrt(max(variance(self._independent), self._floor[chosen].max() * variance(self._fit.covariance)))
        margin = Margin(_Z_95 * error, math.erfc(estimate / error / math.sqrt(2)))
        if not self.clustered:
            return margin
        error = math.sqrt(variance(self._by_voter))
        t, tail = _student(int(np.clip(round(self._voters[chosen].min()) - 1, 1, 300)))
        return Margin(
            max(margin.half_width, float(np.interp(-0.05, -tail, t)) * error),
            max(margin.p_value, float(np.interp(estimate / error, t, tail))),
        )


def _by_voter(tally: Tally, fit: Fit) -> tuple[Floats, Floats]:
    """What clustering adds to the spread, and the effective number of voters behind each parameter.

    A voter who cast much of a model's votes pulls the fit their way and so hides their own residual; it is scaled
    back up by their share, after Bell and McCaffrey. Each vote of an unknown voter stays a cluster of its own.
    """
    size, styles = len(tally.models), tally.style.shape[1]
    battles = np.maximum(np.concatenate([tally.battles.sum(1), np.full(styles, tally.battles.sum() / 2)]), 1)
    change = np.zeros((size + styles, size + styles))
    concentration, unclustered = np.zeros(size + styles), battles.astype(float)
    at_once = _CELLS_AT_ONCE // size
    for first in range(0, tally.voter.max() + 1, at_once):
        chosen = (tally.voter >= first) & (tally.voter < first + at_once) & (tally.outcome != NEITHER)
        if chosen.any():
            pull, cast, apart = _pulls(tally, fit, slice(None) if chosen.all() else np.flatnonzero(chosen), first)
            share = cast / battles
            pull /= np.sqrt(np.maximum(1 - share, 0.1))
            change += pull.T @ pull - apart
            concentration += (share**2).sum(0)
            unclustered -= cast.sum(0)
    return change, 1 / (concentration + np.maximum(unclustered, 1e-9) / battles**2)


def _pulls(tally: Tally, fit: Fit, chosen: slice | np.ndarray, first: int) -> tuple[Floats, Floats, Floats]:
    """By voter and parameter, the summed residuals and the votes cast; then these votes' spread taken one by one."""
    size, voter = len(tally.models), tally.voter[chosen] - first
    score = SCORES[tally.outcome[chosen]]
    rows = Comparisons(size, tally.left[chosen], tally.right[chosen], score, np.ones(1), tally.style[chosen])
    residual = score - rows.expected(fit.parameters)
    cells = (voter.max() + 1) * size
    left, right = voter * size + rows.left, voter * size + rows.right
    pull = (np.bincount(left, residual, cells) - np.bincount(right, residual, cells)).reshape(-1, size)
    cast = (np.bincount(left, minlength=cells) + np.bincount(right, minlength=cells)).reshape(-1, size)
    return (
        np.column_stack([pull, *(np.bincount(voter, residual * column) for column in rows.style.T)]),
        np.column_stack([cast, *[cast.sum(1) / 2] * rows.style.shape[1]]),
        rows.gram(residual**2),
    )


@lru_cache(maxsize=300)
def _student(freedom: int) -> tuple[Floats, Floats]:
    """Student's t and its two-sided tail. With t = sqrt(freedom) tan(a), the density is a power of cos(a)."""
    angles, step = np.linspace(0, np.pi / 2, 4097, retstep=True)
    tail = np.cumsum(np.cos(angles[:-1] + step / 2)[::-1] ** (freedom - 1))[::-1]
    return math.sqrt(freedom) * np.tan(angles[:-1]), tail / tail[0]
