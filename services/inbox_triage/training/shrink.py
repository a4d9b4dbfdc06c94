"""Removes the attention heads and neurons that a fine-tuned encoder does not need.

An encoder is pretrained to know everything, and urgency uses a small part of it, least of all in the upper layers. What
is left of each layer is refitted by least squares to give what the whole layer gave.
"""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn
from transformers import BertLayer

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.training.network import UrgencyNetwork
from inbox_triage.urgency.runner import Window

# The shares of its heads and of its neurons that a layer keeps, in each of the encoder's three lower quarters.
# The top quarter goes altogether.
KEPT_SHARES = ((3 / 4, 1 / 2), (3 / 4, 5 / 12), (5 / 12, 1 / 6))
_DAMPING, _MOST_A_ROUND = 0.01, 1 / 8


@torch.no_grad()
def shrink(network: UrgencyNetwork, sample: Sequence[Window]) -> None:
    """The network must be trained afterwards, since its head now reads a lower layer."""
    config, layers = network.encoder.config, cast("list[BertLayer]", network.encoder.encoder.layer)
    if len(layers[0].intermediate.dense.weight) < config.intermediate_size:
        raise InvalidInputError("ALREADY_SHRUNK", "This model has been shrunk already.")
    config.num_hidden_layers -= len(layers) // 4
    del layers[config.num_hidden_layers :]
    head_width = config.hidden_size // config.num_attention_heads
    outputs = [part.dense for layer in layers for part in (layer.attention.output, layer.output)]
    moments = _input_moments(network, outputs, sample)
    for depth, layer in enumerate(layers):
        heads, neurons = KEPT_SHARES[depth * len(KEPT_SHARES) // len(layers)]
        attention, joined, narrowed = layer.attention.self, layer.attention.output.dense, layer.output.dense
        feeders = [attention.query, attention.key, attention.value]
        _narrow(feeders, joined, moments[joined], head_width, round(heads * config.num_attention_heads))
        _narrow([layer.intermediate.dense], narrowed, moments[narrowed], 1, round(neurons * config.intermediate_size))


def _input_moments(
    network: UrgencyNetwork, linears: Sequence[nn.Linear], sample: Sequence[Window]
) -> dict[nn.Module, Tensor]:
    """Each layer's sum of x x' over the sample's tokens, with a 1 after x for the bias."""
    moments: dict[nn.Module, Tensor] = {
        linear: torch.zeros(linear.weight.shape[1] + 1, linear.weight.shape[1] + 1) for linear in linears
    }

    def add(linear: nn.Module, tokens: Tensor) -> None:
        padded = nn.functional.pad(tokens, (0, 1), value=1)
        moments[linear].addmm_(padded.T, padded)

    network.watch(linears, sample, add)
    return moments


def _narrow(feeders: Sequence[nn.Linear], linear: nn.Linear, moment: Tensor, width: int, count: int) -> None:
    """Keep `count` groups of `width` inputs, dropping by rounds those that the others can best stand in for."""
    moment = moment + _DAMPING * moment.diag()[:-1].mean() * torch.eye(len(moment))
    aim = torch.column_stack([linear.weight, linear.bias]) @ moment
    groups, bias, count = torch.arange(len(moment) - 1).view(-1, width), torch.tensor([len(moment) - 1]), max(count, 1)
    while True:
        kept = torch.cat([groups.flatten(), bias])
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(moment[kept][:, kept]))
        weight = aim[:, kept] @ inverse
        if len(groups) <= count:
            break
        own = torch.arange(len(kept) - 1).view(-1, width)
        columns = weight.T[own]
        harm = (torch.linalg.solve(inverse[own[:, :, None], own[:, None, :]], columns) * columns).sum(dim=(1, 2))
        staying = max(count, len(groups) - max(1, int(len(groups) * _MOST_A_ROUND)))
        groups = groups[harm.topk(staying).indices.sort().values]
    linear.weight.data, linear.bias.data = weight[:, :-1].clone(), weight[:, -1].clone()
    for feeder in feeders:
        feeder.weight.data, feeder.bias.data = feeder.weight[kept[:-1]], feeder.bias[kept[:-1]]
