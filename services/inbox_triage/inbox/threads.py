"""Groups messages into conversations and decides which still wait for the clinic."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey, fingerprint
from inbox_triage.inbox.records import (
    Chart,
    Exclusion,
    ExclusionReason,
    InputWarning,
    Intake,
    Message,
    Sender,
    Thread,
    Work,
)
from inbox_triage.inbox.repeats import drop_repeats

_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class OpenThreads:
    """Each input message is in exactly one thread's `open`, or in `excluded`.

    A thread's other `messages` (replies, and what they answered) are context, and are listed in `excluded`.
    """

    threads: list[Thread]
    excluded: list[Exclusion]
    warnings: list[InputWarning]


def thread_key(thread: Thread) -> ThreadKey:
    return ThreadKey(thread.latest.source, thread.latest.patient, thread.id)


def open_threads(intake: Intake, as_of: datetime, marks: Sequence[Mark] = ()) -> OpenThreads:
    """Find what waits at `as_of`. The order of the input never matters, and doubt leaves a message open."""
    distinct = drop_repeats(intake.messages)
    excluded = intake.excluded + distinct.excluded
    oldest = min((m.sent for m in distinct.messages if m.sent and m.sender is Sender.PATIENT), default=as_of)
    work = defaultdict(list)
    for task in intake.work:
        work[task.source, task.thread].append(task)
    seen: defaultdict[ThreadKey, set[str]] = defaultdict(set)
    for mark in marks:
        if mark.kind is MarkKind.HANDLED:
            seen[mark.key] |= mark.seen

    threads = []
    for key, messages in sorted(_conversations(distinct.messages).items()):
        tasks = [task for task in work[key.source, key.id] if task.patient in ("", key.patient)]
        reasons = _closing_reasons(messages, tasks, seen[key], as_of)
        excluded += [Exclusion(m.id, reason) for m, reason in zip(messages, reasons, strict=True) if reason]
        if waiting := tuple(m for m, reason in zip(messages, reasons, strict=True) if not reason):
            levels = [m.staff_level for m in waiting] + [t.staff_level for t in tasks if _is_open(t, as_of)]
            since = min(as_of, *(message.sent or oldest for message in waiting))
            threads.append(Thread(key.id, tuple(messages), waiting, since, min(filter(None, levels), default=None)))
    warnings = intake.warnings + distinct.warnings + _time_warnings(threads, as_of)
    return OpenThreads(threads, sorted(excluded, key=lambda exclusion: (exclusion.id, exclusion.reason)), warnings)


def _conversations(messages: Sequence[Message]) -> dict[ThreadKey, list[Message]]:
    """Group by patient as well as thread. A reply that names no patient joins a thread that has only one."""
    patients = defaultdict(set)
    for message in messages:
        if message.sender is Sender.PATIENT:
            patients[message.source, message.thread or message.id].add(message.patient)
    conversations = defaultdict(list)
    for message in sorted(messages, key=lambda m: (m.sent is None, m.sent or _NEVER, m.id, m.text)):
        thread, patient = message.thread or message.id, message.patient
        if not patient and len(known := patients[message.source, thread]) == 1:
            (patient,) = known
        conversations[ThreadKey(message.source, patient, thread)].append(message)
    return {key: _with_chart(group) for key, group in conversations.items()}


def _with_chart(messages: list[Message]) -> list[Message]:
    """A file may give the chart on one row of a conversation only."""
    chart = next((message.chart for message in reversed(messages) if message.chart != Chart()), None)
    return [replace(m, chart=chart) if chart and m.chart == Chart() else m for m in messages]


def _closing_reasons(
    messages: Sequence[Message], tasks: Sequence[Work], seen: set[str], as_of: datetime
) -> list[ExclusionReason | None]:
    """Say for each message why it no longer waits, or None if it does."""
    replied = _latest((m.sent for m in messages if m.sender is Sender.STAFF), as_of)
    completed = _latest((task.completed for task in tasks), as_of)
    reasons: list[ExclusionReason | None] = []
    kept_by_task: list[int] = []
    for index, message in enumerate(messages):
        written = max(message.sent, message.edited or _NEVER) if message.sent else None
        if message.sender is not Sender.PATIENT:
            reasons.append(ExclusionReason.NOT_FROM_PATIENT)
        elif message.handled or (seen and fingerprint(message) in seen):
            reasons.append(ExclusionReason.HANDLED)
            kept_by_task = []
        else:
            answered, done = bool(written and written < replied), bool(written and written < completed)
            reasons.append(ExclusionReason.ANSWERED if answered else ExclusionReason.HANDLED if done else None)
            if index and messages[index - 1].sender is Sender.STAFF:
                kept_by_task = []
            kept_by_task.append(index)
    if all(reasons) and any(_is_open(task, as_of) for task in tasks):
        for index in kept_by_task:  # the patient's last turn stands for the unfinished work
            reasons[index] = None
    return reasons


def _latest(times: Iterable[datetime | None], as_of: datetime) -> datetime:
    return max((time for time in times if time and time <= as_of), default=_NEVER)


def _is_open(task: Work, as_of: datetime) -> bool:
    return task.completed is None or task.completed > as_of


def _time_warnings(threads: Sequence[Thread], as_of: datetime) -> list[InputWarning]:
    times = [message.sent for thread in threads for message in thread.open]
    warnings = []
    if missing := times.count(None):
        detail = f"{missing} message(s) have no usable time and take the oldest time in the inbox."
        warnings.append(InputWarning("MISSING_TIME", "", detail))
    if future := sum(time > as_of for time in times if time):
        detail = f"{future} message(s) are dated after the time of the sort and count as just arrived."
        warnings.append(InputWarning("FUTURE_TIME", "", detail))
    return warnings
