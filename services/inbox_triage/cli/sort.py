"""inbox-triage sort."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from inbox_triage.cli import options

if TYPE_CHECKING:
    from inbox_triage.server.settings import Settings
    from inbox_triage_client.v1.triage_pb2 import SortInboxRequest, SortInboxResponse

app = typer.Typer()


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


@app.command()
def sort(
    files: options.Files,
    as_of: options.AsOf = None,
    output: Annotated[Format, typer.Option("--format")] = Format.TABLE,
    full: Annotated[bool, typer.Option("--full", help="Also give the text and chart that the model read.")] = False,
    profile: options.Profile = "generic",
    zone: options.Zone = "",
    strict: Annotated[bool, typer.Option("--strict", help="Warn of FHIR that breaks the specification.")] = False,
    comparator: options.Comparator = None,
    tournament: options.Tournament = None,
    model: options.Model = None,
    triton: options.Triton = None,
    server: options.Server = None,
) -> None:
    """Print an inbox, the most urgent message first."""
    import asyncio

    from inbox_triage.cli.inbox_output import print_inbox
    from inbox_triage.server.settings import load_settings

    settings = load_settings(**options.model_flags(model, triton, comparator, tournament))
    request = options.inbox_request(files, as_of, profile, zone, settings)
    request.full, request.strict = full or output is Format.TABLE, strict
    response = _ask_server(server, request) if server else asyncio.run(_sort_here(settings, request))
    print_inbox(response, output, full=full)


async def _sort_here(settings: "Settings", request: "SortInboxRequest") -> "SortInboxResponse":
    from contextlib import aclosing

    from inbox_triage.server.parts import Parts
    from inbox_triage.server.triage_messages import read_request, response_of
    from inbox_triage.urgency.runtime import Job

    intake, as_of = read_request(request, settings.clock.zone)
    async with aclosing(Parts(settings)) as parts:
        with options.progress_bar("Reading messages") as on_progress:
            inbox = await parts.file_triage.sort(intake, as_of, Job(on_progress=on_progress))
    return response_of(inbox, full=request.full)


def _ask_server(address: str, request: "SortInboxRequest") -> "SortInboxResponse":
    from inbox_triage_client import TriageClient

    with options.remote(TriageClient, address) as client:
        return client.sort_inbox(request)
