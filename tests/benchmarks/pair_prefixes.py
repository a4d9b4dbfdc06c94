"""Prefix reuse against plain batched prompts: a full tournament over the corpus's first messages, with charts.

python -m tests.benchmarks.pair_prefixes [MODEL [MESSAGES]]
"""

import asyncio
import sys
import time
from pathlib import Path

import numpy as np
from tests.language_model import HUB_ID
from tests.urgency.pair.helpers import BradleyTerry

from inbox_triage.triage.order import win_rates
from inbox_triage.urgency.labelled import read_labelled
from inbox_triage.urgency.pair.opening import open_judge
from inbox_triage.urgency.pair.settings import PairSettings
from inbox_triage.urgency.pair.tournament import PairComparator
from inbox_triage.urgency.runtime import Job

MESSAGES = Path(__file__).parents[2] / "corpus/seed-messages.jsonl"


def main(model=HUB_ID, count=6):
    cases = [example.case for example in read_labelled(MESSAGES).examples[: int(count)]]
    print("| prompts | CPU seconds | speed | order | largest change in a probability |\n|---|---|---|---|---|")
    plain = None
    for name, reuse in (("plain", False), ("prefixes reused", True)):
        settings = PairSettings(comparator=model, tournament="full", reuse_prefixes=reuse, timeout_seconds=1e6)
        comparator = PairComparator(open_judge(settings), BradleyTerry(), settings)
        start = time.process_time()
        result = asyncio.run(comparator.compare(cases, [50] * len(cases), Job()))
        seconds = time.process_time() - start
        assert not result.faults
        plain = plain or (seconds, result.matrix)
        order, change = np.argsort(-win_rates(result.matrix)), np.abs(result.matrix - plain[1]).max()
        print(f"| {name} | {seconds:.1f} | {plain[0] / seconds:.2f}x | {order} | {change:.1e} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
