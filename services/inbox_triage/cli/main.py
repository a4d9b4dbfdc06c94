"""The inbox-triage program."""

import io
import sys
from importlib import import_module

import typer

from inbox_triage.inbox.errors import TriageError

_COMMAND_MODULES = ("sort", "serve", "explain", "sync", "arena", "train", "evaluate", "pair", "simulate", "admin")

app = typer.Typer(
    help="Sort patient-portal messages by medical urgency.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _name in _COMMAND_MODULES:
    app.add_typer(import_module(f"{__package__}.{_name}").app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except TriageError as error:
        print(f"inbox-triage: {error}", file=sys.stderr)
        sys.exit(2)
