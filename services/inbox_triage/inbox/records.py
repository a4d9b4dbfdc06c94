"""The plain records that every other package speaks in."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum, StrEnum


class Level(IntEnum):
    """How soon the patient needs care. A lower number is more urgent."""

    EMERGENCY = 1
    WITHIN_HOURS = 2
    WITHIN_DAYS = 3
    ROUTINE = 4
    SELF_CARE = 5
    NO_MEDICAL_NEED = 6

    @property
    def is_emergency(self) -> bool:
        return self <= Level.WITHIN_HOURS

    @property
    def label(self) -> str:
        """The level in the clinic's words."""
        return _LABELS[self - 1]

    @property
    def lowest_score(self) -> int:
        """Where the level starts on the rubric's 0-100 scale."""
        return _LOWEST_SCORES[self - 1]

    @classmethod
    def of_score(cls, score: float) -> "Level":
        return next((level for level in cls if score >= level.lowest_score), cls.NO_MEDICAL_NEED)


_LABELS = ("Emergency now", "Within hours", "In 1 to 3 days", "Routine", "Self-care", "No medical need")
_LOWEST_SCORES = (90, 75, 55, 35, 15, 0)


class Sender(StrEnum):
    """Who wrote a message. A proxy, such as a parent, and an unknown sender count as the patient."""

    PATIENT = "patient"
    STAFF = "staff"
    SYSTEM = "system"


class ExclusionReason(StrEnum):
    """The closed list of reasons for which a message is not in the inbox."""

    DRAFT = "draft"
    RETRACTED = "retracted"
    DUPLICATE = "duplicate"
    NOT_FROM_PATIENT = "not_from_patient"
    THREAD_HEADER = "thread_header"
    ANSWERED = "answered"
    HANDLED = "handled"


class ReviewReason(StrEnum):
    """Why a person must look at a message that the model could not fully judge."""

    NO_TEXT = "no_text"
    ATTACHMENT = "attachment"
    MISSING_CONTENT = "missing_content"
    UNDECODABLE = "undecodable"
    TOO_LONG = "too_long"
    UNSUPPORTED_LANGUAGE = "unsupported_language"
    NO_MODEL = "no_model"


@dataclass(frozen=True, slots=True)
class ChartFact:
    """One short fact, worded for the model and the nurse: "warfarin 5 mg", "delivered 10 days ago"."""

    text: str
    recorded: date | None = None
    reference: str = ""


@dataclass(frozen=True, slots=True)
class Chart:
    """What is known of a patient at the time of the sort, the weightiest facts first."""

    age_years: float | None = None
    sex: str = ""
    facts: tuple[ChartFact, ...] = ()
    deceased: bool = False


@dataclass(frozen=True, slots=True)
class Message:
    """One message. `patient` and `thread` are keys that are unique within `source`.

    `edited` is the latest time at which the text may have been written; only a reply after it closes the message.
    """

    id: str
    text: str
    sent: datetime | None = None
    patient: str = ""
    patient_name: str = ""
    chart: Chart = Chart()
    sender: Sender = Sender.PATIENT
    thread: str = ""
    source: str = ""
    pool: str = ""
    handled: bool = False
    edited: datetime | None = None
    staff_level: Level | None = None
    unreadable: tuple[ReviewReason, ...] = ()


@dataclass(frozen=True, slots=True)
class Work:
    """A work task on a thread, open until `completed`. With a `patient`, it bears on that patient's messages only."""

    thread: str
    source: str = ""
    completed: datetime | None = None
    staff_level: Level | None = None
    reference: str = ""
    patient: str = ""


@dataclass(frozen=True, slots=True)
class Exclusion:
    id: str
    reason: ExclusionReason


@dataclass(frozen=True, slots=True)
class InputWarning:
    """A flaw in the input that did not stop the sort. `detail` never quotes the input."""

    code: str
    path: str
    detail: str


@dataclass(slots=True)
class Intake:
    """What a reader made of the input. Each input message is in `messages` or in `excluded`."""

    messages: list[Message] = field(default_factory=list)
    work: list[Work] = field(default_factory=list)
    excluded: list[Exclusion] = field(default_factory=list)
    warnings: list[InputWarning] = field(default_factory=list)

    def extend(self, other: "Intake") -> None:
        self.messages += other.messages
        self.work += other.work
        self.excluded += other.excluded
        self.warnings += other.warnings


@dataclass(frozen=True, slots=True)
class Thread:
    """A conversation that waits for the clinic.

    `messages` is the whole conversation and `open` the patient messages that nothing has closed, both oldest first.
    `id` stays the same as the thread grows.
    """

    id: str
    messages: tuple[Message, ...]
    open: tuple[Message, ...]
    waiting_since: datetime
    staff_level: Level | None = None

    @property
    def latest(self) -> Message:
        """The newest open message, which gives the thread its patient, chart, source and pool."""
        return self.open[-1]
