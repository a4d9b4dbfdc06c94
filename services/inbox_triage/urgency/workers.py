"""A thread pool that shares the cores fairly between requests."""

import asyncio
import heapq
import itertools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from inbox_triage.urgency.runtime import Job

Result = TypeVar("Result")


class FairWorkers:
    """Requests take turns, one task each, so a huge inbox cannot starve a small one.

    Background tasks run only when no other task waits. A cancelled request's remaining tasks are skipped.
    """

    def __init__(self, count: int) -> None:
        self._pool = ThreadPoolExecutor(count, thread_name_prefix="model")
        self._waiting: list[tuple[bool, int, int, Callable[[], Any], Future[Any]]] = []
        self._lock = threading.Lock()
        self._arrivals = itertools.count()
        self._turn = {False: 0, True: 0}

    async def run(self, tasks: Sequence[Callable[[], Result]], job: Job) -> list[Result]:
        futures: list[Future[Result]] = [Future() for _ in tasks]
        with self._lock:
            for turn, (task, future) in enumerate(zip(tasks, futures, strict=True), self._turn[job.background]):
                heapq.heappush(self._waiting, (job.background, turn, next(self._arrivals), task, future))
        for _ in tasks:
            self._pool.submit(self._run_next)
        results = []
        try:
            for future in futures:
                results.append(await asyncio.wrap_future(future))
                job.on_progress(len(results), len(tasks))
        finally:
            for future in futures:
                future.cancel()
        return results

    def close(self) -> None:
        self._pool.shutdown(wait=False)

    def _run_next(self) -> None:
        with self._lock:
            background, turn, _, task, future = heapq.heappop(self._waiting)
            self._turn[background] = turn
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except Exception as error:
                future.set_exception(error)
