"""Between a torch network and a model repository."""

import shutil
from collections.abc import Sequence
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
    peaks: dict[torch.nn.Module, torch.Tensor] = {}

    def note(part: torch.nn.Module, tokens: torch.Tensor) -> None:
        peak = tokens.abs().amax(dim=0)
        peaks[part] = peak.maximum(peaks.get(part, peak))

    names = {part: name for name, part in network.named_modules() if name.endswith("dense") and "attention" not in name}
    network.watch(names, sample, note)
    return {
        f"{names[part]}.weight.{DAMPING}": (peak.quantile(_UNDAMPED_SHARE) / peak).clamp(max=1)
        for part, peak in peaks.items()
    }
