"""The default method against 64-ablation ContextCite: python -m tests.benchmarks.attribution REAL_TEXT_FOLDER

It reads the test half of the forum posts. Each text is scored once, and a method is charged the CPU time of every text
that it asks for, so both are timed on the same passes.
"""

import argparse
import asyncio
import json
import random
import sys
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from inbox_triage.attribution.ablation import rank_correlation
from inbox_triage.attribution.contextcite import contextcite
from inbox_triage.attribution.passage import Passage
from inbox_triage.attribution.weigh import weigh
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import BUNDLED_MODEL, ModelFolder
from inbox_triage.urgency.runner import Encoder

TEST_MASKS = 32
PLANTED = [
    "I have crushing chest pain that spreads to my left arm and I am sweating.",
    "Since this morning my face is drooping and my speech is slurred.",
    "I am vomiting blood and I fainted twice today.",
    "My throat is swelling shut and I can hardly breathe.",
    "I swallowed a whole bottle of pills an hour ago.",
]


class Meter:
    def __init__(self, read, passage):
        self.read, self.passage, self.asked, self.waited = read, passage, [], 0.0

    async def __call__(self, masks):
        start = time.process_time()
        cases = [self.passage.keeping(mask)[0] for mask in masks.tolist()]
        self.asked += cases
        scores = np.array([self.read(case)[0] for case in cases])
        self.waited += time.process_time() - start
        return scores


async def timed(read, passage, method):
    """The weights, then the seconds as asked and with repeated texts read once."""
    meter, start = Meter(read, passage), time.process_time()
    weights = await method(meter)
    fitting = time.process_time() - start - meter.waited
    return weights, *(fitting + sum(read(case)[1] for case in cases) for cases in (meter.asked, set(meter.asked)))


async def measure(read, text, number, figures):
    passage = Passage.of_case(Case(text))
    parts, ask = len(passage.texts), Meter(read, passage)
    masks = np.random.default_rng(1000 + number).random((TEST_MASKS, parts)) < 0.5
    real = await ask(masks)
    methods = {
        "quick": lambda meter: weigh(passage, meter, "quick"),
        "ContextCite": lambda meter: contextcite(meter, np.full(parts, 0.5), fresh=0),
    }
    whole, without = (await ask(np.ones((1, parts), dtype=bool)))[0], ~np.eye(parts, dtype=bool)
    for name, method in methods.items():
        weights, seconds, distinct_seconds = await timed(read, passage, method)
        figures[f"Fidelity on {TEST_MASKS} other masks, {name}"].append(rank_correlation(masks @ weights.values, real))
        figures[f"CPU seconds, {name}"].append(seconds)
        figures[f"CPU seconds with repeats read once, {name}"].append(distinct_seconds)
        if name == "quick":
            figures["Fidelity that quick reports"].append(weights.fidelity)
            drops = 12 * (whole - await ask(without[[weights.values.argmax(), np.argmax([*map(len, passage.texts)])]]))
            figures["Points lost without the top sentence"].append(drops[0])
            figures["Points lost without the longest"].append(drops[1])
    sentences, urgent = passage.texts, PLANTED[number % len(PLANTED)]
    sentences.insert(random.Random(number).randint(0, parts), urgent)
    planted = Passage.of_case(Case("\n".join(sentences)))
    top = (await weigh(planted, Meter(read, planted), "quick")).values.argmax()
    figures["Planted sentence on top"].append(planted.texts[top] == urgent)


async def main(arguments):
    encoder = Encoder(ModelFolder(arguments.model).encoder)

    @cache
    def read(case):
        start = time.thread_time()
        return encoder.score(*case.encoder_input) / 12, time.thread_time() - start

    texts = [json.loads(line)["text"] for line in (arguments.folder / "forum.jsonl").read_text().splitlines()][1::2]
    texts = [text for text in texts if len(text) <= arguments.max_chars and len(Passage.of_case(Case(text)).texts) > 1]
    figures = defaultdict(list)
    for number, text in enumerate(random.Random(0).sample(texts, arguments.count)):
        await measure(read, text, number, figures)
        print(number + 1, end=" ", file=sys.stderr, flush=True)
    print(f"\n| Mean of {arguments.count} of {len(texts)} messages | Value | Standard error |\n|---|---|---|")
    for name, values in sorted(figures.items()):
        print(f"| {name} | {np.mean(values):.3f} | {np.std(values) / len(values) ** 0.5:.3f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--max-chars", type=int, default=20_000)
    parser.add_argument("--model", type=Path, default=BUNDLED_MODEL)
    asyncio.run(main(parser.parse_args()))
