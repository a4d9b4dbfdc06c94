"""Votes a second through StreamVotes, from the first vote sent to the acknowledgement.

python -m tests.benchmarks.arena_ingestion
"""

import tempfile
import time
from pathlib import Path

import psutil
from tests.arena.running import arena_process, numbered_votes
from tests.postgres import shared_postgres

from inbox_triage.store.settings import StoreSettings
from inbox_triage_client.arena import ArenaClient


def rates(settings):
    with arena_process(settings) as (server, address), ArenaClient(address) as client:
        client.stream_votes(numbered_votes([0]))
        for numbers, a_message in ((range(1, 50_001), 100), (range(50_001, 60_001), 1)):
            stream, processor = numbered_votes(numbers, a_message), psutil.Process(server.pid).cpu_times
            start, busy = time.perf_counter(), sum(processor()[:2])
            recorded = client.stream_votes(stream).recorded
            yield a_message, recorded / (time.perf_counter() - start), recorded / (sum(processor()[:2]) - busy)


if __name__ == "__main__":
    print("| Database | Votes a message | Votes a second | A second of the server's CPU |\n|---|---|---|---|")
    shared_postgres().start()
    for name, url in (("SQLite", None), ("PostgreSQL", shared_postgres().new_database())):
        with tempfile.TemporaryDirectory() as folder:
            for a_message, by_clock, by_processor in rates(StoreSettings(data_dir=Path(folder), url=url)):
                print(f"| {name} | {a_message} | {by_clock:,.0f} | {by_processor:,.0f} |", flush=True)
