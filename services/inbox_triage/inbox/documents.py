"""Bytes to text and JSON, within the limits that every reader shares."""

import gc
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import yaml

from inbox_triage.inbox.errors import InvalidInputError, TooLargeError

MAX_BYTES = 64 * 1024 * 1024
MAX_DEPTH = 64
PREAMBLE = r"\s*+(?:(?:#|//|```)[^\n]*+\s*+)*+"
"""Comments, or a Markdown fence, above pasted JSON."""

_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(\\u[dD][89a-fA-F]\w\w)|\\.")
_HALF_PAIR = re.compile(r"\\u[dD][89a-fA-F]")
_PREAMBLE = re.compile(PREAMBLE + r"(?=[\[{])")
_TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep."


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError("INPUT_TOO_LARGE", f"The input is over {MAX_BYTES // 2**20} MB. Send it in smaller parts.")


def read_file(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InvalidInputError("UNREADABLE_FILE", f"Cannot read {path}: {error.strerror}.") from None


def decode_text(data: bytes) -> str:
    check_size(len(data))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            "NOT_UTF8", f"Line {line} is not UTF-8 text. Save the file as UTF-8 (in a spreadsheet, 'CSV UTF-8')."
        ) from None


def decode_json(text: str) -> Any:
    """Decode one JSON value. Half an emoji, left by a system that cut a message short, becomes U+FFFD."""
    if _HALF_PAIR.search(text):
        text = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
    try:
        value = msgspec.json.decode(text)
    except RecursionError:
        raise TooLargeError("NESTED_TOO_DEEPLY", _TOO_DEEP) from None
    except msgspec.DecodeError as error:
        raise InvalidInputError("INVALID_JSON", f"This is not valid JSON ({error}).") from None
    _check_depth(value)
    return value


def decode_json_values(text: str) -> list[tuple[int, Any]]:
    """Decode one JSON value, or one a line, with line numbers. A broken line comes back as a `BrokenLine`."""
    if (preamble := _PREAMBLE.match(text)) and preamble[0].strip():
        text = "\n" * preamble[0].count("\n") + text[preamble.end() :].rstrip().removesuffix("```")
    try:
        return [(1, decode_json(text))]
    except InvalidInputError:
        lines = [(number, line.strip()) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
        values = [(number, _decode_line(line)) for number, line in lines]
        # A broken document that is spread over lines has a few whole objects too, but never one on its first line.
        objects = [isinstance(value, dict) for _, value in values]
        if not any(objects) or not (objects[0] or (len(lines[0][1]) > 1 and 2 * sum(objects) >= len(objects))):
            raise
        return values


class BrokenLine(str):
    """The raw text of a line that is not JSON."""

    __slots__ = ()


def load_rules(package: str, name: str) -> Any:
    """Read one of the YAML files that ship in a package."""
    return yaml.load(files(package).joinpath(name).read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _decode_line(line: str) -> Any:
    try:
        return decode_json(line)
    except InvalidInputError:
        return BrokenLine(line)


def _check_depth(value: Any) -> None:
    """Descend a level at a time. The collector lists a level's members far quicker than a walk in Python."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        if not (level := gc.get_referents(*level)):
            return
    raise TooLargeError("NESTED_TOO_DEEPLY", _TOO_DEEP)
