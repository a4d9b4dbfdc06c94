"""Labelled messages and pairs, for training and evaluation."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from pathlib import Path
from typing import Any

from inbox_triage.inbox.documents import read_file
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.plain import ALIASES, read_plain
from inbox_triage.inbox.records import Level
from inbox_triage.inbox.tables import Row, read_rows
from inbox_triage.urgency.case import Case

_PAIR_ALIASES = {"more_urgent": "chosen", "less_urgent": "rejected"}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BLANKS = ("", "none", "null", "na", "n/a")
_LEVEL_MIDDLES = (95, 82, 65, 45, 25, 7)


@dataclass(frozen=True, slots=True)
class Example:
    """`urgency` orders the examples of one file, higher first; `score` and `level` are set if it is on our rubric.

    `emergency` is None where either answer is acceptable. `deciding` quotes the words on which the label rests.
    """

    case: Case
    urgency: float
    score: float | None = None
    level: Level | None = None
    emergency: bool | None = None
    deciding: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Pair:
    more: Case
    less: Case
    more_level: Level | None = None
    less_level: Level | None = None


@dataclass(slots=True)
class Labelled:
    """Two examples differ in urgency only if they are at least `least_gap` apart."""

    examples: list[Example] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    least_gap: float = 1

    @classmethod
    def join(cls, parts: Iterable["Labelled"]) -> "Labelled":
        """Put files on the rubric's one scale, for training."""
        joined = cls(least_gap=20)
        for part in parts:
            for each in part.examples:
                if each.score is None:
                    raise InvalidInputError("NO_LABELS", "This needs a `level` (1-6) or `score` (0-100) column.")
                joined.examples.append(replace(each, urgency=each.score))
            joined.pairs += part.pairs
        return joined


def labelled_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for its JSON Lines and CSV files."""
    return [
        file
        for path in paths
        for file in (sorted([*path.glob("*.jsonl"), *path.glob("*.csv")]) if path.is_dir() else [path])
    ]


def read_labelled(path: Path) -> Labelled:
    """Messages with a `score`, `level` or `urgency`; or pairs, as `chosen` and `rejected`.

    A flawed row stops the reading, since a figure from part of a file would mislead.
    """
    data = read_file(path)
    try:
        try:
            return _pairs(_sound(read_rows(data, ("chosen", "rejected"), _PAIR_ALIASES)))
        except InvalidInputError as error:
            if error.reason != "MISSING_COLUMN":
                raise
        return _examples(_sound(read_rows(data, ("text",), ALIASES)))
    except InvalidInputError as error:
        raise InvalidInputError(error.reason, f"{path.name}: {error}") from None


def _sound(rows: Iterable[Row]) -> list[Row]:
    rows = list(rows)
    for row in rows:
        if row.error:
            raise InvalidInputError("BAD_ROW", f"line {row.line}: {row.error}")
    if not rows:
        raise InvalidInputError("EMPTY_INPUT", "The file has no rows.")
    return rows


def _cases(rows: Sequence[Row]) -> list[Case]:
    return [Case(message.text, message.chart) for message in read_plain(rows, zone=UTC).messages]


def _examples(rows: Sequence[Row]) -> Labelled:
    column = next((name for name in ("score", "level", "urgency") if any(_cell(row, name) for row in rows)), None)
    if column is None:
        raise InvalidInputError("NO_LABELS", "The file needs a `level` (1-6), `score` (0-100) or `urgency` column.")
    examples = [
        replace(_example(row, case, column), deciding=_phrases(row.values.get("deciding")))
        for row, case in zip(rows, _cases(rows), strict=True)
    ]
    return Labelled(examples, least_gap=20 if column == "score" else 1)


def _example(row: Row, case: Case, column: str) -> Example:
    if column == "urgency":
        return Example(case, _number(row, column, -1e6, 1e6), emergency=_TRUTHS.get(_cell(row, "emergency")))
    if column == "level":
        level = _level(row, column)
        return Example(case, -level, _LEVEL_MIDDLES[level - 1], level, level.is_emergency)
    passes = [_number(row, name, 0, 100) for name in ("score", "blind_score") if name == column or _cell(row, name)]
    score = sum(passes) / len(passes)
    return Example(case, score, score, Level.of_score(score), Level.of_score(score).is_emergency)


def _phrases(value: Any) -> tuple[str, ...]:
    parts = value if isinstance(value, list) else str(value or "").split(";")
    return tuple(phrase for part in parts if (phrase := str(part).strip()))


def _pairs(rows: Sequence[Row]) -> Labelled:
    sides = ("chosen", "rejected")
    more, less = (_cases([Row(row.line, _side(row.values[side])) for row in rows]) for side in sides)
    levels = [[_level(row, f"{s}_level") if _cell(row, f"{s}_level") else None for s in sides] for row in rows]
    return Labelled(pairs=[Pair(a, b, *known) for a, b, known in zip(more, less, levels, strict=True)])


def _side(value: Any) -> dict[str, Any]:
    """One side of a pair is its text, or an object with the fields of a plain message."""
    if isinstance(value, dict):
        return {ALIASES.get(name, str(name)): cell for name, cell in value.items()}
    return {"text": value}


def _cell(row: Row, name: str) -> str:
    text = str(row.values.get(name)).strip().lower()
    return "" if text in _BLANKS else text


def _number(row: Row, name: str, lowest: float, highest: float) -> float:
    try:
        number = float(_cell(row, name).removeprefix("level").replace(",", "."))
    except ValueError:
        number = math.nan
    if not lowest <= number <= highest:
        raise InvalidInputError(
            "BAD_LABEL", f"line {row.line}: {name} must be a number from {lowest:g} to {highest:g}."
        )
    return number


def _level(row: Row, name: str) -> Level:
    number = _number(row, name, 1, 6)
    if not number.is_integer():
        raise InvalidInputError("BAD_LABEL", f"line {row.line}: {name} must be a whole number.")
    return Level(int(number))
