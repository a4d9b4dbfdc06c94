"""How far the reviewers of a sample agree."""

from collections.abc import Sequence
from typing import NamedTuple


class Agreement(NamedTuple):
    """`observed` is the chance that two reviewers of an output agree, and `kappa` is Fleiss's.

    Both need an output with two grades, and kappa is undefined while every grade is the same.
    """

    observed: float | None = None
    kappa: float | None = None


def agreement(grades: Sequence[Sequence[bool]]) -> Agreement:
    """`grades` holds, for each output, each reviewer's verdict."""
    counts = [(sum(given), len(given)) for given in grades if len(given) > 1]
    if not counts:
        return Agreement()
    observed = 1 - sum(2 * yes * (total - yes) / (total * (total - 1)) for yes, total in counts) / len(counts)
    share = sum(yes for yes, _ in counts) / sum(total for _, total in counts)
    by_chance = share**2 + (1 - share) ** 2
    return Agreement(observed, (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None)
