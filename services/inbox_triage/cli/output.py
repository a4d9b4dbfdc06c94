"""How commands print. Users' text stays text: no markup or control code in it takes effect."""

import sys
from collections.abc import Container, Mapping, Sequence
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


def print_table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], figures: Container[int] = (), *, lines: bool = False
) -> None:
    """The `figures` columns stand to the right and never wrap. Without rows, nothing is printed."""
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    columns = [
        Column(Text(heading), justify="right", no_wrap=True)
        if index in figures
        else Column(Text(heading), overflow="fold")
        for index, heading in enumerate(headings)
    ]
    frame = box.HORIZONTALS if lines else box.SIMPLE_HEAD
    table = Table(*columns, box=frame, show_lines=lines, show_edge=False, padding=(0, 1, 0, 0))
    for row in rows:
        table.add_row(*(Text("\n".join(map(one_line, cell.splitlines()))) for cell in row))
    if rows:
        console().print(table, "")


def print_tables(tables: Mapping[str, Sequence[Mapping[str, object]]]) -> None:
    """Each table under its title. The keys of its rows are the headings."""
    for title, rows in tables.items():
        names = list(dict.fromkeys(name for row in rows for name in row))
        console().print(one_line(title), style="bold", markup=False, highlight=False, emoji=False)
        cells = [[one_line(str(row.get(name, ""))) for name in names] for row in rows]
        print_table([name.replace("_", " ") for name in names], cells)


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise InvalidInputError("UNWRITABLE_FILE", f"Cannot write {path}: {error.strerror}.") from None
    print(f"Wrote {path}.", file=sys.stderr)


def _plain(value: object) -> object:
    """A NumPy number as Python's."""
    return getattr(value, "item", value.__str__)()
