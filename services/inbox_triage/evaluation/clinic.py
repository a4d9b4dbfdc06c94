"""A simulated clinic: when messages come, what they are, and how long each takes. Times are hours from a Monday."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from inbox_triage.evaluation.metrics import Floats
from inbox_triage.inbox.errors import InvalidInputError, TooLargeError
from inbox_triage.inbox.records import Level
from inbox_triage.triage.items import Assessment

MAX_MESSAGES = 200_000
# Assumed, apart from the 3.5% of emergencies. Arrivals peak on Monday and in mid-morning.
LEVEL_SHARES = np.array([0.007, 0.028, 0.14, 0.27, 0.2, 0.355])
_BY_DAY = np.array([1.25, 1.1, 1, 0.95, 0.85, 0.25, 0.3])
_BY_HOUR = np.array([1, 0.5, 0.5, 0.5, 0.5, 1, 2, 4, 8, 10, 10, 9, 8, 8, 8, 7, 6, 4, 3, 3, 3, 2.5, 2, 1.5])
_HANDLING_SPREAD = 0.6


@dataclass(frozen=True)
class Clinic:
    """`staff` people work from `opens` to `closes` on the first `open_days` of each week."""

    per_week: int = 1500
    weeks: int = 4
    staff: int = 3
    opens: float = 8
    closes: float = 17
    open_days: int = 5

    def next_open(self, time: float) -> float:
        day, hour = divmod(time, 24)
        if hour >= self.closes:
            day, hour = day + 1, 0
        if day % 7 >= self.open_days:
            day, hour = day + 7 - day % 7, 0
        return day * 24 + max(hour, self.opens)

    def working_hours(self, span: float) -> float:
        """All the staff's hours, in the days that `span` touches."""
        return (
            self.staff
            * (self.closes - self.opens)
            * sum(day % 7 < self.open_days for day in range(int(span // 24) + 1))
        )


@dataclass(frozen=True)
class Traffic:
    """One entry a message, in arrival order. `level`, `score` and `needs_review` are what the real model said."""

    arrives: Floats
    takes: Floats
    true_level: NDArray[np.int_]
    level: NDArray[np.int_]
    score: Floats
    needs_review: NDArray[np.bool_]


def typical_arrivals(clinic: Clinic, chance: np.random.Generator) -> Floats:
    _check_count(clinic.per_week * clinic.weeks)
    rates = np.tile(np.outer(_BY_DAY, _BY_HOUR).ravel(), clinic.weeks)
    hours = chance.choice(len(rates), clinic.per_week * clinic.weeks, p=rates / rates.sum())
    return np.sort(hours + chance.random(len(hours)))


def own_arrivals(times: Sequence[datetime]) -> Floats:
    """A site's real arrival times, on its local clock."""
    _check_count(len(times))
    local = sorted(time.replace(tzinfo=None) for time in times)
    monday = (local[0] - timedelta(days=local[0].weekday())).replace(hour=0, minute=0, second=0, microsecond=0)
    return np.array([(time - monday) / timedelta(hours=1) for time in local])


def make_traffic(
    clinic: Clinic,
    arrives: Floats,
    judged: Sequence[tuple[Level, Assessment]],
    load: float,
    chance: np.random.Generator,
) -> Traffic:
    """Each arrival is a held-out message of its true level. Handling takes as long as makes the staff `load` busy."""
    truth = np.array([level for level, _ in judged])
    counts = np.bincount(truth, minlength=len(Level) + 1)[1:]
    if not counts.all():
        raise InvalidInputError("MISSING_LEVEL", "The labelled messages must include each level from 1 to 6.")
    drawn = chance.choice(len(judged), len(arrives), p=(LEVEL_SHARES / counts)[truth - 1])
    takes = chance.lognormal(0, _HANDLING_SPREAD, len(arrives))
    takes *= load * (clinic.working_hours(arrives[-1]) - clinic.working_hours(arrives[0] - 24)) / takes.sum()
    level, score, review = (
        np.array(column) for column in zip(*((a.level, a.score, a.needs_review) for _, a in judged), strict=True)
    )
    return Traffic(arrives, takes, truth[drawn], level[drawn], score[drawn], review[drawn])


def _check_count(count: int) -> None:
    if count > MAX_MESSAGES:
        raise TooLargeError("TOO_MANY_MESSAGES", f"A simulation holds at most {MAX_MESSAGES:,} messages.")
    if not count:
        raise InvalidInputError("EMPTY_INPUT", "There are no arrival times.")
