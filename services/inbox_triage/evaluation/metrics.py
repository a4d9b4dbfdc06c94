"""The measures of an order: pair accuracy, T-NDCG, shares and calibration, with bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

INBOX_SIZE = 30
BASE_RATE = 0.035
# By the gap in levels: the least, and the first that is too large.
DIFFICULTIES = {"easy": (4, 6), "medium": (2, 4), "hard": (1, 2)}
_RESAMPLES, _INBOXES = 1000, 300


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, and the number of cases or pairs behind it."""

    value: float
    lower: float
    upper: float
    cases: int


@dataclass(frozen=True)
class CalibrationBin:
    confidence: float
    accuracy: float
    pairs: int


def credit(margins: Floats) -> Floats:
    """For each margin in favour of the right answer: 1 if right, a half for a tie."""
    return np.heaviside(margins, 0.5)


def share(values: ArrayLike) -> Estimate | None:
    """The mean of independent cases. Wilson's interval, since a bootstrap gives 12 of 12 no width at all."""
    array = np.asarray(values, dtype=float)
    if not array.size:
        return None
    mean, pull = float(array.mean()), 1.96**2 / array.size
    reach = np.sqrt(pull * mean * (1 - mean) + pull**2 / 4)
    return Estimate(
        mean, float((mean + pull / 2 - reach) / (1 + pull)), float((mean + pull / 2 + reach) / (1 + pull)), array.size
    )


def pair_accuracy(scores: Floats, outranks: Flags) -> Estimate | None:
    """Over the pairs where `outranks[a, b]`. Pairs share messages, so the bootstrap resamples the messages."""
    if not outranks.any():
        return None
    counted = outranks.astype(np.float32)
    right = counted * credit(scores[:, None] - scores).astype(np.float32)
    even = np.full(len(scores), 1 / len(scores))
    draws = np.random.default_rng(0).multinomial(len(scores), even, _RESAMPLES).astype(np.float32)
    pairs = ((draws @ counted) * draws).sum(axis=1)
    lower, upper = np.quantile(((draws @ right) * draws).sum(axis=1)[pairs > 0] / pairs[pairs > 0], (0.025, 0.975))
    return Estimate(float(right.sum() / counted.sum()), float(lower), float(upper), int(outranks.sum()))


def t_ndcg(gains_in_order: Floats, k: int) -> float:
    """NDCG@k of the order minus NDCG@k of its reverse, so that chance scores 0."""
    discounts = 1 / np.log2(np.arange(min(k, len(gains_in_order))) + 2)
    ideal = np.sort(gains_in_order)[::-1][:k] @ discounts
    return float((gains_in_order[:k] - gains_in_order[::-1][:k]) @ discounts / ideal) if ideal else 0.0


def inbox_t_ndcg(scores: Floats, gains: Floats, k: int) -> Estimate:
    """The mean over seeded inboxes of 30 with the same number from each level; ties fall at random.

    The interval comes from resampling the messages that the inboxes are drawn from.
    """
    chance = np.random.default_rng(0)
    levels = [np.flatnonzero(gains == gain) for gain in np.unique(gains)]
    each = max(1, INBOX_SIZE // len(levels))

    def mean(groups: Sequence[NDArray[np.intp]], inboxes: int) -> float:
        drawn = np.hstack(
            [chance.permuted(np.tile(np.resize(g, max(each, len(g))), (inboxes, 1)), axis=1)[:, :each] for g in groups]
        )
        drawn = chance.permuted(drawn, axis=1)
        ordered = np.take_along_axis(gains[drawn], np.argsort(-scores[drawn], axis=1, kind="stable"), axis=1)
        return float(np.mean([t_ndcg(inbox, k) for inbox in ordered]))

    resampled = [mean([chance.choice(group, len(group)) for group in levels], 30) for _ in range(60)]
    lower, upper = np.quantile(resampled, (0.025, 0.975))
    return Estimate(mean(levels, _INBOXES), float(lower), float(upper), len(scores))


def at_base_rate(recall: float, false_alarms: float) -> tuple[float, float]:
    """In an inbox with few emergencies: the share of messages that alarm, and the share of alarms that are real."""
    alarms = BASE_RATE * recall + (1 - BASE_RATE) * false_alarms
    return alarms, BASE_RATE * recall / alarms if alarms else 0.0


def calibration(log_odds_of_right: Floats) -> tuple[float, list[CalibrationBin]]:
    """Does a pair that the model gives 80% come out right 80% of the time? The expected error, and each tenth."""
    confidence, right = 1 / (1 + np.exp(-np.abs(log_odds_of_right))), credit(log_odds_of_right)
    tenths = np.minimum(confidence * 10, 9).astype(int)
    groups = [tenths == tenth for tenth in np.unique(tenths)]
    bins = [CalibrationBin(float(confidence[g].mean()), float(right[g].mean()), int(g.sum())) for g in groups]
    return sum(abs(b.confidence - b.accuracy) * b.pairs for b in bins) / max(1, len(right)), bins
