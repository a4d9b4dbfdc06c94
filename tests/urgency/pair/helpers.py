"""A tiny random language model, and a simulated one that knows the answers."""

import atexit
import functools
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

from inbox_triage.inbox.records import Chart, ChartFact
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.comparator import Comparison
from inbox_triage.urgency.labelled import Example, Labelled

TEMPLATE = (
    "{% for turn in messages %}<|start|>{{ turn.role }}\n{{ turn.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)
COMPLAINTS = {5: "thanks", 30: "sniffles", 60: "fever", 95: "collapsed"}
FILLERS = ["today", "again", "please", "hello", "morning", "evening"]
CASES = [
    Case("collapsed this morning", Chart(71, "male", (ChartFact("warfarin"),))),
    Case("thanks"),
    Case("fever again today and a fever yesterday evening, please call me in the morning or in the evening"),
    Case("hello, sniffles"),
    Case("fever"),
]


@functools.cache
def scratch():
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


@functools.cache
def tiny_model(kind="llama"):
    """The folder of a two-layer model with random weights."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

    words = ["?", "Yes", "No", "yes", "A", "B", *"123456", *COMPLAINTS.values(), *FILLERS, "warfarin"]
    backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, unk_token="?"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=TEMPLATE, eos_token="<|end|>")
    tokenizer.add_tokens(["<|start|>"], special_tokens=True)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "max_position_embeddings": 400}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16}
    window = {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]} if kind != "llama" else {}
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), initializer_range=0.1, **sizes, **heads, **window)
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(scratch() / kind)
    tokenizer.save_pretrained(scratch() / kind)
    return str(scratch() / kind)


def toy_data():
    texts = [(f"{a} {b} {word}", score) for a in FILLERS for b in FILLERS for score, word in COMPLAINTS.items()]
    return Labelled([Example(Case(text), score, score) for text, score in texts], least_gap=20)


@functools.cache
def tiny_trained(objective):
    """The folder that `train` makes of the tiny model, and its figures."""
    from inbox_triage.training.pair_training import train_pair_model

    options = {"epochs": 2, "max_pairs": 200, "seed": 0, "on_progress": lambda done, total: None}
    out = scratch() / objective
    return out, train_pair_model(toy_data(), objective=objective, base=tiny_model(), out=out, **options)


class SimulatedModel:
    """Reads the numbers in texts like "case 7", and gives `answer(*numbers)` as its logits."""

    is_reward, version, batches_at_once = False, "simulated", 2

    def __init__(self, answer=lambda first, second: [second - first, 0]):
        self.answer, self.batches = answer, []

    @property
    def prompts(self):
        return [prompt for batch in self.batches for prompt in batch]

    async def read(self, prompts, answers):
        self.batches.append(prompts)
        numbers = [map(int, re.findall(r"case (\d+)", prompt.question + prompt.reply)) for prompt in prompts]
        return np.array([self.answer(*each) for each in numbers], dtype=np.float32)

    async def close(self):
        pass


class BradleyTerry:
    """The scoring model's pair head, without its files."""

    async def compare(self, cases, scores, job):
        scores = np.array(scores, dtype=np.float32)
        return Comparison(1 / (1 + np.exp((scores[None] - scores[:, None]) / 12)))


def numbered(count):
    return [Case(f"case {number}") for number in range(count)]
