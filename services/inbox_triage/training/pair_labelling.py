"""Turns a site's messages and its clinicians' replies into model-labelled levels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, pairwise
from typing import Any

from inbox_triage.fhir.reader import is_fhir
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.markup import plain_text
from inbox_triage.inbox.plain import ALIASES, REQUIRED, read_plain
from inbox_triage.inbox.records import Intake, Message, Sender
from inbox_triage.inbox.tables import read_rows
from inbox_triage.inbox.threads import open_threads
from inbox_triage.triage.intake import ReadOptions, read_intake
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.pair.judge import Judge
from inbox_triage.urgency.pair.prompts import label_prompts
from inbox_triage.urgency.runtime import Job

_REPLY_NAMES = ("clinician_reply", "staff_reply", "reply_text", "response", "clinician_response", "answer")
_ALIASES = ALIASES | dict.fromkeys(_REPLY_NAMES, "reply")


@dataclass(frozen=True, slots=True)
class Exchange:
    id: str
    case: Case
    reply: str


@dataclass(frozen=True, slots=True)
class Labels:
    """`rows` are as `train` reads them. The counts are of the exchanges that were left out."""

    rows: list[dict[str, Any]]
    disagreed: int
    unanswered: int
    too_long: int


def read_exchanges(documents: Sequence[bytes], now: datetime, options: ReadOptions) -> list[Exchange]:
    """From plain files with a `reply` column, and from the threads, FHIR or plain, in which staff answered."""
    exchanges, threaded = [], []
    for document in documents:
        rows = [] if is_fhir(document) else list(read_rows(document, REQUIRED, _ALIASES))
        if not any("reply" in row.values for row in rows):
            threaded.append(document)
            continue
        for row, message in zip(rows, read_plain(rows, zone=options.zone).messages, strict=True):
            if row.error:
                raise InvalidInputError("BAD_ROW", f"line {row.line}: {row.error}")
            exchanges += _exchange([message], plain_text(str(row.values.get("reply") or "")))
    exchanges += _in_threads(read_intake(threaded, now, options).messages, now)
    if not exchanges:
        advice = "Give a `reply` column, or `thread` and `sender` (patient or staff)."
        raise InvalidInputError("NO_REPLIES", f"No message has a clinician's reply. {advice}")
    return exchanges


async def label(exchanges: Sequence[Exchange], judge: Judge, job: Job, max_bytes: int) -> Labels:
    """Keeps a level only where two passes, asked in different ways, give the same one."""
    asked = [(each, label_prompts(each.case, each.reply)) for each in exchanges if not each.case.too_long]
    asked = [(each, prompts) for each, prompts in asked if len(prompts[0].question.encode()) <= 2 * max_bytes]
    levels = await judge.levels([prompt for _, prompts in asked for prompt in prompts], job)
    passes = list(zip(levels[::2], levels[1::2], strict=True))
    rows = [
        _row(each, int(first), judge.model.version)
        for (each, _), (first, second) in zip(asked, passes, strict=True)
        if first and first == second
    ]
    unanswered = sum(None in both for both in passes)
    return Labels(rows, len(asked) - len(rows) - unanswered, unanswered, len(exchanges) - len(asked))


def _in_threads(messages: Sequence[Message], now: datetime) -> Iterator[Exchange]:
    """Each run of patient messages, with the run of staff messages that follows it."""
    staff = {message.id for message in messages if message.sender is Sender.STAFF}
    position = {message.id: index for index, message in enumerate(messages)}
    # With no reply and no mark to close them, all conversations come back whole.
    unclosed = [replace(m, handled=False, sender=Sender.SYSTEM if m.id in staff else m.sender) for m in messages]
    for thread in open_threads(Intake(unclosed), now).threads:
        turns = [message for message in thread.messages if message.sender is Sender.PATIENT or message.id in staff]
        if not all(message.sent for message in turns):
            turns.sort(key=lambda message: position.get(message.id, 0))
        for asked, replies in pairwise(list(run) for _, run in groupby(turns, lambda message: message.sender)):
            if asked[0].sender is Sender.PATIENT:
                yield from _exchange(asked, "\n".join(reply.text for reply in replies))


def _exchange(asked: Sequence[Message], reply: str) -> list[Exchange]:
    """None if the clinician saw something, such as a photo, that a model trained on the text would not."""
    if not reply.strip() or any(message.unreadable for message in asked):
        return []
    return [Exchange(asked[0].id, Case("\n".join(message.text for message in asked), asked[-1].chart), reply)]


def _row(exchange: Exchange, level: int, model: str) -> dict[str, Any]:
    """The reply stays out: it would give the answer away in training."""
    chart = exchange.case.chart
    patient = {"age": chart.age_years, "sex": chart.sex, "chart": [fact.text for fact in chart.facts]}
    origin = {"labels": "model-labelled", "label_model": model}
    return {"id": exchange.id, "text": exchange.case.text, **patient, "level": level, **origin}
