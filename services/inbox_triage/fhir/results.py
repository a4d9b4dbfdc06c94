"""Recent abnormal vital signs and labs. A later normal result replaces an abnormal one."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from inbox_triage.fhir.entries import Entry
from inbox_triage.fhir.fields import Json, codes, concept_name, number, objects, string
from inbox_triage.fhir.record import Finding, Record, Weight, rules
from inbox_triage.inbox.wording import is_social, short_name

_FLAGS = {"hh": "critically high", "ll": "critically low", "aa": "critical", "h": "high", "l": "low", "a": "abnormal"}
_FLAGS |= {"hu": "high", "lu": "low", "high": "high", "low": "low", "abnormal": "abnormal"}
_UNIT_NAMES = {"Cel": "C", "degF": "F", "1": "", "INR": ""}


class _Result(NamedTuple):
    time: datetime
    value: str
    unit: str
    flag: str
    known: bool
    entry: Entry


def abnormal_results(record: Record) -> list[Finding]:
    latest: dict[str, _Result] = {}
    for name, result in sorted(_results(record), key=lambda pair: (pair[1].time, pair[1].flag, pair[1].value)):
        latest[name] = result
    top, bottom = latest.get("systolic"), latest.get("diastolic")
    if top and bottom and top.time == bottom.time:
        del latest["systolic"], latest["diastolic"]
        flag = top.flag or bottom.flag
        latest["blood pressure"] = top._replace(value=f"{top.value}/{bottom.value}", unit="", flag=flag)
    abnormal = sorted(
        ((name, result) for name, result in latest.items() if result.flag),
        key=lambda pair: ("critical" not in pair[1].flag, not pair[1].known, -pair[1].time.timestamp(), pair[0]),
    )
    return [
        Finding(
            Weight.ABNORMAL_RESULT if result.known or "critical" in result.flag else Weight.PROBLEM,
            " ".join(filter(None, (name, result.value, result.unit, f"({result.flag})", record.ago(result.time)))),
            result.time,
            result.entry,
        )
        for name, result in abnormal[: rules()["most_measurements"]]
    ]


def _results(record: Record) -> Iterator[tuple[str, _Result]]:
    for entry, time in record.observations:
        category = codes(entry.resource, "category")
        if not time or record.is_older(time, "lab") or category & {"social-history", "survey", "sdoh"}:
            continue
        for part in (entry.resource, *objects(entry.resource, "component")):
            rule = next((_measurements()[c] for c in sorted(codes(part, "code")) if c in _measurements()), {})
            name = rule.get("name") or short_name(concept_name(part, "code").partition("[")[0])
            value = number(part, "valueQuantity.value")
            shown = short_name(concept_name(part, "valueCodeableConcept")) if value is None else f"{round(value, 2):g}"
            stale = (rule.get("vital") or "vital-signs" in category) and record.is_older(time, "vital_sign")
            if name and shown and not stale and (rule or not is_social(name)):
                unit = re.sub(r"[\[\]{}°]", "", string(part, "valueQuantity.unit", "valueQuantity.code"))[:20]
                flag = _flag(part, value, _limits(part, rule, record.age_years))
                shown = string(part, "valueQuantity.comparator")[:2] + shown
                yield name, _Result(time, shown, _UNIT_NAMES.get(unit, unit), flag, bool(rule), entry)


def _flag(part: Json, value: float | None, limits: tuple[float | None, float | None]) -> str:
    flags = codes(part, "interpretation")
    if flagged := next((words for code, words in _FLAGS.items() if code in flags), ""):
        return flagged
    low, high = limits
    if value is None or flags & {"n", "normal"}:
        return ""
    return "low" if low is not None and value < low else "high" if high is not None and value > high else ""


def _limits(part: Json, rule: dict[str, Any], age_years: float | None) -> tuple[float | None, float | None]:
    own = number(part, "referenceRange.low.value"), number(part, "referenceRange.high.value")
    if own != (None, None) or not rule or (rule.get("adults_only") and age_years is not None and age_years < 13):
        return own
    for path in ("valueQuantity.code", "valueQuantity.unit"):
        if limits := rule["limits"].get(re.sub(r"[\[\]{}° ]", "", string(part, path).lower())):
            return limits[0], limits[1]
    return own


@cache
def _measurements() -> dict[str, dict[str, Any]]:
    return {code: rule for rule in rules()["measurements"] for code in rule["codes"]}
