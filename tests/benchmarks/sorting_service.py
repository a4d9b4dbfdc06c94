"""What the service adds to the model, through each interface. Usage: sorting_service DATA_FOLDER"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import numpy as np
from tests.benchmarks.measuring import forum_test_half, print_head, print_row, service, side_by_side
from tests.triton import Triton

from inbox_triage.urgency.model import ModelFolder
from inbox_triage.urgency.runner import Encoder
from inbox_triage.urgency.settings import ModelSettings
from inbox_triage_client import SortInboxRequest, TriageClient

NO_CACHE = {"model__cache_entries": 1}
WEB = httpx.Client(timeout=600)


def messages(texts):
    return [{"id": str(index), "text": text} for index, text in enumerate(texts)]


def over_grpc(client, texts):
    answer = client.sort_inbox(SortInboxRequest(messages=messages(texts)))
    assert len(answer.items) == len(texts)
    assert not answer.degraded


def over_http(server, texts):
    WEB.post(f"{server.http_url}/v1/inbox:sort", json={"messages": messages(texts)}).raise_for_status()


def overhead(texts):
    encoder, cores = Encoder(ModelFolder().encoder), ThreadPoolExecutor(ModelSettings().workers)
    with Triton() as triton, service(**NO_CACHE) as embedded, service("--triton", triton.address, **NO_CACHE) as remote:
        contenders = {
            "bare": lambda: list(cores.map(partial(encoder.score, ""), sorted(texts, key=len, reverse=True))),
            "gRPC": partial(over_grpc, TriageClient(embedded.grpc_address), texts),
            "HTTP": partial(over_http, embedded, texts),
            "gRPC and Triton": partial(over_grpc, TriageClient(remote.grpc_address), texts),
        }
        times = side_by_side(contenders, 15)
        for name in list(times)[1:]:
            ratio = f"{times[name] / times['bare']:.2f}x the bare model's {times['bare']:.2f} s"
            print_row(f"Cold sort of {len(texts)} through {name}", f"{times[name]:.2f} s", ratio)
        print_row("The service's peak memory", f"{embedded.peak_megabytes()} MB", "")


def repeats(texts):
    with service() as server:
        inbox, newcomers = texts[:100], iter(texts[100:])
        cold = side_by_side({"cold": partial(over_http, server, inbox)}, 1)["cold"]
        again = {
            "": partial(over_http, server, inbox),
            ", one new": lambda: over_http(server, [*inbox, next(newcomers)]),
        }
        for name, seconds in side_by_side(again, 15).items():
            print_row(
                f"Repeat sort of 100 over HTTP{name}",
                f"{seconds * 1000:.0f} ms",
                f"{cold / seconds:.0f}x faster than cold",
            )


def clients(texts):
    inboxes = [texts[start : start + 3] for start in range(0, 192, 3)]
    with service(**NO_CACHE) as server, TriageClient(server.grpc_address) as client:
        for callers in (1, 16):
            start = time.perf_counter()
            with ThreadPoolExecutor(callers) as pool:
                waits = list(
                    pool.map(lambda inbox: side_by_side({0: partial(over_grpc, client, inbox)}, 1)[0], inboxes)
                )
            rate = 3 * len(inboxes) / (time.perf_counter() - start)
            print_row(
                f"{callers} client(s), inboxes of 3", f"{rate:.1f} messages/s", f"p99 {np.quantile(waits, 0.99):.2f} s"
            )


def growth(texts):
    """Each post's first 12 words, so that the work that grows with the square of the inbox is not hidden."""
    for size in (50, 500, 5000):
        inbox = [f"{index}. " + " ".join(texts[index % len(texts)].split()[:12]) for index in range(size)]
        cold, warm, peak = np.median([cold_and_warm(inbox) for _ in range(3)], axis=0)
        print_row(f"{size:,} short messages", f"{cold:.2f} s cold, {warm:.2f} s again", f"peak {peak:.0f} MB")


def cold_and_warm(inbox):
    with service() as server, TriageClient(server.grpc_address) as client:
        times = side_by_side(dict.fromkeys(("cold", "warm"), partial(over_grpc, client, inbox)), 1)
        return *times.values(), server.peak_megabytes()


def main(data):
    texts = [each.case.text for each in forum_test_half(data).examples]
    print_head("Work", "Result", "Beside")
    overhead(texts[:30])
    repeats(texts)
    clients(texts)
    growth(texts)


if __name__ == "__main__":
    main(sys.argv[1])
