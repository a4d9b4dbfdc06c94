"""Reads an inbox from files or a request, whichever form each part has."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from inbox_triage.fhir.reader import is_fhir, read_fhir
from inbox_triage.inbox.documents import check_size
from inbox_triage.inbox.errors import InvalidInputError, TooLargeError
from inbox_triage.inbox.plain import MAX_LINES, read_plain, read_plain_file
from inbox_triage.inbox.records import Intake
from inbox_triage.inbox.tables import Row


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """`zone` is for times that name none; `source` keeps one EHR's ids and marks apart from another's."""

    profile: str = "generic"
    zone: tzinfo = UTC
    source: str = ""
    strict: bool = False


def read_intake(documents: Sequence[bytes], as_of: datetime, options: ReadOptions, rows: Sequence[Row] = ()) -> Intake:
    """FHIR documents are read together, so that a message in one finds its chart in another."""
    check_size(sum(map(len, documents)))
    intake, fhir = read_plain(rows, zone=options.zone, source=options.source), []
    for document in documents:
        if is_fhir(document):
            fhir.append(document)
        else:
            intake.extend(read_plain_file(document, zone=options.zone, source=options.source))
        if len(intake.messages) > MAX_LINES:
            raise TooLargeError("TOO_MANY_MESSAGES", f"The plain files hold at most {MAX_LINES:,} messages in all.")
    if fhir:
        profile, zone, source, strict = options.profile, options.zone, options.source, options.strict
        intake.extend(read_fhir(fhir, as_of=as_of, profile=profile, zone=zone, source=source, strict=strict))
    return intake


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidInputError("UNKNOWN_ZONE", "The time zone must be an IANA name, like America/Chicago.") from None
