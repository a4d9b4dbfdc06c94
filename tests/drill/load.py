"""Callers that keep sorting, voting and marking, and remember what they were told."""

import asyncio
import itertools
import time
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

import grpc
import httpx

from inbox_triage_client import PlainMessage, SortInboxRequest
from inbox_triage_client.v1.triage_pb2_grpc import TriageServiceStub

MARKER = "Zq7Marker"
_TEXTS = ("My chest is tight and I am sweating.", "Please renew my statin.", "My ankle is swollen.", "Thank you.")
_numbers = itertools.count()


class Sort(NamedTuple):
    replica: int
    start: float
    end: float
    degraded: bool
    whole: bool
    request_id: str


def inbox(size, new):
    """The first `new` messages have never been scored, so every sort needs the encoder."""
    texts = [f"{_TEXTS[n % 4]} {MARKER} {next(_numbers) if n < new else ''}" for n in range(size)]
    messages = [PlainMessage(id=f"{MARKER}-{n}", patient=f"{MARKER}{n}", text=text) for n, text in enumerate(texts)]
    return SortInboxRequest(messages=messages)


def vote(name):
    return {"votes": [{"requestId": name, "leftModel": "a", "rightModel": "b", "outcome": "VOTE_OUTCOME_LEFT"}]}


def channel(replica):
    return grpc.aio.insecure_channel(replica.address, [("grpc.max_reconnect_backoff_ms", 500)])


class Load:
    """Like a load balancer, a caller whose replica is gone tries the other one."""

    def __init__(self, replicas, key):
        self._replicas = replicas
        self.headers = {"authorization": f"Bearer {key}"}
        self.sorts, self.failed_sorts, self.errors = [], [], []
        self.votes, self.marks = {}, {}

    @asynccontextmanager
    async def running(self, pause):
        async with AsyncExitStack() as stack:
            stubs = [TriageServiceStub(await stack.enter_async_context(channel(each))) for each in self._replicas]
            web = await stack.enter_async_context(httpx.AsyncClient(headers=self.headers, timeout=60))
            stop = asyncio.Event()

            async def repeat(call, *arguments):
                while not stop.is_set():
                    await call(*arguments)
                    await asyncio.sleep(pause)

            callers = [repeat(self._sort, stubs, first) for first in (0, 1, 0, 1)]
            tasks = asyncio.gather(*callers, *(repeat(self._write, web, each) for each in self._replicas))
            try:
                yield
            finally:
                stop.set()
                await tasks

    async def _sort(self, stubs, first):
        request = inbox(10, new=1)
        for replica in (first, 1 - first):
            start, call = time.monotonic(), stubs[replica].SortInbox(request, metadata=tuple(self.headers.items()))
            try:
                answer = await call
            except grpc.RpcError as error:
                self.errors.append(error.details())
                if error.code() is grpc.StatusCode.UNAVAILABLE:
                    continue
                break
            returned = sorted(name for item in answer.items for name in item.message_ids)
            whole = returned == sorted(message.id for message in request.messages)
            request_id = (await call.trailing_metadata())["x-request-id"]
            self.sorts.append(Sort(replica, start, time.monotonic(), answer.degraded, whole, request_id))
            return
        self.failed_sorts.append(self.errors[-1])

    async def _write(self, web, replica):
        name = f"{MARKER}-{next(_numbers)}"
        handled = {"thread": {"id": name, "patient": MARKER, "fingerprints": ["0" * 32]}}
        for path, body, taken in (("votes:stream", vote(name), self.votes), ("threads:handle", handled, self.marks)):
            try:
                reply = await web.post(f"{replica.url}/v1/{path}", json=body)
            except httpx.TransportError:
                return
            if reply.is_success:
                taken[name] = (time.monotonic(), reply.headers["x-request-id"])
            else:
                self.errors.append(reply.text)
