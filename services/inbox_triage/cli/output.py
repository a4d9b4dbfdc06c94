"""How commands print. Users' text stays text: no markup or control code in it takes effect."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from google.protobuf.message import Message

from inbox_triage.inbox.display import one_line
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.json_form import to_json

if TYPE_CHECKING:
    from rich.console import Console

_PIPED_WIDTH = 140


def print_json(value: object) -> None:
    data = to_json(value) if isinstance(value, Message) else msgspec.json.encode(value, enc_hook=_plain)
    sys.stdout.buffer.write(msgspec.json.format(data) + b"\n")


def console() -> "Console":
    from rich.console import Console

    return Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH)


def print_tables(tables: Mapping[str, Sequence[Mapping[str, object]]]) -> None:
    """Each table under its title. The keys of its rows are the headings."""
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    for title, rows in tables.items():
        names = list(dict.fromkeys(name for row in rows for name in row))
        table = Table(*(Column(Text(name.replace("_", " ")), overflow="fold") for name in names), box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*(Text(one_line(str(row.get(name, "")))) for name in names))
        console().print(Text(one_line(title), "bold"), table)


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise InvalidInputError("UNWRITABLE_FILE", f"Cannot write {path}: {error.strerror}.") from None
    print(f"Wrote {path}.", file=sys.stderr)


def _plain(value: object) -> object:
    """A NumPy number as Python's."""
    return getattr(value, "item", value.__str__)()
