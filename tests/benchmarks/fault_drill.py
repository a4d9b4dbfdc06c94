"""The fault drill, with default settings: python -m tests.benchmarks.fault_drill [OUTAGE_SECONDS]

It fails if anything is lost, unmarked or leaked, or if a recovery takes over five seconds.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from tests.drill.cluster import cluster
from tests.drill.drill import run_drill


def main(outage_seconds=15):
    with tempfile.TemporaryDirectory() as folder, cluster(Path(folder)) as parts:
        found = asyncio.run(run_drill(parts, float(outage_seconds), pause=0.2))
    print("| Fault | Sorts during it | Degraded but unmarked | Slowest sort, s | Back to normal, s |")
    print("|---|---|---|---|---|")
    for outage in found.outages:
        print(f"| {outage.name} | {outage.sorts} | {outage.unmarked} | {outage.slowest:.1f} | {outage.recovery:.1f} |")
    counts = {name.replace("_", " "): count for name, count in found._asdict().items() if name != "outages"}
    print("\n" + ", ".join(f"{name}: {count}" for name, count in counts.items()))
    harm = [count for name, count in counts.items() if name not in ("sorts", "writes")]
    return any(harm) or any(outage.unmarked or outage.recovery > 5 for outage in found.outages)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
