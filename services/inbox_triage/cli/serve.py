"""inbox-triage serve."""

from typing import TYPE_CHECKING, Annotated

import typer

from inbox_triage.cli import options

if TYPE_CHECKING:
    from inbox_triage.server.settings import Settings

app = typer.Typer()


@app.command()
def serve(
    grpc_port: Annotated[int | None, typer.Option(metavar="N", help="Default 50051; 0 takes any free port.")] = None,
    http_port: Annotated[int | None, typer.Option(metavar="N", help="Default 8080; 0 takes any free port.")] = None,
    triton: options.Triton = None,
    comparator: options.Comparator = None,
    tournament: options.Tournament = None,
    model: options.Model = None,
    only: Annotated[str | None, typer.Option(metavar="NAME", help="triage, attribution or arena.")] = None,
) -> None:
    """Run the service: gRPC, HTTP/JSON and metrics."""
    import asyncio

    from inbox_triage.server.settings import load_settings

    flags = options.model_flags(model, triton, comparator, tournament)
    asyncio.run(_serve(load_settings(grpc_port=grpc_port, http_port=http_port, only=only, **flags)))


async def _serve(settings: "Settings") -> None:
    import asyncio
    import signal

    from inbox_triage.server.app import serving
    from inbox_triage.server.parts import Parts

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with serving(Parts(settings)) as listening:
        print(f"gRPC on {listening.grpc_address}, HTTP on {listening.http_url}", flush=True)
        await stop.wait()
