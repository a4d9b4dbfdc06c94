"""Strict validation with fhir.resources, which is slow to import and whose own errors quote patient text."""

import re
from importlib import import_module

from inbox_triage.fhir.fields import Json, string

_PACKAGES = ("fhir.resources.R4B", "fhir.resources")  # R4B stands in for R4, which the library lacks
_FIELD_NAME = re.compile(r"[a-z][A-Za-z0-9]{0,40}")


def faults(resource: Json) -> list[str]:
    """Name the fields that break the specification. Empty if the resource is valid R4, R4B or R5."""
    found = []
    for package in _PACKAGES:
        found.append(_faults_under(package, resource))
        if not found[-1]:
            break
    return min(found, key=len)


def _faults_under(package: str, resource: Json) -> list[str]:
    from pydantic import ValidationError

    kind = string(resource, "resourceType")
    try:
        model = getattr(import_module(f"{package}.{kind.lower()}"), kind) if kind.isalpha() else None
    except (ImportError, AttributeError):
        model = None
    if model is None:
        return ["resourceType (unknown)"]
    try:
        model.model_validate(resource)
    except ValidationError as error:
        return [f"{_field(problem['loc'], problem['type'])} ({problem['type']})" for problem in error.errors()]
    except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError):  # the library's own, on odd input
        return ["resource (unreadable)"]
    return []


def _field(location: tuple[int | str, ...], problem: str) -> str:
    """The name of an unknown field is the sender's text, so only its parent is named."""
    steps = location[:-1] if problem == "extra_forbidden" else location
    return ".".join(str(step) for step in steps if isinstance(step, int) or _FIELD_NAME.fullmatch(step)) or "resource"
