"""Between a torch network and a model repository."""

import shutil
from pathlib import Path

import onnx
import torch
from tokenizers import Tokenizer

from inbox_triage.training.graph import encoder_graph, pair_head_graph, read_weights
from inbox_triage.training.network import UrgencyNetwork
from inbox_triage.urgency.model import BUNDLED_MODEL, Manifest, ModelFolder
from inbox_triage.urgency.runner import ENCODER_FILE, PAIR_HEAD_FILE, TOKENIZER_FILE


def export(network: UrgencyNetwork, tokenizer: Tokenizer, manifest: Manifest, path: Path) -> ModelFolder:
    """Write a whole repository, Triton's configuration and entry points included."""
    if path.resolve() != BUNDLED_MODEL.resolve():
        skipped = shutil.ignore_patterns("*.onnx", "*.json", "__pycache__")
        shutil.copytree(BUNDLED_MODEL, path, ignore=skipped, dirs_exist_ok=True)
    model = ModelFolder(path)
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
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
