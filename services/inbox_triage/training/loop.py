"""The training loop, which resumes from its checkpoint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from inbox_triage.training.batches import Batch
from inbox_triage.training.network import SCORE_CENTRE, UrgencyNetwork
from inbox_triage.training.objective import graded_loss, pair_loss, twin_loss
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS

CHECKPOINT_STEPS = 40

Resumable = dict[str, torch.nn.Module | torch.optim.Optimizer]


@dataclass(frozen=True)
class Recipe:
    """The learning rate warms up, then falls in a straight line to `final_rate`."""

    epochs: int = 2
    rate: float = 1e-4
    final_rate: float = 0.0
    shrink: bool = False
    seed: int = 0


def fit(
    network: UrgencyNetwork,
    plan: Sequence[Batch],
    recipe: Recipe,
    checkpoint: Path,
    on_step: Callable[[int, float], None],
) -> UrgencyNetwork:
    """Train, and return a running average of the weights, which is steadier than the last step's."""
    network.to("cuda" if torch.cuda.is_available() else "cpu").eval()  # Dropout stays off: runs are short.
    network.encoder.embeddings.requires_grad_(False)
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    heads = [*network.focus.parameters(), *network.head.parameters()]
    body = [weight for weight in network.encoder.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW([{"params": body}, {"params": heads}], betas=(0.9, 0.99), fused=True)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - min(1, max(0.01, 8 / len(plan)))))
    parts: Resumable = {"network": network, "optimizer": optimizer, "average": average}
    done = _restore(checkpoint, parts) if checkpoint.exists() else 0
    for step in range(done, len(plan)):
        rate = min(1, (step + 1) / 20) * (recipe.rate + (recipe.final_rate - recipe.rate) * step / len(plan))
        optimizer.param_groups[0]["lr"], optimizer.param_groups[1]["lr"] = rate, 10 * rate
        loss = _loss(network, plan[step])
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        average.update_parameters(network)
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == len(plan):
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({**state, "step": step + 1}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
        on_step(step + 1, loss.item())
    network.load_state_dict(average.module.state_dict())
    return network.cpu()


def _restore(checkpoint: Path, parts: Resumable) -> int:
    state = torch.load(checkpoint, map_location="cpu")
    for name, part in parts.items():
        part.load_state_dict(state[name])
    return int(state["step"])


def _loss(network: UrgencyNetwork, batch: Batch) -> torch.Tensor:
    by_window = network([window for case in batch.cases for window in case])
    predicted = torch.stack([part.max() for part in by_window.split([len(case) for case in batch.cases])])
    if batch.scores is None:
        return pair_loss(predicted[0::2], predicted[1::2])
    target = (predicted.new_tensor(batch.scores) - SCORE_CENTRE) / POINTS_PER_LOG_ODDS
    return graded_loss(predicted[: len(target)], target) + twin_loss(predicted, predicted[len(target) :])
