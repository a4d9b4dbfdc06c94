"""What the benchmarks of sorting share."""

import re
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
from tests.helpers import PROGRAM

from inbox_triage.urgency.labelled import Labelled, read_labelled


class Service(NamedTuple):
    grpc_address: str
    http_url: str
    pid: int

    def peak_megabytes(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) // 1024


def forum_test_half(data):
    """Real posts that neither trained nor steered the model."""
    posts = read_labelled(Path(data) / "real-text/forum.jsonl")
    return Labelled(posts.examples[1::2], least_gap=posts.least_gap)


def side_by_side(contenders, repeats):
    """Each one's median seconds. They take turns, so that a drift in the machine's speed hits all alike."""
    times = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, work in contenders.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


@contextmanager
def service(*flags, **settings):
    """The real program, in a process of its own."""
    with TemporaryDirectory() as data:
        environment = psutil.Process().environ() | {f"INBOX_TRIAGE_{k.upper()}": str(v) for k, v in settings.items()}
        command = [PROGRAM, "serve", "--grpc-port", "0", "--http-port", "0", *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(command, env=environment | {"XDG_DATA_HOME": data}, **pipes) as process:
            try:
                addresses = re.search(r"gRPC on (\S+), HTTP on (\S+)", process.stdout.readline())
                yield Service(*addresses.groups(), process.pid)
            finally:
                process.terminate()


def print_head(*columns):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    print(f"\n{psutil.cpu_count()} cores of {processor}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_race(work, against, ours, theirs):
    print_row(work, against, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.2f}x")
