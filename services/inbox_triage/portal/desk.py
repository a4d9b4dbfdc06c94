"""Keeps one sorted worklist ready, so that no page waits for the EHR or the model."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import structlog

from inbox_triage.inbox.errors import TriageError
from inbox_triage.inbox.records import Intake, Thread
from inbox_triage.inbox.threads import thread_key
from inbox_triage.portal.sources import Source
from inbox_triage.server.attribution_service import explainer
from inbox_triage.server.parts import Parts
from inbox_triage.server.status import failure
from inbox_triage.store.audit import thread_digest
from inbox_triage.triage.items import Item
from inbox_triage.triage.worklist import Worklist, gather_worklist
from inbox_triage.urgency.runtime import Job

_FIRST_WAIT_SECONDS = 3
_GRACE = timedelta(minutes=1)


def ref(thread: Thread) -> str:
    """A thread's name in an address, which holds no patient's identifier."""
    return thread_digest(thread_key(thread))[:24]


@dataclass(frozen=True)
class Snapshot:
    """`read_at` is when the source was asked for these messages."""

    lists: Worklist
    read_at: datetime

    @cached_property
    def waiting(self) -> dict[str, Item]:
        """By ref, in the inbox's order."""
        return {ref(item.thread): item for item in self.lists.inbox.items}

    @cached_property
    def follow_up(self) -> dict[str, Item]:
        return {ref(item.thread): item for item in self.lists.follow_up}


class Desk:
    """When the source or a sort fails, the last list stays, and `trouble` says that it is old."""

    def __init__(self, parts: Parts, source: Source) -> None:
        settings = parts.settings
        self.source = source
        self.tenant = settings.portal.tenant or settings.sync.tenant
        self._parts = parts
        self._snapshot: Snapshot | None = None
        self._pulled: tuple[Intake, datetime] | None = None
        self._problems: dict[str, str] = {}
        self._sorting = asyncio.Lock()
        self._tried, self._sorted = asyncio.Event(), asyncio.Event()

    def now(self) -> datetime:
        return self._parts.settings.portal.as_of or datetime.now(UTC)

    async def snapshot(self) -> Snapshot | None:
        """None until the first sort has ended."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._tried.wait(), _FIRST_WAIT_SECONDS)
        return self._snapshot

    @property
    def trouble(self) -> str:
        late = timedelta(seconds=2 * self.source.every_seconds) + _GRACE
        if not self._problems and self._snapshot and datetime.now(UTC) - self._snapshot.read_at > late:
            return "Reading and sorting the newest messages is taking longer than usual."
        return " ".join(self._problems.values())

    async def sort(self) -> None:
        """Sort what was last pulled. A page calls it after a mark, so that the next page shows the mark."""
        async with self._sorting, self._attempt("sort"):
            if self._pulled:
                intake, read_at = self._pulled
                with self._parts.scorer.one_model():
                    lists = await gather_worklist(self._parts.triage, intake, self.now(), Job(self.tenant))
                self._parts.metrics.record_sort(lists.inbox)
                self._snapshot = Snapshot(lists, read_at)
                self._sorted.set()
        self._tried.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(self._keep_current()), asyncio.create_task(self._find_deciding_sentences())]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await self.source.aclose()

    async def _keep_current(self) -> None:
        """Sorts come more often than pulls, since waits grow and other replicas add marks."""
        next_pull = 0.0
        while True:
            if time.monotonic() >= next_pull:
                next_pull, asked = time.monotonic() + self.source.every_seconds, datetime.now(UTC)
                async with self._attempt("pull"):
                    self._pulled = await self.source.pull(self.now()), asked
            await self.sort()
            await asyncio.sleep(self._parts.settings.portal.refresh_seconds)

    async def _find_deciding_sentences(self) -> None:
        """From the top of the newest list, as background work that yields to every sort."""
        sentences = self._parts.shared(explainer)
        while await self._sorted.wait() and self._snapshot:
            self._sorted.clear()
            for item in (*self._snapshot.lists.follow_up, *self._snapshot.lists.inbox.items):
                if sentences.known_deciding_sentence(item, self.tenant) is None:
                    with suppress(TriageError):
                        await sentences.deciding_sentence(item, self.tenant)
                    if self._sorted.is_set():
                        break

    @asynccontextmanager
    async def _attempt(self, stage: str) -> AsyncIterator[None]:
        try:
            yield
            self._problems.pop(stage, None)
        except Exception as error:
            failed = failure(error)
            if self._problems.get(stage) != failed.message:
                structlog.get_logger().error("portal_failed", stage=stage, reason=failed.reason)
            self._problems[stage] = failed.message
