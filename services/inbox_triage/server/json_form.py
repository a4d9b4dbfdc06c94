"""Protobuf's JSON form, as the HTTP API and the command line write and read it."""

import re
from itertools import takewhile
from typing import Any, TypeVar

import msgspec
from google.protobuf import json_format
from google.protobuf.message import Message

from inbox_triage.inbox.errors import InvalidInputError

Parsed = TypeVar("Parsed", bound=Message)


def to_json(message: Message) -> bytes:
    """Fields at their default are written too, so that a reader never has to know protobuf's rules."""
    return msgspec.json.encode(json_format.MessageToDict(message, always_print_fields_with_no_presence=True))


def from_json(value: Any, kind: type[Parsed]) -> Parsed:
    if not isinstance(value, dict):
        raise InvalidInputError("INVALID_REQUEST", f"The body must be a JSON object: a {kind.__name__}.")
    try:
        return json_format.ParseDict(value, kind())
    except json_format.ParseError as error:
        raise InvalidInputError("INVALID_REQUEST", f"This is not a {kind.__name__}: {_fault(str(error))}.") from None


def _fault(complaint: str) -> str:
    """Protobuf's complaint quotes the value, which may be a patient's words. Keep only the names of our own fields."""
    steps = (re.fullmatch(r"Failed to parse (\w+) field", part) for part in complaint.split(": "))
    path = ".".join(step[1] for step in takewhile(bool, steps) if step)
    if known := re.search(r'has no field named .*Available Fields\(except extensions\): "(.*)"', complaint, re.DOTALL):
        return f"{path or 'the body'} has an unknown field; its fields are {known[1]}"
    return f"{path or 'a field'} has a value of the wrong type or form (times are like 2027-01-04T15:00:00Z)"
