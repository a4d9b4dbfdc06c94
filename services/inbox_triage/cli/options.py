"""Options and small helpers that several commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from inbox_triage.inbox.errors import TriageError, UnavailableError

if TYPE_CHECKING:
    from inbox_triage.server.settings import Settings
    from inbox_triage_client.transport import Client
    from inbox_triage_client.v1.triage_pb2 import SortInboxRequest

Remote = TypeVar("Remote", bound="Client")

SAMPLE_INBOX = Path(__file__).with_name("sample_inbox.json")
SAMPLE_AS_OF = "2027-01-04T15:00:00Z"

Files = Annotated[list[Path], typer.Argument(help="FHIR JSON or NDJSON, or plain messages as CSV or JSON Lines.")]
AsOf = Annotated[str | None, typer.Option(metavar="TIME", help="Count waits from this time instead of now.")]
Profile = Annotated[str, typer.Option(metavar="NAME", help="The EHR vendor: generic, medplum, oracle or canvas.")]
Zone = Annotated[str, typer.Option(metavar="NAME", help="The zone of times that name none, like America/Chicago.")]
Server = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Ask a running service instead.")]
Triton = Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Run the model on this Triton server.")]
Comparator = Annotated[
    str | None, typer.Option(metavar="HUB_ID|FOLDER|URL", help="A language model that judges pairs of messages.")
]
Tournament = Annotated[
    str | None, typer.Option(metavar="cascade|full", help="Judge only the close pairs and the top, or every pair.")
]
Model = Annotated[Path | None, typer.Option(metavar="FOLDER", help="A scoring model made by `train`.")]


def model_flags(
    model: Path | None, triton: str | None, comparator: str | None, tournament: str | None
) -> dict[str, dict[str, object]]:
    """The flags that choose the models, as `load_settings` takes them."""
    pair: dict[str, object] = {"comparator": comparator, "tournament": tournament}
    return {"model": {"folder": model}, "triton": {"address": triton}, "pair": pair}


def inbox_request(
    files: list[Path], as_of: str | None, profile: str, zone: str, settings: "Settings"
) -> "SortInboxRequest":
    """The files as one request, so that the command line and the API cannot read them differently."""
    from inbox_triage.inbox.documents import decode_text, read_file
    from inbox_triage.inbox.times import parse_time
    from inbox_triage.server.triage_messages import timestamp
    from inbox_triage.triage.intake import time_zone
    from inbox_triage_client.v1.triage_pb2 import SortInboxRequest

    documents = [decode_text(read_file(file)) for file in files]
    moment = timestamp(parse_time(as_of, time_zone(zone) if zone else settings.clock.zone)) if as_of else None
    return SortInboxRequest(documents=documents, as_of=moment, profile=profile, time_zone=zone)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback for (done, total). The bar shows on a terminal only, and leaves nothing behind."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=total > 10)


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    """Wrap the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"From a clone of inbox-triage, run: pip install '.[{name}]'"
        raise UnavailableError("MISSING_EXTRA", f"This needs {error.name}. {advice}") from None


@contextmanager
def remote(kind: type[Remote], address: str) -> Iterator[Remote]:
    """A client of a running service, whose errors end the command with one line."""
    from inbox_triage_client import ServiceError

    try:
        with kind(address) as client:
            yield client
    except ServiceError as error:
        raise TriageError(error.reason, str(error)) from None
