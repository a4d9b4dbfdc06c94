"""A clinician's lists: what waits, which answered emergencies to follow up, and what was just handled."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey
from inbox_triage.inbox.records import Intake, Message, Sender, Thread
from inbox_triage.inbox.threads import open_threads, thread_key
from inbox_triage.triage.items import Item, SortedInbox
from inbox_triage.triage.sort import MarkSource, Triage
from inbox_triage.urgency.runtime import Job

KEPT_FOR = timedelta(days=1)

_Replies = dict[tuple[str, str], list[Message]]


class Handled(NamedTuple):
    thread: Thread
    mark: Mark


@dataclass(frozen=True, slots=True)
class Worklist:
    """In `follow_up`, a thread's `open` messages are those that were answered. `handled` is newest first."""

    inbox: SortedInbox
    follow_up: list[Item]
    handled: list[Handled]


async def gather_worklist(triage: Triage, intake: Intake, as_of: datetime, job: Job) -> Worklist:
    """A reply such as "call 911" closes an emergency without anyone knowing that the patient read it."""
    inbox = await triage.sort(intake, as_of, job)
    replies = _recent_replies(intake, as_of)
    unanswered = _before_the_replies(intake, inbox, replies)
    answered = await triage.sort(unanswered, as_of, job)
    follow_up = [_with_replies(item, replies) for item in answered.items if item.assessment.level.is_emergency]
    handled = await asyncio.to_thread(_just_handled, triage.marks, [unanswered, intake], as_of, job.tenant)
    return Worklist(inbox, follow_up, handled)


def _conversation(message: Message) -> tuple[str, str]:
    return message.source, message.thread or message.id


def _recent_replies(intake: Intake, as_of: datetime) -> _Replies:
    replies = defaultdict(list)
    for message in intake.messages:
        if message.sender is Sender.STAFF and message.sent and as_of - KEPT_FOR < message.sent <= as_of:
            replies[_conversation(message)].append(message)
    return dict(replies)


def _before_the_replies(intake: Intake, inbox: SortedInbox, replies: _Replies) -> Intake:
    """The conversations that had a reply, without it, and without what is in the inbox anyway."""
    listed = {(m.source, m.patient, m.id) for item in inbox.items for m in item.thread.open}
    charts = {thread_key(item.thread): item.thread.latest.chart for item in inbox.items}
    messages = [
        replace(m, chart=charts.get(ThreadKey(m.source, m.patient, m.thread or m.id), m.chart))
        for m in intake.messages
        if _conversation(m) in replies
        and m not in replies[_conversation(m)]
        and (m.source, m.patient, m.id) not in listed
    ]
    return Intake(messages, [task for task in intake.work if task.completed])


def _with_replies(item: Item, replies: _Replies) -> Item:
    thread = item.thread
    own = [reply for reply in replies[_conversation(thread.latest)] if reply.patient in ("", thread.latest.patient)]
    messages = sorted([*thread.messages, *own], key=lambda message: message.sent or thread.waiting_since)
    reading = replace(item.assessment.reading, thread=replace(thread, messages=tuple(messages)))
    return replace(item, assessment=replace(item.assessment, reading=reading))


def _just_handled(marks: MarkSource | None, intakes: list[Intake], as_of: datetime, tenant: str) -> list[Handled]:
    """Marks carry the real time, whatever `as_of` is. With the database down the sort has already said so."""
    threads = {thread_key(thread): thread for intake in intakes for thread in open_threads(intake, as_of).threads}
    latest, since = {}, datetime.now(UTC) - KEPT_FOR
    with suppress(UnavailableError):
        found = marks.current(tenant, threads) if marks and threads else []
        latest = {mark.key: mark for mark in found if mark.kind is MarkKind.HANDLED and mark.at > since}
    handled = [Handled(threads[key], mark) for key, mark in latest.items()]
    return sorted(handled, key=lambda each: each.mark.at, reverse=True)
