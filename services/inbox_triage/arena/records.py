"""The arena's plain records."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from inbox_triage.urgency.case import Case


class BattleKind(StrEnum):
    """What is judged. Each kind has its own leaderboard."""

    MESSAGES = "messages"
    INBOXES = "inboxes"
    ANSWERS = "answers"


class Outcome(StrEnum):
    LEFT = "left"
    RIGHT = "right"
    TIE = "tie"
    NEITHER = "neither"


@dataclass(frozen=True, slots=True)
class Turn:
    question: str
    left: str
    right: str


@dataclass(frozen=True, slots=True)
class Battle:
    """What a voter sees, and nothing else: one message a side, one order of the inbox a side, or a conversation."""

    id: str
    kind: BattleKind
    left: tuple[Case, ...] = ()
    right: tuple[Case, ...] = ()
    turns: tuple[Turn, ...] = ()


class Names(NamedTuple):
    """The models behind the sides. Both are empty for two messages on which the models agree."""

    left: str = ""
    right: str = ""


@dataclass(frozen=True, slots=True)
class Voter:
    id: str = ""
    specialty: str = ""
    years_of_practice: int | None = None
    npi: str = ""


@dataclass(frozen=True, slots=True)
class Vote:
    """A vote on one of our battles or, when it names both models, on a battle that was held elsewhere."""

    outcome: Outcome | None
    battle: str = ""
    request_id: str = ""
    voter: Voter = Voter()
    reason: str = ""
    left: str = ""
    right: str = ""
    kind: BattleKind = BattleKind.ANSWERS
    left_text: str = ""
    right_text: str = ""
    time: datetime | None = None


class Problem(NamedTuple):
    """Why a vote was not kept. `position` is its line in a file, or its place in a stream, from 1."""

    position: int
    reason: str
    detail: str


@dataclass(slots=True)
class Receipt:
    """Every vote sent is counted once. Those recorded, now or before, are on disk."""

    recorded: int = 0
    already_recorded: int = 0
    problems: list[Problem] = field(default_factory=list)

    def add(self, other: "Receipt") -> None:
        self.recorded += other.recorded
        self.already_recorded += other.already_recorded
        self.problems += other.problems
