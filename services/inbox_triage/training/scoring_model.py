"""Trains, exports and calibrates a scoring model."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import msgspec
import torch
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.training.augment import Augmenter
from inbox_triage.training.batches import plan_batches
from inbox_triage.training.calibrate import calibrate
from inbox_triage.training.export import export, load
from inbox_triage.training.lexical import fit_weights
from inbox_triage.training.loop import Recipe, fit
from inbox_triage.training.network import SCORE_CENTRE, UrgencyNetwork
from inbox_triage.training.shrink import shrink
from inbox_triage.urgency.labelled import Example, Labelled
from inbox_triage.urgency.model import BUNDLED_MODEL, POINTS_PER_LOG_ODDS, Manifest, ModelFolder
from inbox_triage.urgency.runner import Windower
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.scorer import Scorer
from inbox_triage.urgency.settings import ModelSettings

BUNDLED = "bundled"
SAMPLE_BATCHES, DAMPING_WINDOWS = 50, 64


def train_scoring_model(
    data: Labelled, base: str, recipe: Recipe, out: Path, on_progress: Callable[[int, int], None]
) -> ModelFolder:
    """`base` is "bundled", a model folder, or a pretrained encoder. The same call again resumes a stopped run."""
    torch.manual_seed(recipe.seed)
    network, tokenizer, manifest = _starting_point(base)
    plan = plan_batches(data, Windower(tokenizer), recipe.epochs, recipe.seed)
    sample = [window for batch in plan[:SAMPLE_BATCHES] for case in batch.cases for window in case]
    if recipe.shrink:
        shrink(network.eval(), sample)
        manifest = msgspec.structs.replace(manifest, encoder_config=network.encoder.config.to_diff_dict())
    out.parent.mkdir(parents=True, exist_ok=True)
    run = hashlib.sha256(repr((base, recipe, plan)).encode()).hexdigest()[:12]
    checkpoint = out.with_name(f"{out.name}-{run}.checkpoint")
    network = fit(network, plan, recipe, checkpoint, lambda step, loss: on_progress(step, len(plan)))
    _fit_word_weights(network, data.examples, Windower(tokenizer))
    record = {"examples": len(data.examples), "pairs": len(data.pairs), **asdict(recipe)}
    manifest = msgspec.structs.replace(manifest, runs=(*manifest.runs, record))
    model = export(network, tokenizer, manifest, sample[:: len(sample) // DAMPING_WINDOWS + 1], out)
    checkpoint.unlink()
    return model


async def calibrate_model(model: ModelFolder, data: Labelled, recall: float) -> None:
    scorer = Scorer.open(ModelSettings(folder=model.path))
    try:
        raw = (await scorer.score([example.case for example in data.examples], Job())).raw
    finally:
        await scorer.close()
    calibration = calibrate(raw, [example.urgency for example in data.examples], recall)
    model.write_manifest(msgspec.structs.replace(model.manifest, calibration=calibration))


def _fit_word_weights(network: UrgencyNetwork, examples: list[Example], windower: Windower) -> None:
    """On twins, so that asides get no weight, and of one window: no label says which of several earned the score."""
    augmenter = Augmenter(examples, seed=0)
    cut = [(windower.windows(*augmenter.twin(each.case).encoder_input), each.urgency) for each in examples]
    whole = [(windows[0], (score - SCORE_CENTRE) / POINTS_PER_LOG_ODDS) for windows, score in cut if len(windows) == 1]
    if whole:
        weights = network.lexical["weight"]
        weights.copy_(torch.tensor(fit_weights([w for w, _ in whole], [t for _, t in whole], weights.numpy())))


def _starting_point(base: str) -> tuple[UrgencyNetwork, Tokenizer, Manifest]:
    model = ModelFolder(BUNDLED_MODEL if base == BUNDLED else Path(base))
    if model.encoder.is_dir():
        return *load(model), model.manifest
    try:
        network, tokenizer = UrgencyNetwork.pretrained(base), AutoTokenizer.from_pretrained(base).backend_tokenizer
    except (OSError, ValueError):
        raise InvalidInputError("UNKNOWN_BASE", "--base is neither a model folder nor a hub id in reach.") from None
    return network, tokenizer, Manifest(base, network.encoder.config.to_diff_dict())
