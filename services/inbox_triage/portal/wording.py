"""Records in a nurse's words. The templates use these as filters."""

import hashlib
import re
from datetime import datetime, tzinfo
from urllib.parse import quote

from inbox_triage.inbox.display import one_line
from inbox_triage.inbox.marks import fingerprint
from inbox_triage.inbox.records import Chart, ReviewReason, Thread
from inbox_triage.triage.items import Item
from inbox_triage.urgency.case import MAX_TEXT_CHARS, describe_age

REVIEW_REASONS = {
    ReviewReason.NO_TEXT: "no words to read",
    ReviewReason.ATTACHMENT: "has a photo or file",
    ReviewReason.MISSING_CONTENT: "part of it is missing",
    ReviewReason.UNDECODABLE: "part of it is damaged",
    ReviewReason.TOO_LONG: "too long to read whole",
    ReviewReason.UNSUPPORTED_LANGUAGE: "in another language",
    ReviewReason.NO_MODEL: "the model is down",
}
_EXCERPT_CHARS, _SHORTEST_CONTEXT = 140, 20
_FAULTS = {
    "STORE": "The database is down, so claims, overrides and handled marks are not shown and cannot be saved.",
    "TRITON": "The model server is down, so the built-in copy of the model is sorting.",
    "PAIR": "The second model is down, so the first is sorting alone.",
    "NO": "The model is down. Only red flags and arrival order are sorting: read every message.",
}


def fault(reason: str) -> str:
    return _FAULTS.get(reason.partition("_")[0], f"A part of the service failed ({reason}).")


def patient(thread: Thread) -> str:
    return one_line(thread.latest.patient_name or thread.latest.patient or "Unnamed patient", 80)


def age_and_sex(chart: Chart) -> str:
    years = chart.age_years
    age = f"{int(years)} y" if years and years >= 2 else describe_age(years).removesuffix(" old")
    return ", ".join(filter(None, (age, chart.sex)))


def excerpt(item: Item, deciding_sentence: str | None) -> tuple[str, str, str]:
    """The deciding sentence, between what comes before and after it: alone, that of a routine message says little."""
    text = one_line(" ".join(message.text[:MAX_TEXT_CHARS] for message in item.thread.open))
    if not (sentence := one_line(deciding_sentence or "")):
        return "", one_line(text, _EXCERPT_CHARS) or "(no text)", ""
    before, found, after = text.partition(sentence)
    room = _EXCERPT_CHARS - len(sentence)
    if item.assessment.level.is_emergency or not found or room < _SHORTEST_CONTEXT:
        return "", one_line(sentence, 2 * _EXCERPT_CHARS), ""
    before = one_line(before, room)
    return before, sentence, one_line(after, room - len(before)) if room - len(before) >= _SHORTEST_CONTEXT else ""


def moment(time: datetime, zone: tzinfo) -> str:
    local = time.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b}, {local:%H:%M}"


def content(thread: Thread) -> str:
    """Changes when a waiting message is added or edited."""
    return hashlib.sha256("".join(map(fingerprint, thread.open)).encode()).hexdigest()[:12]


def ehr_link(thread: Thread, template: str) -> str:
    """A FHIR reference gives only its id."""
    patient_id = re.sub(r"^(.*/)?Patient/", "", thread.latest.patient)
    names = {"patient": patient_id, "thread": thread.id, "message": thread.latest.id}
    return template.format(**{name: quote(value, safe="") for name, value in names.items()})
