"""Reading a chart against validating it with fhir.resources: python -m tests.benchmarks.charts FOLDER_OF_BUNDLES

Each Bundle holds one patient. It is read as of three days after the last visit, when the most facts are in play.
"""

import json
import sys
import time
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from fhir.resources.R4B.bundle import Bundle

from inbox_triage.fhir.reader import read_fhir


def least_cpu_ms(job, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main(folder):
    print("| MB | Read, ms | fhir.resources, ms | Ratio | Facts |\n|---|---|---|---|---|")
    for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_size):
        data = path.read_bytes()
        entries = json.loads(data)["entry"]
        visits = [e["resource"]["period"]["start"] for e in entries if e["resource"]["resourceType"] == "Encounter"]
        as_of = max(map(datetime.fromisoformat, visits)) + timedelta(days=3)
        message = {"resourceType": "Communication", "subject": {"reference": entries[0]["fullUrl"]}}
        del entries
        read = partial(read_fhir, [data, json.dumps(message).encode()], as_of=as_of)
        ours, theirs = least_cpu_ms(read), least_cpu_ms(partial(Bundle.model_validate_json, data))
        facts = "; ".join(fact.text for fact in read().messages[0].chart.facts)
        print(f"| {len(data) / 1e6:.1f} | {ours:.0f} | {theirs:.0f} | {theirs / ours:.1f}x | {facts} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
