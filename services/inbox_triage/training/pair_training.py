"""Trains the paper's UrgentSFT and UrgentReward with LoRA, and exports a Triton model."""

import gc
import random
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model, prepare_model_for_kbit_training
from torch.nn.functional import softplus
from transformers import AutoTokenizer, BitsAndBytesConfig, get_linear_schedule_with_warmup

from inbox_triage.evaluation.pair_checks import check_pair_model, draw_pairs
from inbox_triage.inbox.errors import ConflictError, InvalidInputError, UnavailableError
from inbox_triage.training.pair_examples import hold_out, pair_lessons, too_few, triplet_lessons
from inbox_triage.urgency.labelled import Labelled
from inbox_triage.urgency.pair.folder import PairFolder
from inbox_triage.urgency.pair.local import loading
from inbox_triage.urgency.pair.opening import weights_of
from inbox_triage.urgency.pair.prompts import YES_NO
from inbox_triage.urgency.pair.runner import Runner, Tokens, load_network

RANK = ALPHA = 64
LESSONS_PER_STEP = 4
MOST_TEST_PAIRS = 500
# Bradley-Terry leaves each anchor's zero free, but a sort sets rewards under two anchors against each other.
_CENTRING = 0.05

Progress = Callable[[int, int], None]


def train_pair_model(
    data: Labelled,
    *,
    objective: str,
    base: str,
    out: Path,
    epochs: int,
    max_pairs: int,
    seed: int,
    on_progress: Progress,
) -> dict[str, float]:
    """Returns figures on held-out pairs, for the base as `--comparator` would run it and for the exported model."""
    if objective not in ("sft", "reward"):
        raise InvalidInputError("UNKNOWN_OBJECTIVE", "A pair model's objective is sft or reward.")
    folder, source, reward, chance = PairFolder(out), weights_of(base), objective == "reward", random.Random(seed)
    training, test = hold_out(data)
    lessons = (triplet_lessons if reward else pair_lessons)(training, max_pairs, chance)
    if not lessons or not draw_pairs(test, 1, chance):
        raise too_few()
    _make_room(folder)
    test_pairs = min(max(max_pairs // 2, 1), MOST_TEST_PAIRS)
    before = check_pair_model(test, source, test_pairs)

    torch.manual_seed(seed)
    adapted, runner = _with_adapters(source, reward=reward)
    rows = [(runner.tokens(*high), runner.tokens(*low)) for high, low in lessons]
    rows = [lesson for lesson in rows if max(map(len, lesson)) <= runner.context]
    if not rows:
        raise InvalidInputError("TOO_LONG", "No pair of these messages fits the model's context.")
    _fit(runner, [step for _ in range(epochs) for step in _steps(rows, chance)], on_progress)
    adapted.save_pretrained(folder.files / "adapter")
    runner.tokenizer.save_pretrained(folder.weights)
    del adapted, runner
    _merge(source, folder, reward=reward)
    folder.seal(objective, base)

    after = check_pair_model(test, str(out), test_pairs)
    counts = {"trained_on": len(rows), "too_long": len(lessons) - len(rows), "held_out_pairs": after.pop("pairs")}
    return counts | {f"base_{name}": before[name] for name in ("accuracy", "position_bias_without_eta")} | after


def lesson_loss(logits: torch.Tensor, *, reward: bool) -> torch.Tensor:
    """Rows alternate: a prompt that should come out high, then its counterpart."""
    high, low = (logits[:, 0] if reward else logits[:, 0] - logits[:, 1]).reshape(-1, 2).T
    if reward:
        return torch.mean(softplus(low - high) + _CENTRING * ((high + low) / 2) ** 2)
    return (softplus(-high) + softplus(low)).mean() / 2


def _make_room(folder: PairFolder) -> None:
    if folder.manifest.exists():
        raise ConflictError("MODEL_EXISTS", f"{folder.path} already holds a pair model; choose another folder.")
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInputError("UNWRITABLE", f"{folder.path} cannot be made: {error.strerror}.") from None


def _with_adapters(source: str, *, reward: bool) -> tuple[Any, Runner]:
    """On a GPU the base is in 4 bits and recomputes its activations, which rules out reusing prefixes."""
    gc.collect()
    on_gpu, options = torch.cuda.is_available(), {}
    if on_gpu:
        if not find_spec("bitsandbytes"):
            raise UnavailableError("MISSING_EXTRA", "Training on a GPU needs: pip install bitsandbytes")
        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=torch.bfloat16
        )
    with loading(source):
        network, tokenizer = load_network(source, reward=reward, **options), AutoTokenizer.from_pretrained(source)
    if on_gpu:
        network = prepare_model_for_kbit_training(network, gradient_checkpointing_kwargs={"use_reentrant": False})
    task = "SEQ_CLS" if reward else "CAUSAL_LM"
    adapted = get_peft_model(network, LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules="all-linear", task_type=task))
    return adapted, Runner(network.train(), tokenizer, reuse_prefixes=not on_gpu)


def _steps(lessons: Sequence[tuple[Tokens, Tokens]], chance: random.Random) -> list[list[Tokens]]:
    """Lessons of like length share a step, to spare padding."""
    ordered = sorted(lessons, key=lambda lesson: max(map(len, lesson)) * chance.uniform(0.95, 1.05))
    rows = [row for lesson in ordered for row in lesson]
    steps = [rows[start : start + 2 * LESSONS_PER_STEP] for start in range(0, len(rows), 2 * LESSONS_PER_STEP)]
    return chance.sample(steps, len(steps))


def _fit(runner: Runner, steps: Sequence[list[Tokens]], on_progress: Progress) -> None:
    weights = [weight for weight in runner.network.parameters() if weight.requires_grad]
    # LoRA's usual rate at a width of 4,096; a narrower model takes larger steps.
    rate = 2e-4 * (4096 / runner.network.config.get_text_config().hidden_size) ** 0.5
    optimizer = torch.optim.AdamW(weights, lr=rate, weight_decay=0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(steps) // 10, len(steps))
    for done, rows in enumerate(steps, 1):
        logits = runner.forward(rows, () if runner.is_reward else YES_NO)
        lesson_loss(logits, reward=runner.is_reward).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        on_progress(done, len(steps))


def _merge(source: str, folder: PairFolder, *, reward: bool) -> None:
    """Fold the adapter into a fresh copy of the base, since 4-bit weights would round it away."""
    gc.collect()
    torch.cuda.empty_cache()
    network = load_network(source, reward=reward, device_map="cpu")
    merged = PeftModel.from_pretrained(network, folder.files / "adapter", torch_device="cpu").merge_and_unload()
    merged.save_pretrained(folder.weights)
