"""The Bradley-Terry loss."""

from torch import Tensor
from torch.nn import functional

ANCHOR_WEIGHT, TWIN_WEIGHT = 0.08, 1.0


def graded_loss(predicted: Tensor, target: Tensor) -> Tensor:
    """Soft Bradley-Terry over every pair in the batch.

    Pairs fix only differences, so a small robust regression term pins the scale to the rubric's levels.
    """
    wins = (target[:, None] - target[None, :]).sigmoid()
    pairs = functional.binary_cross_entropy_with_logits(predicted[:, None] - predicted[None, :], wins)
    return pairs + 2 * ANCHOR_WEIGHT * functional.huber_loss(predicted, target, delta=1.5)


def twin_loss(predicted: Tensor, twins: Tensor) -> Tensor:
    """Holds a twin to its original. Labels alone leave the two a few points apart, which can cross a level's line."""
    gaps = functional.huber_loss(twins, predicted[: len(twins)], delta=0.25, reduction="sum")
    return TWIN_WEIGHT * gaps / max(len(twins), 1)


def pair_loss(more_urgent: Tensor, less_urgent: Tensor) -> Tensor:
    """Bradley-Terry on pairs whose winner is known."""
    return -functional.logsigmoid(more_urgent - less_urgent).mean()
