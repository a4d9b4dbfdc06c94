"""A Communication's words, from every form of payload. What cannot be read is named, never skipped."""

import base64
import re
from dataclasses import dataclass, field

from inbox_triage.fhir.entries import Entry
from inbox_triage.fhir.fields import Json, concept_name, objects, string, strings, values
from inbox_triage.fhir.references import Index
from inbox_triage.inbox.markup import has_image, plain_text
from inbox_triage.inbox.records import ReviewReason

_TEXT_TYPES = ("", "text/plain", "text/html", "text/markdown", "application/xhtml+xml")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_DATA_URL = re.compile(r"data:([^,]*);base64,(.*)", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\ud800-\udfff]")


@dataclass(slots=True)
class Body:
    parts: list[str] = field(default_factory=list)
    unreadable: set[ReviewReason] = field(default_factory=set)

    def add(self, text: str) -> None:
        if has_image(text):
            self.unreadable.add(ReviewReason.ATTACHMENT)
        if (words := plain_text(text)) and words not in self.parts[-2:]:  # the same words may come as text and HTML
            self.parts.append(words)


def read_body(message: Entry, index: Index) -> Body:
    """Without a payload, the words may be in a note."""
    body = Body()
    for payload in values(message.resource, "payload"):
        if isinstance(payload, str):
            body.add(payload)
        elif isinstance(payload, dict):
            _read_payload(payload, message, index, body)
        else:
            body.unreadable.add(ReviewReason.UNDECODABLE)
    if not body.parts:
        for note in strings(message.resource, "note.text"):
            body.add(note)
    return body


def is_text(content_type: str) -> bool:
    return content_type.partition(";")[0].strip().lower() in _TEXT_TYPES


def _read_payload(payload: Json, message: Entry, index: Index, body: Body) -> None:
    texts = [*strings(payload, "contentString"), concept_name(payload, "contentCodeableConcept")]
    attachments, references = objects(payload, "contentAttachment"), objects(payload, "contentReference")
    for text in texts:
        body.add(text)
    for attachment in attachments:
        _read_attachment(attachment, message, index, body)
    for reference in references:
        _read_reference(reference, message, index, body)
    if not (any(texts) or attachments or references or isinstance(payload.get("contentString"), str)):
        body.unreadable.add(ReviewReason.UNDECODABLE)


def _read_reference(reference: Json, message: Entry, index: Index, body: Body) -> None:
    target = index.resolve(message, reference)
    entry = target.entry if target else None
    if entry and entry.type == "Binary":
        _read_data(entry.resource, body)
    elif entry and (attachments := objects(entry.resource, "content.attachment") or objects(entry.resource, "content")):
        for attachment in attachments:
            _read_attachment(attachment, entry, index, body)
    else:
        body.add(string(reference, "display"))
        body.unreadable.add(ReviewReason.ATTACHMENT if entry else ReviewReason.MISSING_CONTENT)


def _read_attachment(attachment: Json, owner: Entry, index: Index, body: Body) -> None:
    url = string(attachment, "url")
    target = index.resolve(owner, {"reference": url})
    if string(attachment, "data"):
        _read_data(attachment, body)
    elif inline := _DATA_URL.fullmatch(url):
        _read_data({"contentType": inline[1], "data": inline[2]}, body)
    elif target and target.entry and target.type == "Binary":
        _read_data(attachment | target.entry.resource, body)
    else:
        _read_data(attachment, body)


def _read_data(holder: Json, body: Body) -> None:
    content_type, data = string(holder, "contentType"), string(holder, "data", "content")
    if not is_text(content_type):
        body.add(string(holder, "title"))
        body.unreadable.add(ReviewReason.ATTACHMENT)
        return
    if not data:
        body.unreadable.add(ReviewReason.MISSING_CONTENT)
        return
    charset = _CHARSET.search(content_type)
    digits = "".join(data.split()).rstrip("=")
    try:
        raw = base64.b64decode(digits + "=" * (-len(digits) % 4), b"-_", validate=True)
        text = raw.decode(charset[1] if charset else "utf-8", errors="replace").removeprefix("\ufeff")
    except (ValueError, LookupError):
        body.unreadable.add(ReviewReason.UNDECODABLE)
        return
    if "\ufffd" in text or _CONTROL.search(text):
        body.unreadable.add(ReviewReason.UNDECODABLE)
    body.add(_CONTROL.sub("", text))
