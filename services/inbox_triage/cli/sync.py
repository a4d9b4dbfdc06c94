"""inbox-triage sync."""

from typing import TYPE_CHECKING, Annotated

import typer

from inbox_triage.cli import options
from inbox_triage.cli.sort import Format
from inbox_triage.inbox.errors import UnavailableError

if TYPE_CHECKING:
    from inbox_triage.server.parts import Parts
    from inbox_triage.server.settings import Settings
    from inbox_triage.triage.sync import Round

app = typer.Typer()


@app.command()
def sync(
    fhir_url: Annotated[str | None, typer.Option(metavar="URL", help="The FHIR server's base address.")] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="generic, medplum, oracle or canvas.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Leave out threads silent since then.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Set Task.priority on the server.")] = False,
    once: Annotated[bool, typer.Option("--once", help="Run one round, print the inbox and stop.")] = False,
    interval: Annotated[float | None, typer.Option(metavar="SECONDS", help="Between rounds. Default 60.")] = None,
    output: Annotated[Format, typer.Option("--format", help="How --once prints the inbox.")] = Format.TABLE,
    metrics_port: Annotated[int | None, typer.Option(metavar="N", min=1, max=65535, help="Serve /metrics.")] = None,
    metrics_host: Annotated[str, typer.Option(metavar="HOST", help="Where to serve /metrics.")] = "127.0.0.1",
    triton: options.Triton = None,
    model: options.Model = None,
) -> None:
    """Keep a FHIR server's inbox sorted. Credentials and alerts are set by INBOX_TRIAGE_SYNC__* variables."""
    import asyncio
    import sys

    import structlog

    from inbox_triage.inbox.times import parse_time
    from inbox_triage.server.settings import load_settings

    start = parse_time(since, load_settings().clock.zone) if since else None
    own = {"fhir_url": fhir_url, "profile": profile, "since": start, "interval_seconds": interval}
    settings = load_settings(sync=own | {"write": write or None}, model={"folder": model}, triton={"address": triton})
    structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))
    if once:
        _print_round(asyncio.run(_run_once(settings)), output)
    else:
        asyncio.run(_repeat(settings, metrics_host, metrics_port))


async def _run_once(settings: "Settings") -> "Round":
    from contextlib import aclosing
    from datetime import UTC, datetime

    from inbox_triage.server.parts import Parts
    from inbox_triage.server.sync import open_sync

    async with aclosing(Parts(settings)) as parts, open_sync(parts) as syncing:
        return await syncing.run_round(datetime.now(UTC))


def _print_round(result: "Round", output: Format) -> None:
    from inbox_triage.cli.inbox_output import print_inbox
    from inbox_triage.server.triage_messages import response_of

    if result.inbox:
        print_inbox(response_of(result.inbox, full=output is Format.TABLE), output, full=False)
    if done := [f"{name.replace('_', ' ')}: {count}" for name, count in result.counts.items()]:
        typer.echo(f"{', '.join(done).capitalize()}.", err=True)
    for error in result.failures.values():
        raise error
    if result.counts["alerts_pending"]:
        raise UnavailableError("ALERTS_PENDING", "The webhook did not accept every alert; the next run tries again.")


async def _repeat(settings: "Settings", metrics_host: str, metrics_port: int | None) -> None:
    """A refusal in the first round is a mistake in the set-up, and ends the command. After that, nothing does."""
    import asyncio
    import signal
    from contextlib import aclosing, suppress
    from datetime import UTC, datetime

    from inbox_triage.server.parts import Parts
    from inbox_triage.server.sync import SyncReporter, open_sync

    stop, first = asyncio.Event(), True
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with aclosing(Parts(settings)) as parts, open_sync(parts) as syncing:
        reporter = SyncReporter(parts.metrics)
        if metrics_port:
            _serve_metrics(parts, metrics_host, metrics_port)
        while not stop.is_set():
            result = await syncing.run_round(datetime.now(UTC))
            if first and (error := result.failures.get("pull")) and not isinstance(error, UnavailableError):
                raise error
            first = False
            reporter.report(result)
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), settings.sync.interval_seconds)


def _serve_metrics(parts: "Parts", host: str, port: int) -> None:
    from prometheus_client import start_http_server

    try:
        start_http_server(port, host, parts.metrics.registry)
    except OSError as error:
        raise UnavailableError("PORT_UNAVAILABLE", f"Cannot serve metrics on port {port}: {error.strerror}.") from None
