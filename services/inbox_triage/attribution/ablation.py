"""Weights from leaving parts out and asking a model again, and how far those weights can be trusted."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

Masks = NDArray[np.bool_]
Vector = NDArray[np.float64]
Ask = Callable[[Masks], Awaitable[Vector]]
"""A model's log-odds for each row, where a row says which parts are kept."""


@dataclass(frozen=True, slots=True)
class Weights:
    values: Vector
    fidelity: float


def all_subsets(parts: int) -> Masks:
    return np.array(list(product((False, True), repeat=parts)), dtype=bool)


async def exact(ask: Ask, parts: int) -> Weights:
    """Each part's mean effect over every subset of the others. No mask is left fresh, so fidelity is over them all."""
    masks = all_subsets(parts)
    scores = await ask(masks)
    values = 4 * (masks - 0.5).T @ scores / len(masks)
    return Weights(values, rank_correlation(masks @ values, scores))


def rank_correlation(predicted: Vector, real: Vector) -> float:
    """Spearman's, with ties sharing a rank. A flat prediction is right about a flat model, and useless otherwise."""
    first, second = _ranks(predicted), _ranks(real)
    if not (first.any() and second.any()):
        return float(first.any() == second.any())
    return float(first @ second / np.sqrt((first @ first) * (second @ second)))


def _ranks(values: Vector) -> Vector:
    """Centred on zero."""
    rounded = values.round(9)
    ranks: Vector = np.sign(rounded[:, None] - rounded).sum(axis=1)
    return ranks
