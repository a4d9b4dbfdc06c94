"""Lenient access to FHIR JSON: a field of the wrong type reads as absent, and never raises."""

import math
import re
from datetime import datetime, timedelta, tzinfo
from typing import Any

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.times import parse_time

Json = dict[str, Any]

_PARTIAL_DATE = re.compile(r"(\d{4})(-\d\d)?(-\d\d)?")


def values(node: Any, path: str) -> list[Any]:
    """Every value at a dotted path, through any lists on the way."""
    if isinstance(node, dict) and path.partition(".")[0] not in node:
        return []  # by far the commonest case
    found = node if isinstance(node, list) else [node]
    for name in path.split("."):
        parents, found = found, []
        for parent in parents:
            value = parent.get(name) if isinstance(parent, dict) else None
            if isinstance(value, list):
                found += value
            elif value is not None:
                found.append(value)
    return found


def objects(node: Any, *paths: str) -> list[Json]:
    return [value for path in paths for value in values(node, path) if isinstance(value, dict)]


def strings(node: Any, *paths: str) -> list[str]:
    return [value.strip() for path in paths for value in values(node, path) if isinstance(value, str) and value.strip()]


def string(node: Any, *paths: str) -> str:
    """The first text at any of the paths."""
    for path in paths:
        if isinstance(node, dict) and isinstance(value := node.get(path), str) and (text := value.strip()):
            return text
        for value in values(node, path):
            if isinstance(value, str) and value.strip():
                return value.strip()
    return ""


def number(node: Any, path: str) -> float | None:
    found = (value for value in values(node, path) if type(value) in (int, float) and abs(value) < 1e12)
    return next((float(value) for value in found if math.isfinite(value)), None)


def codes(node: Any, *paths: str) -> set[str]:
    """The codes at the paths, in lower case, from a code, a Coding or a CodeableConcept (else its text)."""
    found: list[str] = []
    for path in paths:
        for value in values(node, path):
            found += (
                [value] if isinstance(value, str) else strings(value, "coding.code", "code") or strings(value, "text")
            )
    return {code.strip().lower() for code in found}


def concept_name(node: Any, *paths: str) -> str:
    """What the first CodeableConcept at the paths is called."""
    return string(node, *(path + part for path in paths for part in (".text", ".coding.display", "")))


def time_span(text: str, zone: tzinfo) -> tuple[datetime, datetime] | None:
    """The first and last moment that a FHIR date or time may mean: "2019" is a whole year."""
    partial = _PARTIAL_DATE.fullmatch(text)
    try:
        if not partial:
            return (moment := parse_time(text, zone), moment) if text else None
        start = parse_time(f"{partial[1]}{partial[2] or '-01'}{partial[3] or '-01'}", zone)
    except InvalidInputError:
        return None
    return start, start + timedelta(days=1 if partial[3] else 31 if partial[2] else 365)


def time_at(node: Any, zone: tzinfo, *paths: str) -> datetime | None:
    """The start of the first usable time at the paths."""
    return next((span[0] for path in paths if (span := time_span(string(node, path), zone))), None)
