"""Plain messages (rows of a file, or of the API) to records. A flawed row is flagged, never lost."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from typing import Any

from inbox_triage.inbox.chart_text import parse_age, parse_chart, parse_sex, split_chart_and_message
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.ids import with_ids
from inbox_triage.inbox.markup import has_image, plain_text
from inbox_triage.inbox.records import Chart, InputWarning, Intake, Message, ReviewReason, Sender
from inbox_triage.inbox.tables import UNPARSED, Row, read_rows
from inbox_triage.inbox.times import in_utc, is_day_first, parse_time
from inbox_triage.inbox.wording import is_automatic_reply

_OTHER_NAMES = {
    "text": "message_text message_body body message content",
    "id": "message_id msg_id",
    "sent_time": "senttime sent sent_at sent_date date_sent time_sent timestamp datetime created_at date time",
    "patient": "patient_id mrn",
    "age": "age_years patient_age",
    "sex": "gender",
    "chart": "chart_facts ehr",
    "thread": "thread_id conversation_id conversation",
    "sender": "sender_type",
    "subject": "subject_line topic",
}
MAX_LINES = 200_000
REQUIRED = ("text",)
ALIASES = {alias: name for name, aliases in _OTHER_NAMES.items() for alias in aliases.split()}

_SENDERS = {
    **dict.fromkeys(("", "patient", "proxy", "parent", "caregiver"), Sender.PATIENT),
    **dict.fromkeys(("staff", "nurse", "doctor", "clinician", "provider"), Sender.STAFF),
    **dict.fromkeys(("system", "bot"), Sender.SYSTEM),
}
_HANDLED = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "x", "handled"), True),
    **dict.fromkeys(("", "false", "f", "no", "n", "0"), False),
}
_BLANKS = frozenset({"na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n", "unknown"})


def read_plain_file(data: bytes, *, zone: tzinfo, source: str = "") -> Intake:
    """Read CSV, JSON Lines or a JSON array of plain messages."""
    return read_plain(read_rows(data, REQUIRED, ALIASES, MAX_LINES), zone=zone, source=source)


def read_plain(rows: Iterable[Row], *, zone: tzinfo, source: str = "") -> Intake:
    """Make one message of every row. A value that cannot be read takes the safe default, with a warning."""
    rows = list(rows)
    day_first = is_day_first(_text(row.values.get("sent_time")) for row in rows)
    readers = [_RowReader(row, zone, day_first) for row in rows]
    messages = with_ids([reader.message(source) for reader in readers])
    return Intake(messages, warnings=[warning for reader in readers for warning in reader.warnings])


class _RowReader:
    def __init__(self, row: Row, zone: tzinfo, day_first: bool | None) -> None:
        self._row = row
        self._zone = zone
        self._day_first = day_first
        self.warnings: list[InputWarning] = []

    def message(self, source: str) -> Message:
        values = self._row.values
        if self._row.error:
            self._warn("BAD_ROW", self._row.error)
        if UNPARSED in values and self._row.error:
            # The cells may have slid under the wrong headings, so none of them may close, hide or identify anything.
            text = _text(values[UNPARSED])
            return Message(self._cell("id"), text, source=source, unreadable=(ReviewReason.UNDECODABLE,))
        inline_chart, written = split_chart_and_message(_text(values.get("text")))
        text = "\n".join(filter(None, (plain_text(self._cell("subject")), plain_text(written))))
        if not text:
            self._warn("NO_TEXT", "The row has no text; it is listed for review.")
        sender = self._choice("sender", _SENDERS, "patient, staff or system")
        sent, latest = self._sent()
        return Message(
            id=self._cell("id"),
            text=text,
            sent=sent,
            edited=latest,
            patient=self._cell("patient"),
            patient_name=self._cell("patient_name"),
            chart=self._chart(inline_chart),
            sender=Sender.SYSTEM if sender is Sender.STAFF and is_automatic_reply(text) else sender,
            thread=self._cell("thread"),
            source=source,
            pool=self._cell("pool"),
            handled=self._choice("handled", _HANDLED, "true or false"),
            unreadable=(ReviewReason.ATTACHMENT,) if has_image(written) else () if text else (ReviewReason.NO_TEXT,),
        )

    def _cell(self, name: str) -> str:
        text = _text(self._row.values.get(name))
        return "" if text.lower() in _BLANKS else text

    def _choice(self, name: str, choices: dict[str, Any], wanted: str) -> Any:
        word = unicodedata.normalize("NFKC", self._cell(name)).lower().rstrip(".")
        if word not in choices:
            self._warn("INVALID_VALUE", f"{name} must be {wanted}; the message stays in the inbox.")
        return choices.get(word, choices[""])

    def _sent(self) -> tuple[datetime | None, datetime | None]:
        """The time, and for a bare date the end of that day: a reply on the same day may have come first."""
        value, text = self._row.values.get("sent_time"), self._cell("sent_time")
        if isinstance(value, datetime):
            return in_utc(value, self._zone), None
        if not text:
            return None, None
        if "time" in self._row.values and ":" not in text:  # date and time in columns of their own
            text = f"{text} {self._cell('time')}"
        try:
            sent = parse_time(text, self._zone, day_first=self._day_first)
        except InvalidInputError as error:
            self._warn(error.reason, str(error))
            return None, None
        local = sent.astimezone(self._zone)
        return sent, sent + timedelta(days=1) if ":" not in text and local.hour == local.minute == 0 else None

    def _chart(self, inline: Chart | None) -> Chart:
        given = self._row.values.get("chart")
        listed = [_text(fact) for fact in given] if isinstance(given, list | tuple) else self._cell("chart")
        chart = parse_chart(listed) if listed else inline or Chart()
        age = parse_age(self._cell("age"))
        if age is None and self._cell("age"):
            self._warn("INVALID_VALUE", "age must be a number of years, or like '6 weeks'; it was left out.")
        return replace(
            chart, age_years=chart.age_years if age is None else age, sex=parse_sex(self._cell("sex")) or chart.sex
        )

    def _warn(self, code: str, detail: str) -> None:
        self.warnings.append(InputWarning(code, f"line {self._row.line}", detail))


def _text(value: object) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:f}".rstrip("0")
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return "" if value is None else str(value).strip()
