"""Between TriageService's messages and the records."""

from collections.abc import Mapping
from datetime import UTC, datetime, tzinfo

from google.protobuf.timestamp_pb2 import Timestamp

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.marks import fingerprint
from inbox_triage.inbox.records import ExclusionReason, Intake, ReviewReason
from inbox_triage.inbox.tables import Row
from inbox_triage.server.json_form import from_json
from inbox_triage.triage.intake import ReadOptions, read_intake, time_zone
from inbox_triage.triage.items import Item, SortedInbox
from inbox_triage_client.v1 import triage_pb2 as pb

_EXCLUSIONS = {reason: pb.ExclusionReason.Value(f"EXCLUSION_REASON_{reason.name}") for reason in ExclusionReason}
_REVIEWS = {reason: pb.ReviewReason.Value(f"REVIEW_REASON_{reason.name}") for reason in ReviewReason}
_YEARS = range(1900, 3000)


def request_of_file(document: str, query: Mapping[str, str]) -> pb.SortInboxRequest:
    """A file posted as it is, with the request's other fields in the query."""
    fields = {name: {"true": True, "false": False}.get(value, value) for name, value in query.items()}
    return from_json({**fields, "documents": [document]}, pb.SortInboxRequest)


def read_request(request: pb.SortInboxRequest, default_zone: tzinfo) -> tuple[Intake, datetime]:
    as_of = _time(request.as_of) if request.HasField("as_of") else datetime.now(UTC).replace(microsecond=0)
    if as_of is None:
        raise InvalidInputError("INVALID_TIME", "as_of is not a plausible time.")
    zone = time_zone(request.time_zone) if request.time_zone else default_zone
    options = ReadOptions(request.profile or "generic", zone, request.source, request.strict)
    rows = [_row(number, message) for number, message in enumerate(request.messages, 1)]
    return read_intake([document.encode() for document in request.documents], as_of, options, rows), as_of


def response_of(inbox: SortedInbox, *, full: bool) -> pb.SortInboxResponse:
    return pb.SortInboxResponse(
        items=[_item(item, full) for item in inbox.items],
        excluded=[pb.ExcludedMessage(id=e.id, reason=_EXCLUSIONS[e.reason]) for e in inbox.excluded],
        warnings=[pb.InputWarning(code=w.code, path=w.path, detail=w.detail) for w in inbox.warnings],
        model_version=inbox.model_version,
        degraded=inbox.degraded,
        degraded_reasons=sorted(inbox.effort.faults),
        as_of=timestamp(inbox.as_of),
    )


def timestamp(time: datetime) -> Timestamp:
    stamp = Timestamp()
    stamp.FromDatetime(time)
    return stamp


def _time(stamp: Timestamp) -> datetime | None:
    try:
        time = stamp.ToDatetime(UTC)
    except (ValueError, OverflowError):
        return None
    return time if time.year in _YEARS else None


def _row(number: int, message: pb.PlainMessage) -> Row:
    values = {field.name: value for field, value in message.ListFields()}
    sent = _time(message.sent_time) if message.HasField("sent_time") else None
    return Row(number, {**values, "chart": list(message.chart), "sent_time": sent})


def _item(item: Item, full: bool) -> pb.InboxItem:
    assessment, thread = item.assessment, item.thread
    return pb.InboxItem(
        id=thread.id,
        message_ids=[message.id for message in thread.open],
        patient=thread.latest.patient,
        level=assessment.level,
        score=assessment.score,
        win_rate=round(item.win_rate, 6),
        priority=item.priority,
        waiting_since=timestamp(thread.waiting_since),
        due_time=timestamp(item.due_time),
        overdue=item.overdue,
        needs_review=assessment.needs_review,
        red_flags=[
            pb.RedFlag(rule=flag.rule, label=flag.label, level=flag.level, quote=flag.quote, because=flag.because)
            for flag in assessment.reading.red_flags
        ],
        text=assessment.reading.whole.text if full else "",
        chart_facts=assessment.reading.whole.chart_lines if full else (),
        review_reasons=[_REVIEWS[reason] for reason in assessment.review_reasons],
        patient_name=thread.latest.patient_name,
        pool=thread.latest.pool,
        deceased=thread.latest.chart.deceased,
        source=thread.latest.source,
        fingerprints=[fingerprint(message) for message in thread.open],
        claimed_by=assessment.claim.author if assessment.claim else "",
        overridden_by=assessment.override.author if assessment.override else "",
    )
