"""The project's one reader of tabular files: CSV, JSON Lines or a JSON array, as people really save them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple

from inbox_triage.inbox.documents import MAX_BYTES, PREAMBLE, decode_json_values, decode_text
from inbox_triage.inbox.errors import InvalidInputError, TooLargeError

UNPARSED = "unparsed"
"""The key under which a row with an error keeps its raw text."""

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 30
_MOST_OPEN_QUOTES = 120

csv.field_size_limit(MAX_BYTES)


class Row(NamedTuple):
    """One record. `line` counts from 1 (in a JSON array, by element). `error` never quotes the input."""

    line: int
    values: dict[str, Any]
    error: str = ""


def read_rows(
    data: bytes, required: Collection[str], aliases: Mapping[str, str] = MappingProxyType({}), most: int = MAX_BYTES
) -> Iterator[Row]:
    """Read every record under lower_snake keys. `aliases` maps other column names to ours, the likeliest first.

    A flawed record comes back with `error` set, for the caller to judge. A file that is unusable as a whole raises
    InvalidInputError. CSV values are strings without outer spaces; JSON values keep their types. A row costs far more
    memory than its bytes, so a file of over `most` lines or records is refused before any row is made.
    """
    text = decode_text(data)
    if not text.strip():
        raise InvalidInputError("EMPTY_INPUT", "The file is empty.")
    _check_count(max(text.count("\n"), text.count("\r")), most)
    if re.match(PREAMBLE + r'(\{|\[\s*[\[\]{"])', text):
        return iter(_json_rows(text, required, aliases, most))
    return iter(_csv_rows(text, required, aliases))


def _check_count(count: int, most: int) -> None:
    if count > most:
        raise TooLargeError("TOO_MANY_MESSAGES", f"A file holds at most {most:,} lines or records.")


def column_name(heading: str) -> str:
    """Spell "Sent Time", "sentTime" and "SENT-TIME" as sent_time."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower()))


def _column_names(headings: Iterable[str], aliases: Mapping[str, str]) -> list[str]:
    names = [column_name(heading) for heading in headings]
    for alias, name in aliases.items():
        if alias in names and name not in names:
            names[names.index(alias)] = name
    return names


def _missing_columns(required: Collection[str]) -> InvalidInputError:
    return InvalidInputError(
        "MISSING_COLUMN", f"The file needs a header row, or JSON keys, with: {', '.join(sorted(required))}."
    )


def _json_rows(text: str, required: Collection[str], aliases: Mapping[str, str], most: int) -> list[Row]:
    records = decode_json_values(text)
    if len(records) == 1:
        only = records[0][1]
        if isinstance(only, dict) and _json_row(1, only, required, aliases).error:
            lists = [value for value in only.values() if isinstance(value, list)]
            only = lists[0] if len(lists) == 1 else only  # an envelope, such as {"messages": [...]}
        if isinstance(only, list):
            records = list(enumerate(only, 1))
    _check_count(len(records), most)
    rows = [_json_row(line, record, required, aliases) for line, record in records if record not in ({}, None)]
    if rows and all(row.error for row in rows):
        raise _missing_columns(required)
    return rows


def _json_row(line: int, record: Any, required: Collection[str], aliases: Mapping[str, str]) -> Row:
    if not isinstance(record, dict):
        return Row(line, {UNPARSED: str(record)}, "The record is not a JSON object.")
    values = dict(zip(_column_names(record, aliases), record.values(), strict=True))
    if len(values) < len(record):
        return Row(line, {**values, UNPARSED: str(record)}, "Two of the record's keys have the same name.")
    if missing := sorted(set(required) - values.keys()):
        return Row(line, {**values, UNPARSED: str(record)}, f"The record has no {', '.join(missing)}.")
    return Row(line, values)


def _csv_rows(text: str, required: Collection[str], aliases: Mapping[str, str]) -> list[Row]:
    lines = io.StringIO(text, newline="").readlines()
    separator, header_line, names = _find_header(lines, required, aliases)
    named = [name for name in names if name]
    if len(set(named)) < len(named):
        raise InvalidInputError("REPEATED_COLUMN", f"Two columns of the header on line {header_line} share a name.")
    rows = []
    for line, cells, raw in _records(lines, separator):
        if line <= header_line or raw == "```":
            continue
        if cells is not None and (not any(cells) or _is_header(cells, names, aliases)):
            continue
        if cells is None:
            rows.append(Row(line, {UNPARSED: raw}, "A quotation mark in the row is not closed or not doubled."))
            continue
        values = {name: cell for name, cell in zip(names, cells, strict=False) if name}
        if len(names) == 1 and len(cells) > 1:
            rows.append(Row(line, {names[0]: raw}))
        elif any(cells[len(names) :]) or not values.keys() >= set(required):
            error = f"The row has {len(cells)} cells where the header has {len(names)}; check its quotation marks."
            rows.append(Row(line, {**values, UNPARSED: raw}, error))
        else:
            rows.append(Row(line, values))
    return rows


def _is_header(cells: list[str], names: list[str], aliases: Mapping[str, str]) -> bool:
    """Joined exports repeat their header. In a file of one column, the same word may be a message."""
    return len(cells) == len(names) > 1 and max(map(len, cells)) < 100 and _column_names(cells, aliases) == names


def _find_header(lines: list[str], required: Collection[str], aliases: Mapping[str, str]) -> tuple[str, int, list[str]]:
    """Take the first row that names the required columns, under whichever separator gives the most columns.

    One known word is weak evidence: "Message" may be a title, and "head, body, legs" a message.
    """
    found = []
    for separator in _SEPARATORS:
        rows = (row for row in _records(lines[: 4 * _MOST_TITLE_ROWS], separator) if row[2])
        for position, (line, cells, _) in enumerate(islice(rows, _MOST_TITLE_ROWS)):
            names = _column_names(cells or (), aliases)
            sure = len({*required, *aliases.values()}.intersection(names)) > 1
            likely = position == 0 or set(_column_names(cells or (), {})) >= set(required)
            if any(names) and set(names) >= set(required) and (sure or likely):
                found.append(((not sure, line, -len(names)), separator, line, names))
    if not found:
        raise _missing_columns(required)
    return min(found)[1:]


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str] | None, str]]:
    """Yield line, cells and raw text. A stray quote spoils its own line only, and swallows none of the next."""
    start = spoiled = 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells: list[str] | None = [cell.strip() for cell in next(reader)]
            end = start + reader.line_num
        except csv.Error:
            cells, end = _padded_cells(lines[start], separator), start + 1
            spoiled += reader.line_num > 1
        if spoiled > _MOST_OPEN_QUOTES:
            raise InvalidInputError("BROKEN_QUOTES", f"Over {_MOST_OPEN_QUOTES} rows open a quote and do not close it.")
        yield start + 1, cells, "".join(lines[start:end]).strip()
        start = end


def _padded_cells(line: str, separator: str) -> list[str] | None:
    """Read a line whose only fault is spaces after a closing quote."""
    tight = re.sub(rf'" +(?={re.escape(separator)}|\r?$)', '"', line)
    try:
        return [c.strip() for c in next(csv.reader([tight], delimiter=separator, skipinitialspace=True, strict=True))]
    except csv.Error:
        return None
