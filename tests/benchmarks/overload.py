"""One replica at five times its capacity, with default limits: python -m tests.benchmarks.overload [SECONDS]"""

import asyncio
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import grpc
import numpy as np
import psutil
from tests.drill.cluster import Replica
from tests.drill.load import channel, inbox

from inbox_triage_client.v1.triage_pb2_grpc import TriageServiceStub

SIZE = 10


async def offer(stub, rate, seconds, process):
    """Calls arrive on a fixed schedule, whatever happens to those before them."""
    took, memory, calls, start = defaultdict(list), [], [], time.monotonic()

    async def call():
        request, sent = inbox(SIZE, new=SIZE), time.monotonic()
        try:
            await stub.SortInbox(request)
            outcome = "OK"
        except grpc.RpcError as error:
            outcome = error.code().name
        took[outcome].append(time.monotonic() - sent)

    for number in range(int(rate * seconds)):
        await asyncio.sleep(start + number / rate - time.monotonic())
        calls.append(asyncio.create_task(call()))
        memory.append(process.memory_info().rss / 2**20)
    await asyncio.gather(*calls)
    return took, memory


async def measure(replica, seconds):
    async with channel(replica) as connection:
        stub, start = TriageServiceStub(connection), time.monotonic()
        await asyncio.gather(*(stub.SortInbox(inbox(SIZE, new=SIZE)) for _ in range(32)))
        capacity = 32 / (time.monotonic() - start)
        took, memory = await offer(stub, 5 * capacity, seconds, psutil.Process(replica.process.pid))
    print(
        f"Capacity {capacity:.1f} sorts a second of {SIZE} new messages; offered five times that for {seconds:g} s.\n"
    )
    print("| Outcome | Calls | Median, ms | 99th percentile, ms |\n|---|---|---|---|")
    for outcome, times in took.items():
        print(f"| {outcome} | {len(times)} | {np.median(times) * 1000:.0f} | {np.percentile(times, 99) * 1000:.0f} |")
    print("\nPeak memory in each quarter, MB:", ", ".join(f"{max(part):.0f}" for part in np.array_split(memory, 4)))


def main(seconds=60):
    with tempfile.TemporaryDirectory() as folder:
        replica = Replica(Path(folder, "replica"))
        try:
            replica.start()
            asyncio.run(measure(replica, float(seconds)))
        finally:
            replica.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
