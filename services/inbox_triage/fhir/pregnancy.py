"""Whether the patient is pregnant, or has been in the last year. The latest evidence decides."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import IntEnum
from typing import NamedTuple

from inbox_triage.fhir.entries import Entry
from inbox_triage.fhir.fields import codes, concept_name, number, string
from inbox_triage.fhir.history import is_over, names_pregnancy
from inbox_triage.fhir.record import ONSET, PERFORMED, Finding, Record, Weight, rules, words

_TERM = timedelta(weeks=40)
_MOST_WEEKS = 44


class _State(IntEnum):
    PREGNANT = 1
    NOT_PREGNANT = 2
    LOST = 3
    DELIVERED = 4


class _Sign(NamedTuple):
    """`began` is the first day of the pregnancy's week count, when the sign gives one."""

    state: _State
    time: datetime | None
    entry: Entry
    began: datetime | None = None


def pregnancy(record: Record) -> Finding | None:
    signs = [*_observed(record), *_diagnosed(record)]
    dated = sorted((s for s in signs if s.time), key=lambda s: (s.time, s.state, s.entry.key))
    last_end = max((i for i, sign in enumerate(dated) if sign.state is not _State.PREGNANT), default=-1)
    current = [sign for sign in dated[last_end + 1 :] if not record.is_older(sign.time, "pregnancy")]
    if not dated:
        current = sorted((sign for sign in signs if sign.state is _State.PREGNANT), key=lambda sign: sign.entry.key)
    if current:
        began = next((sign.began for sign in reversed(current) if sign.began), None)
        weeks = record.days_since(began) // 7 if began else 0
        if weeks <= _MOST_WEEKS:
            text = f"pregnant, {weeks} weeks" if weeks > 0 else "pregnant"
            return Finding(Weight.PREGNANCY, text, current[-1].time, current[-1].entry)
    for sign in reversed(dated):
        if sign.time and sign.state is _State.DELIVERED and not record.is_older(sign.time, "postpartum"):
            return Finding(Weight.PREGNANCY, f"delivered {record.ago(sign.time)}", sign.time, sign.entry)
        if sign.time and sign.state is _State.LOST and not record.is_older(sign.time, "pregnancy_loss"):
            return Finding(Weight.PREGNANCY, f"pregnancy ended {record.ago(sign.time)}", sign.time, sign.entry)
    return None


def _observed(record: Record) -> Iterator[_Sign]:
    rule = rules()["pregnancy"]
    for entry, time in record.observations:
        code, value = codes(entry.resource, "code"), record.time(entry, "valueDateTime")
        if rule["status_code"] in code:
            answers = codes(entry.resource, "valueCodeableConcept", "valueString")
            if answers.intersection(rule["not_pregnant_answers"]):
                yield _Sign(_State.NOT_PREGNANT, time, entry)
            elif answers.intersection(rule["pregnant_answers"]) or entry.resource.get("valueBoolean") is True:
                yield _Sign(_State.PREGNANT, time, entry)
        elif code.intersection(rule["weeks_codes"]) and time and _may_be_pregnant(record):
            length = number(entry.resource, "valueQuantity.value") or 0
            days = (
                length if string(entry.resource, "valueQuantity.code", "valueQuantity.unit")[:1] == "d" else 7 * length
            )
            if 0 < days <= 7 * _MOST_WEEKS:
                yield _Sign(_State.PREGNANT, time, entry, time - timedelta(days=days))
        elif code.intersection(rule["due_date_codes"]) and value:
            yield _Sign(_State.PREGNANT, time, entry, value - _TERM)
        elif code.intersection(rule["delivery_date_codes"]) and value and value <= record.as_of:
            yield _Sign(_State.DELIVERED, value, entry)


def _diagnosed(record: Record) -> Iterator[_Sign]:
    for entry, time in (*record.dated("Condition", *ONSET), *record.dated("Procedure", *PERFORMED)):
        name = concept_name(entry.resource, "code")[:200]
        if words("pregnancy", "not_words").search(name) or not _may_be_pregnant(record):
            continue
        if words("pregnancy", "delivery_words").search(name):
            yield _Sign(_State.DELIVERED, time, entry)
        elif words("pregnancy", "loss_words").search(name):
            yield _Sign(_State.LOST, time, entry)
        elif entry.type == "Condition" and names_pregnancy(name) and not is_over(record, entry):
            yield _Sign(_State.PREGNANT, time, entry)


def _may_be_pregnant(record: Record) -> bool:
    """A baby's chart records a gestational age and a delivery too: its own."""
    return record.age_years is None or record.age_years >= 9
