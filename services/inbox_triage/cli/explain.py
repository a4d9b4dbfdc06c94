"""inbox-triage explain."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inbox_triage.cli import options

if TYPE_CHECKING:
    from inbox_triage.server.settings import Settings
    from inbox_triage_client.v1.attribution_pb2 import ExplainRequest, ExplainResponse

app = typer.Typer()


@app.command()
def explain(
    files: options.Files,
    wanted: Annotated[str, typer.Option("--id", metavar="ID", help="A thread's id, or a message's.")] = "",
    against: Annotated[str, typer.Option(metavar="ID", help="Say why one of the two is above the other.")] = "",
    as_of: options.AsOf = None,
    output: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    method: Annotated[Literal["quick", "contextcite"] | None, typer.Option(help="contextcite is slower.")] = None,
    profile: options.Profile = "generic",
    zone: options.Zone = "",
    comparator: options.Comparator = None,
    tournament: options.Tournament = None,
    model: options.Model = None,
    triton: options.Triton = None,
    server: options.Server = None,
) -> None:
    """Show which sentences, chart facts and rules gave a message its rank."""
    import asyncio

    from inbox_triage.cli.explain_output import print_explanation
    from inbox_triage.cli.output import print_json
    from inbox_triage.server.settings import load_settings
    from inbox_triage_client.v1.attribution_pb2 import AttributionMethod, ExplainRequest

    settings = load_settings(**options.model_flags(model, triton, comparator, tournament))
    inbox = options.inbox_request(files, as_of, profile, zone, settings)
    chosen = AttributionMethod.Value(f"ATTRIBUTION_METHOD_{(method or 'unspecified').upper()}")
    request = ExplainRequest(inbox=inbox, id=wanted, against=against, method=chosen)
    response = _ask_server(server, request) if server else asyncio.run(_explain_here(settings, request))
    (print_json if output == "json" else print_explanation)(response)


async def _explain_here(settings: "Settings", request: "ExplainRequest") -> "ExplainResponse":
    from contextlib import aclosing

    from inbox_triage.server.attribution_service import answer, explainer
    from inbox_triage.server.parts import Parts
    from inbox_triage.urgency.runtime import Job

    async with aclosing(Parts(settings)) as parts:
        with options.progress_bar("Reading messages") as on_progress:
            return await answer(request, parts.file_triage, explainer(parts), Job(on_progress=on_progress))


def _ask_server(address: str, request: "ExplainRequest") -> "ExplainResponse":
    from inbox_triage_client.attribution import AttributionClient

    with options.remote(AttributionClient, address) as client:
        return client.explain(request)
