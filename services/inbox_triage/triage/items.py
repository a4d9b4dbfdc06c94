"""What a sort returns."""

from dataclasses import dataclass, field
from datetime import datetime

from inbox_triage.inbox.marks import Mark
from inbox_triage.inbox.records import Exclusion, InputWarning, Level, ReviewReason, Thread
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.reading import Reading


@dataclass(frozen=True, slots=True)
class Assessment:
    """How urgent a thread is, before the clock and the rest of the inbox are considered.

    `case` is the part of the thread that the model found most urgent, and `model_score` what it said of it (None with
    no model). `level` and `score` also follow the red flags, staff priority and `override`.
    """

    reading: Reading
    case: Case
    model_score: float | None
    level: Level
    score: float
    review_reasons: tuple[ReviewReason, ...]
    override: Mark | None = None
    claim: Mark | None = None

    @property
    def thread(self) -> Thread:
        return self.reading.thread

    @property
    def needs_review(self) -> bool:
        return bool(self.review_reasons)


@dataclass(frozen=True, slots=True)
class Item:
    """A thread in its place. `aging` is the log-odds that waiting has added to it in every pair."""

    assessment: Assessment
    due_time: datetime
    overdue: bool
    win_rate: float
    aging: float
    priority: float

    @property
    def thread(self) -> Thread:
        return self.assessment.thread


@dataclass(slots=True)
class Effort:
    """What a sort cost, and the reason code of each part that failed in it."""

    seconds: dict[str, float] = field(default_factory=dict)
    cases: int = 0
    encoded: int = 0
    faults: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class SortedInbox:
    items: list[Item]
    excluded: list[Exclusion]
    warnings: list[InputWarning]
    as_of: datetime
    model_version: str
    effort: Effort

    @property
    def degraded(self) -> bool:
        return bool(self.effort.faults)
