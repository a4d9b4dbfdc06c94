"""inbox-triage serve."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inbox_triage.cli import options

if TYPE_CHECKING:
    from inbox_triage.portal.sources import Source
    from inbox_triage.server.settings import Settings

app = typer.Typer()


@app.command()
def serve(
    inbox: Annotated[Path | None, typer.Option(metavar="FILE", help="Show this file's messages in the portal.")] = None,
    sample: Annotated[bool, typer.Option("--sample", help="Show a sample inbox, with a store of its own.")] = False,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="The EHR vendor, as for `sort`.")] = None,
    as_of: options.AsOf = None,
    grpc_port: Annotated[int | None, typer.Option(metavar="N", help="Default 50051; 0 takes any free port.")] = None,
    http_port: Annotated[int | None, typer.Option(metavar="N", help="Default 8080; 0 takes any free port.")] = None,
    triton: options.Triton = None,
    comparator: options.Comparator = None,
    tournament: options.Tournament = None,
    model: options.Model = None,
    only: Annotated[str | None, typer.Option(metavar="NAME", help="triage, attribution or arena.")] = None,
) -> None:
    """Run the service: gRPC, HTTP/JSON, metrics and the clinician's portal."""
    import asyncio
    from datetime import datetime

    from inbox_triage.inbox.errors import InvalidInputError
    from inbox_triage.inbox.times import in_utc, parse_time
    from inbox_triage.portal.sources import SampleSource, configured_source
    from inbox_triage.server.settings import load_settings

    if inbox and sample:
        raise InvalidInputError("TWO_SOURCES", "Give --inbox or --sample, not both.")
    flags = options.model_flags(model, triton, comparator, tournament)
    flags |= {"portal": {"inbox": inbox, "profile": profile}, "sync": {"profile": profile}}
    settings = load_settings(grpc_port=grpc_port, http_port=http_port, only=only, **flags)
    if moment := parse_time(as_of, settings.clock.zone) if as_of else settings.portal.as_of:
        portal = settings.portal.model_copy(update={"as_of": in_utc(moment, settings.clock.zone)})
        settings = settings.model_copy(update={"portal": portal})
    if not sample:
        asyncio.run(_serve(settings, configured_source(settings)))
        return
    with suppress(OSError):  # the store reports it
        settings.store.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Practice overrides and votes must never reach site tuning.
    store = settings.store.model_copy(update={"url": None, "data_dir": settings.store.data_dir / "sample"})
    source = SampleSource(options.SAMPLE_INBOX, datetime.fromisoformat(options.SAMPLE_AS_OF), settings)
    asyncio.run(_serve(settings.model_copy(update={"store": store}), source))


async def _serve(settings: "Settings", source: "Source | None") -> None:
    import asyncio
    import signal

    from inbox_triage.portal.app import serving_with_portal
    from inbox_triage.server.app import serving
    from inbox_triage.server.parts import Parts

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    parts, with_portal = Parts(settings), settings.only in (None, "triage")
    async with serving_with_portal(parts, source) if with_portal else serving(parts) as listening:
        print(f"gRPC on {listening.grpc_address}, HTTP on {listening.http_url}", flush=True)
        if with_portal:
            print(f"Open the portal at {listening.http_url}/ (Ctrl+C stops it)", flush=True)
        await stop.wait()
