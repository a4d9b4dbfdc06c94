"""Bands, win rate and aging: the order of the inbox."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field

from inbox_triage.inbox.records import Level
from inbox_triage.triage.clock import ClockSettings
from inbox_triage.triage.items import Assessment, Item
from inbox_triage.urgency.runtime import Matrix

_HOUR = timedelta(hours=1)
_SHORTEST_ALLOWANCE_HOURS = 1.0
_MOST_ALLOWANCES = 2.0
# Three points of score: enough to settle near ties, and too little to put an old false alarm above a fresh stroke.
_MOST_FOR_AN_EMERGENCY = 0.25
_ROWS_AT_ONCE = 256


class AgingSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    strength: float = Field(3, ge=0, le=50, description="Log-odds gained by the due time; 1 is 12 points of score.")
    power: float = Field(2, ge=1, le=3, description="Above 1, most of the gain comes shortly before the due time.")

    def gain(self, waited_hours: ArrayLike, allowed_hours: ArrayLike, emergency: ArrayLike) -> NDArray[np.float64]:
        """It stops growing at twice the allowed wait, so that in an old backlog urgency decides again."""
        used = np.divide(waited_hours, np.maximum(allowed_hours, _SHORTEST_ALLOWANCE_HOURS))
        gain = self.strength * np.minimum(used, _MOST_ALLOWANCES) ** self.power
        return np.where(emergency, np.minimum(gain, _MOST_FOR_AN_EMERGENCY), gain)


def band(level: Level, *, needs_review: bool, overdue: bool) -> int:
    """From the top: level 1; level 2; needs review; level 3; overdue, most urgent level first; the rest."""
    if level.is_emergency:
        return 8 - level
    if needs_review:
        return 5
    return 7 - level if overdue or level is Level.WITHIN_DAYS else 0


def win_rates(matrix: Matrix, aging: NDArray[np.float64] | None = None) -> NDArray[np.float64]:
    """Each row's mean without the diagonal, after adding each message's `aging` to its log-odds in every pair."""
    count = len(matrix)
    if count < 2:
        return np.full(count, 0.5)
    if aging is None:
        wins: NDArray[np.float64] = matrix.sum(axis=1, dtype=np.float64)
    else:
        odds, wins = np.exp(aging), np.empty(count)
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            chances = matrix[rows].astype(np.float64)
            ahead = chances * odds[rows, None]
            wins[rows] = (ahead / (ahead + (1 - chances) * odds)).sum(axis=1)
    return (wins - 0.5) / (count - 1)


def put_in_order(
    assessments: Sequence[Assessment],
    matrix: Matrix | None,
    as_of: datetime,
    clock: ClockSettings,
    aging: AgingSettings,
) -> list[Item]:
    """With no matrix there is no model, and each band is in arrival order."""
    since = [each.thread.waiting_since for each in assessments]
    due = [clock.due_time(each.level, start) for each, start in zip(assessments, since, strict=True)]
    gains = np.zeros(len(assessments))
    plain = aged = np.full(len(assessments), 0.5)
    if matrix is not None:
        allowed = [(end - start) / _HOUR for start, end in zip(since, due, strict=True)]
        waited = [(as_of - start) / _HOUR for start in since]
        gains = aging.gain(waited, allowed, [each.level.is_emergency for each in assessments])
        plain, aged = win_rates(matrix), win_rates(matrix, gains)
    items = []
    for each, end, win_rate, gain, aged_rate in zip(
        assessments, due, plain, gains, aged.clip(0, 1 - 1e-9), strict=True
    ):
        priority = band(each.level, needs_review=each.needs_review, overdue=as_of > end) + round(float(aged_rate), 9)
        items.append(Item(each, end, as_of > end, float(win_rate), float(gain), priority))
    return sorted(items, key=lambda item: (-item.priority, item.thread.waiting_since, item.thread.id))
