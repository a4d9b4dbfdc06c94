"""Votes as columns of numbers, the form in which a million of them can be rated at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inbox_triage.arena.records import Outcome
from inbox_triage.inbox.errors import TooLargeError

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

MAX_MODELS = 1000
LEFT, RIGHT, TIE, NEITHER = range(4)
_CODES = {Outcome.LEFT: LEFT, Outcome.RIGHT: RIGHT, Outcome.TIE: TIE, Outcome.NEITHER: NEITHER}
# What each outcome is worth to the left model.
SCORES = np.array([1.0, 0.0, 0.5, np.nan])


class Result(NamedTuple):
    """All that the leaderboard needs of a vote."""

    left: str
    right: str
    outcome: Outcome
    voter: str | None = None
    style: Sequence[float] | None = None


@dataclass(frozen=True)
class Tally:
    """One row a vote, in the order cast. `voter` is -1 where unknown; `style` has no columns without style control."""

    models: Sequence[str]
    left: Integers
    right: Integers
    outcome: Integers
    voter: Integers
    style: Floats

    @classmethod
    def of(cls, results: Sequence[Result]) -> "Tally":
        def numbered(column: int, numbers: Mapping[Any, int]) -> Integers:
            return np.fromiter(map(numbers.__getitem__, map(itemgetter(column), results)), np.intp, len(results))

        models: defaultdict[str, int] = defaultdict(count().__next__)
        voters = defaultdict(count().__next__, {None: -1, "": -1})
        left, right = numbered(0, models), numbered(1, models)
        if len(models) > MAX_MODELS:
            raise TooLargeError("TOO_MANY_MODELS", f"A leaderboard holds at most {MAX_MODELS} models.")
        return cls(list(models), left, right, numbered(2, _CODES), numbered(3, voters), np.empty((len(results), 0)))

    @cached_property
    def cell(self) -> Integers:
        """Each vote's place in the flattened `counts`."""
        return (self.left * len(self.models) + self.right) * 4 + self.outcome

    @cached_property
    def counts(self) -> Integers:
        """Votes by left model, right model and outcome."""
        size = len(self.models)
        return np.bincount(self.cell, minlength=size * size * 4).reshape(size, size, 4)

    @cached_property
    def wins(self) -> Integers:
        """How often the row beat the column, on either side."""
        return self.counts[..., LEFT] + self.counts[..., RIGHT].T

    @cached_property
    def ties(self) -> Integers:
        return self.counts[..., TIE] + self.counts[..., TIE].T

    @cached_property
    def neither(self) -> Integers:
        return self.counts[..., NEITHER] + self.counts[..., NEITHER].T

    @cached_property
    def battles(self) -> Integers:
        """How often two models met with a result. "Neither" says nothing of which is better."""
        return self.wins + self.wins.T + self.ties
