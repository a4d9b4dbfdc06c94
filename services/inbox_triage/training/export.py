"""Between a torch network and a model repository."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import onnx
import torch
from tokenizers import Tokenizer

from inbox_triage.training.graph import DAMPING, encoder_graph, pair_head_graph, read_weights
from inbox_triage.training.network import UrgencyNetwork
from inbox_triage.urgency.model import BUNDLED_MODEL, Manifest, ModelFolder
from inbox_triage.urgency.runner import ENCODER_FILE, PAIR_HEAD_FILE, TOKENIZER_FILE, Window

_UNDAMPED_SHARE = 0.99


def export(
    network: UrgencyNetwork, tokenizer: Tokenizer, manifest: Manifest, sample: Sequence[Window], path: Path
) -> ModelFolder:
    """Write a whole repository, Triton's configuration and entry points included."""
    if path.resolve() != BUNDLED_MODEL.resolve():
        skipped = shutil.ignore_patterns("*.onnx", "*.json", "__pycache__")
        shutil.copytree(BUNDLED_MODEL, path, ignore=skipped, dirs_exist_ok=True)
    model = ModelFolder(path)
    weights = {name: weight.numpy() for name, weight in (network.state_dict() | _dampings(network, sample)).items()}
    onnx.save(encoder_graph(weights, manifest.encoder_config), model.encoder / ENCODER_FILE)
    onnx.save(pair_head_graph(), model.pair_head / PAIR_HEAD_FILE)
    tokenizer.save(str(model.encoder / TOKENIZER_FILE), pretty=False)
    model.write_manifest(manifest)
    return model


def load(model: ModelFolder) -> tuple[UrgencyNetwork, Tokenizer]:
    """The network as it ships, with its int8 weights widened again."""
    weights = {
        name: torch.tensor(value) for name, value in read_weights(onnx.load(model.encoder / ENCODER_FILE)).items()
    }
    network = UrgencyNetwork.holding(model.manifest.encoder_config, weights)
    return network, Tokenizer.from_file(str(model.encoder / TOKENIZER_FILE))


@torch.no_grad()
def _dampings(network: UrgencyNetwork, sample: Sequence[Window]) -> dict[str, torch.Tensor]:
    """A few inputs of each feed-forward layer are ten times the rest, and would take up int8's whole range."""
    peaks: dict[str, torch.Tensor] = {}

    def note(name: str, _: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        peak = inputs[0][0].abs().amax(dim=0)
        peaks[name] = peak.maximum(peaks.get(name, peak))

    wide = [
        (name, part) for name, part in network.named_modules() if name.endswith("dense") and "attention" not in name
    ]
    hooks = [part.register_forward_pre_hook(partial(note, f"{name}.weight.{DAMPING}")) for name, part in wide]
    for window in sample:
        network([window])
    for hook in hooks:
        hook.remove()
    return {name: (peak.quantile(_UNDAMPED_SHARE) / peak).clamp(max=1) for name, peak in peaks.items()}
