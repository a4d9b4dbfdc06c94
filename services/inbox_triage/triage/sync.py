"""One round of `sync`: pull, sort, alert, write back."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from inbox_triage.fhir.connector import Connector
from inbox_triage.fhir.writeback import PriorityWriter, priority_of
from inbox_triage.inbox.errors import ConflictError, InvalidInputError, NotFoundError, TriageError
from inbox_triage.inbox.marks import fingerprint
from inbox_triage.inbox.records import ReviewReason, Work
from inbox_triage.triage.alerts import Alerts, Watched
from inbox_triage.triage.items import Item, SortedInbox
from inbox_triage.triage.sort import Triage
from inbox_triage.urgency.runtime import Job


@dataclass(slots=True)
class Round:
    """`inbox` is None if the pull failed. `failures` holds the first error of each stage: pull, alert, write."""

    inbox: SortedInbox | None = None
    counts: Counter[str] = field(default_factory=Counter)
    failures: dict[str, TriageError] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        try:
            yield
        except TriageError as error:
            self.failures.setdefault(name, error)


@dataclass(frozen=True)
class Sync:
    """No stage's failure stops the others: alerts that wait are delivered even while the EHR is down."""

    connector: Connector
    triage: Triage
    alerts: Alerts | None = None
    writer: PriorityWriter | None = None
    tenant: str = "default"

    async def run_round(self, now: datetime) -> Round:
        result, work = Round(), []
        with result.stage("pull"):
            intake = await self.connector.pull(now)
            result.inbox, work = await self.triage.sort(intake, now, Job(self.tenant)), intake.work
        if self.alerts:
            if result.inbox:
                with result.stage("alert"):
                    await self.alerts.notice(_watched(result.inbox), now)
            result.counts["alerts_delivered"], result.counts["alerts_pending"] = await self.alerts.deliver(now)
        if self.writer and result.inbox:
            with result.stage("write"):
                await self._write_priorities(self.writer, result.inbox, work, result)
            with result.stage("write"):
                await self.writer.record()
        return result

    async def _write_priorities(
        self, writer: PriorityWriter, inbox: SortedInbox, work: list[Work], result: Round
    ) -> None:
        for item, reference in _open_tasks(inbox, work, result.counts):
            level, task = item.assessment.level, self.connector.resource(reference)
            if not task or (inbox.degraded and not level.is_emergency):
                continue
            wanted = priority_of(level, needs_review=item.assessment.needs_review)
            content = hashlib.sha256("".join(map(fingerprint, item.thread.open)).encode()).hexdigest()[:16]
            try:
                changed = await writer.write(task, wanted, content, model_version=inbox.model_version, now=inbox.as_of)
                result.counts["written"] += changed
            except (ConflictError, NotFoundError):
                result.counts["conflict"] += 1
            except InvalidInputError as error:  # this Task's own fault; the next may be fine
                result.failures.setdefault("write", error)


def _watched(inbox: SortedInbox) -> list[Watched]:
    """With no model every item needs review; that is one fault for the metrics, not an alert for each."""
    watched = []
    for item in inbox.items:
        unreadable = bool(set(item.assessment.review_reasons) - {ReviewReason.NO_MODEL})
        if item.assessment.level.is_emergency or unreadable:
            watched.append(Watched(item.thread, item.assessment.level, unreadable))
    return watched


def _open_tasks(inbox: SortedInbox, work: list[Work], counts: Counter[str]) -> list[tuple[Item, str]]:
    """Each open Task once, with the most urgent item that it covers."""
    by_thread = defaultdict(list)
    for task in work:
        if task.completed is None:
            by_thread[task.thread].append(task)
    covered: dict[str, Item] = {}
    for item in inbox.items:
        tasks = [task for task in by_thread[item.thread.id] if task.patient in ("", item.thread.latest.patient)]
        counts["without_task"] += not tasks
        for task in tasks:
            covered.setdefault(task.reference, item)
    return [(item, reference) for reference, item in covered.items()]
