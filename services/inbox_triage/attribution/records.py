"""What an explanation is made of."""

from dataclasses import dataclass
from enum import StrEnum


class SourceKind(StrEnum):
    """Sentences and chart facts are what the model read. The other kinds act on a rank from outside it."""

    SENTENCE = "sentence"
    CHART_FACT = "chart_fact"
    RED_FLAG = "red_flag"
    AGING = "aging"
    STAFF_PRIORITY = "staff_priority"
    NEEDS_REVIEW = "needs_review"
    OVERRIDE = "override"
    RAISED = "raised"


class Relevance(StrEnum):
    """How much a source matters, in either direction."""

    HIGH = "high"
    LOW = "low"
    IRRELEVANT = "irrelevant"


@dataclass(frozen=True, slots=True)
class Source:
    """`weight` is in log-odds (1 is 12 points of score); above zero, the source makes its message more urgent.

    `start` and `end` count characters of the explanation's text. They are equal for a source that is not in it.
    """

    kind: SourceKind
    text: str
    weight: float
    label: Relevance
    start: int = 0
    end: int = 0
    reference: str = ""


@dataclass(frozen=True, slots=True)
class Explanation:
    """`sources` come heaviest first. `fidelity`, from -1 to 1, is how well their weights predict the model."""

    text: str
    sources: tuple[Source, ...]
    fidelity: float
    faults: tuple[str, ...] = ()

    @property
    def sentences(self) -> list[Source]:
        """In reading order."""
        return sorted((s for s in self.sources if s.kind is SourceKind.SENTENCE), key=lambda source: source.start)


class Decider(StrEnum):
    """The first rule of the order that tells two items apart."""

    LEVEL = "level"
    NEEDS_REVIEW = "needs_review"
    OVERDUE = "overdue"
    URGENCY = "urgency"
    AGING = "aging"
    ARRIVAL = "arrival"


@dataclass(frozen=True, slots=True)
class Contrast:
    """Why one item is above another. `swapped` says that it is the second of the two asked about that is above."""

    above: Explanation
    below: Explanation
    decider: Decider
    summary: str
    swapped: bool
