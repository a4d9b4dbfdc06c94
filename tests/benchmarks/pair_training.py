"""Both objectives against their untuned base, on held-out blocks of the corpus's short findings.

python -m tests.benchmarks.pair_training OUT_FOLDER [BASE [PAIRS]]
"""

import sys
import time
from pathlib import Path

from tests.language_model import HUB_ID

from inbox_triage.training.pair_training import train_pair_model
from inbox_triage.urgency.labelled import read_labelled

FINDINGS = Path(__file__).parents[2] / "corpus/seed-findings.jsonl"


def main(out, base=HUB_ID, pairs=280):
    for number, objective in enumerate(("sft", "reward")):
        start = time.process_time()
        figures = train_pair_model(
            read_labelled(FINDINGS),
            objective=objective,
            base=base,
            out=Path(out, objective),
            epochs=1,
            max_pairs=int(pairs),
            seed=0,
            on_progress=lambda done, total: print(f"step {done} of {total}", end="\r", file=sys.stderr),
        )
        figures["cpu_seconds"] = time.process_time() - start
        if not number:
            print("| objective |", " | ".join(figures), "|\n|" + "---|" * (len(figures) + 1))
        print(f"| {objective} |", " | ".join(f"{value:.3g}" for value in figures.values()), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
