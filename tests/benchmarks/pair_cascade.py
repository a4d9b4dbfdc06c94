"""T-NDCG@10 of the cascade and the full tournament, with a simulated judge that is right on 0.88 of pairs.

python -m tests.benchmarks.pair_cascade [INBOXES]
"""

import asyncio
import sys

from tests.urgency.pair.simulation import WAYS, simulate

SCORING_ACCURACY = 0.8


def main(inboxes=200):
    print("| judge's errors | accuracies | order |", " | ".join(WAYS), "|\n" + "|---" * (3 + len(WAYS)) + "|")
    for errors in ("by message", "by pair", "at random"):
        found = asyncio.run(simulate(int(inboxes), errors, SCORING_ACCURACY))
        known = f"{found['scoring accuracy']:.2f}, {found['judge accuracy']:.2f}"
        for order in ("as sorted", "win rate only"):
            print(f"| {errors} | {known} | {order} |", " | ".join(f"{found[way, order]:.3f}" for way in WAYS), "|")
    print("| prompts | | |", " | ".join(f"{found[way, 'prompts']:.0f}" for way in WAYS), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
