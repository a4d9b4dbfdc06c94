"""SortInbox."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Protocol

from inbox_triage.inbox.errors import TooLargeError, UnavailableError
from inbox_triage.inbox.marks import Mark, ThreadKey
from inbox_triage.inbox.records import Intake
from inbox_triage.inbox.threads import OpenThreads, open_threads, thread_key
from inbox_triage.triage.assess import assess, raise_to
from inbox_triage.triage.clock import ClockSettings
from inbox_triage.triage.items import Assessment, Effort, SortedInbox
from inbox_triage.triage.order import AgingSettings, put_in_order
from inbox_triage.urgency.comparator import Comparator, Comparison
from inbox_triage.urgency.reading import Reader, Reading
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.scorer import Scorer

MAX_OPEN_THREADS = 5_000
NO_MODEL_VERSION = "none"

Marks = defaultdict[ThreadKey, list[Mark]]


class MarkSource(Protocol):
    def current(self, tenant: str, keys: Collection[ThreadKey]) -> list[Mark]: ...


@dataclass(frozen=True)
class Triage:
    """A part that fails makes the answer `degraded`; it never costs a message."""

    reader: Reader
    scorer: Scorer
    comparator: Comparator
    marks: MarkSource | None = None
    clock: ClockSettings = field(default_factory=ClockSettings)
    aging: AgingSettings = field(default_factory=AgingSettings)

    async def sort(self, intake: Intake, as_of: datetime, job: Job) -> SortedInbox:
        effort = Effort()
        with _timed(effort, "threads"):
            waiting, marks = await asyncio.to_thread(self._find_open_threads, intake, as_of, job, effort)
        with _timed(effort, "red_flags"):
            readings = await asyncio.to_thread(lambda: [self.reader.read(t, job.tenant) for t in waiting.threads])
        with _timed(effort, "encode"):
            assessments = await self._assess_urgency(readings, marks, job, effort)
        with _timed(effort, "compare"):
            pairs = await self._compare_all_pairs(assessments, job, effort)
        with _timed(effort, "order"):
            if pairs:
                assessments = [raise_to(each, pairs.raised.get(row)) for row, each in enumerate(assessments)]
            matrix = pairs.matrix if pairs else None
            items = await asyncio.to_thread(put_in_order, assessments, matrix, as_of, self.clock, self.aging)
        return SortedInbox(items, waiting.excluded, waiting.warnings, as_of, self._version(pairs), effort)

    def _find_open_threads(
        self, intake: Intake, as_of: datetime, job: Job, effort: Effort
    ) -> tuple[OpenThreads, Marks]:
        waiting, marks = open_threads(intake, as_of), []
        if self.marks and waiting.threads:
            try:
                marks = self.marks.current(job.tenant, [thread_key(thread) for thread in waiting.threads])
            except UnavailableError as error:
                effort.faults.add(error.reason)
        if marks:
            waiting = open_threads(intake, as_of, marks)
        if len(waiting.threads) > MAX_OPEN_THREADS:
            raise TooLargeError("TOO_MANY_THREADS", f"An inbox holds at most {MAX_OPEN_THREADS:,} open threads.")
        by_thread: Marks = defaultdict(list)
        for mark in marks:
            by_thread[mark.key].append(mark)
        return waiting, by_thread

    async def _assess_urgency(
        self, readings: Sequence[Reading], marks: Marks, job: Job, effort: Effort
    ) -> list[Assessment]:
        cases = [case for reading in readings for case in reading.cases]
        try:
            scores = await self.scorer.score(cases, job)
        except UnavailableError as error:
            effort.faults.add(error.reason)
            return [assess(reading, None, marks[thread_key(reading.thread)]) for reading in readings]
        effort.cases, effort.encoded = len(cases), scores.encoded
        effort.faults.update(scores.faults)
        values = iter(scores.values)
        return [assess(r, list(islice(values, len(r.cases))), marks[thread_key(r.thread)]) for r in readings]

    async def _compare_all_pairs(
        self, assessments: Sequence[Assessment], job: Job, effort: Effort
    ) -> Comparison | None:
        if not assessments or assessments[0].model_score is None:
            return None
        try:
            pairs = await self.comparator.compare([a.case for a in assessments], [a.score for a in assessments], job)
        except UnavailableError as error:
            effort.faults.add(error.reason)
            return None
        effort.faults.update(pairs.faults)
        return pairs

    def _version(self, pairs: Comparison | None) -> str:
        try:
            return "+".join(filter(None, (self.scorer.model.version, pairs.version if pairs else "")))
        except UnavailableError:
            return NO_MODEL_VERSION


@contextmanager
def _timed(effort: Effort, stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    effort.seconds[stage] = time.perf_counter() - start
