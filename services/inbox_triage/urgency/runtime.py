"""Where the scoring model runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from inbox_triage.urgency.case import Case

Matrix = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Job:
    """On whose behalf a model works. Background work, such as an explanation, yields to every sort.

    `on_progress` hears (done, total) as the uncached cases are read.
    """

    tenant: str = "default"
    background: bool = False
    on_progress: Callable[[int, int], None] = lambda done, total: None


class Runtime(Protocol):
    """Both calls raise `UnavailableError` when the model cannot answer."""

    async def encode(self, cases: Sequence[Case], job: Job) -> list[float]:
        """Each case's raw score."""

    async def compare(self, scores: NDArray[np.float32]) -> Matrix:
        """P(row is more urgent than column), for all pairs in one call."""

    async def close(self) -> None: ...
