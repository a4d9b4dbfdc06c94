"""A comparator turns an inbox into the chance that each message is more urgent than each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from inbox_triage.inbox.records import Level
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.runtime import Job, Matrix
from inbox_triage.urgency.scorer import Scorer


@dataclass(frozen=True, slots=True)
class Comparison:
    """`matrix[row, column]` is P(row is more urgent than column), with 0.5 on the diagonal.

    `raised` maps a row to a level that the comparator wants for it; it is only ever used as a floor.
    `version` names a model other than the scoring model, when one took part.
    """

    matrix: Matrix
    faults: tuple[str, ...] = ()
    raised: Mapping[int, Level] = field(default_factory=dict)
    version: str = ""


class Comparator(Protocol):
    async def compare(self, cases: Sequence[Case], scores: Sequence[float], job: Job) -> Comparison:
        """`scores` are the scoring model's, on the rubric's scale."""


class ScoringComparator:
    """The Bradley-Terry pair head. It is scalar, so win-rate order equals score order."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    async def compare(self, cases: Sequence[Case], scores: Sequence[float], job: Job) -> Comparison:
        return Comparison(*await self._scorer.compare(scores))
