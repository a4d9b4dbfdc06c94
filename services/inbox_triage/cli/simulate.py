"""inbox-triage simulate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inbox_triage.cli import options
from inbox_triage.inbox.errors import InvalidInputError

if TYPE_CHECKING:
    from inbox_triage.evaluation.metrics import Floats
    from inbox_triage.inbox.records import Level
    from inbox_triage.server.settings import Settings
    from inbox_triage.triage.items import Assessment

app = typer.Typer()

HELD_OUT = Path(__file__).parents[1] / "evaluation" / "held_out.jsonl"


@app.command()
def simulate(
    files: Annotated[list[Path] | None, typer.Argument(help="Levelled messages that the model never saw.")] = None,
    load: Annotated[list[int] | None, typer.Option(min=1, max=200, help="Percent. Default: 70, 95 and 120.")] = None,
    arrivals: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own times: a sent_time column.")] = None,
    per_week: Annotated[int, typer.Option(min=1, help="Messages a week, without --arrivals.")] = 1500,
    weeks: Annotated[int, typer.Option(min=1, max=104)] = 4,
    staff: Annotated[int, typer.Option(min=1, max=10_000, help="People on the inbox at once.")] = 3,
    opens: Annotated[float, typer.Option(min=0, max=24, help="The hour at which they start.")] = 8,
    closes: Annotated[float, typer.Option(min=0, max=24, help="The hour at which they stop.")] = 17,
    open_days: Annotated[int, typer.Option(min=1, max=7, help="Days a week, from Monday.")] = 5,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    plot: Annotated[Path, typer.Option(metavar="FILE", help="The PNG of waits by true level.")] = Path("waits.png"),
    output: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    model: options.Model = None,
) -> None:
    """Replay a clinic's weeks under four orders of the inbox, with the model's real errors."""
    import asyncio

    from numpy.random import default_rng

    from inbox_triage.cli.output import print_json, print_tables, write_file
    from inbox_triage.evaluation.clinic import Clinic, make_traffic, typical_arrivals
    from inbox_triage.evaluation.simulation import policies, replay, summarise
    from inbox_triage.server.settings import load_settings

    with options.needs_extra("eval"):
        from inbox_triage.evaluation.simulation_plot import plot_waits

    if opens >= closes:
        raise InvalidInputError("INVALID_HOURS", "--opens must be before --closes.")
    settings, clinic = load_settings(model={"folder": model}), Clinic(per_week, weeks, staff, opens, closes, open_days)
    times = _read_arrivals(arrivals, settings) if arrivals else typical_arrivals(clinic, default_rng(seed))
    judged, runs, tables = asyncio.run(_judge(files or [HELD_OUT], settings)), {}, {}
    for percent in load or (70, 95, 120):
        traffic = make_traffic(clinic, times, judged, percent / 100, default_rng(seed + 1))
        orders = policies(traffic, settings.clock.due_hours, settings.aging)
        waits = {name: replay(clinic, traffic, policy) for name, policy in orders.items()}
        runs[percent / 100], tables[percent] = (traffic, waits), summarise(traffic, waits)
    if output == "json":
        print_json({"loads": [{"load": percent, "policies": rows} for percent, rows in tables.items()]})
    else:
        minutes = {percent: 60 * runs[percent / 100][0].takes.mean() for percent in tables}
        print_tables({f"{p}% load ({minutes[p]:.1f} minutes a message): waits in hours": tables[p] for p in tables})
    write_file(plot, plot_waits(runs))


def _read_arrivals(file: Path, settings: "Settings") -> "Floats":
    from inbox_triage.evaluation.clinic import own_arrivals
    from inbox_triage.inbox.documents import read_file
    from inbox_triage.inbox.plain import ALIASES, read_plain
    from inbox_triage.inbox.tables import read_rows

    zone, rows = settings.clock.zone, list(read_rows(read_file(file), ("sent_time",), ALIASES))
    intake = read_plain(rows, zone=zone)
    for row, message in zip(rows, intake.messages, strict=True):
        if not message.sent:
            cause = next((w.detail for w in intake.warnings if w.path == f"line {row.line}"), "It has no sent_time.")
            raise InvalidInputError("INVALID_TIME", f"{file.name}, line {row.line}: {cause}")
    return own_arrivals([message.sent.astimezone(zone) for message in intake.messages if message.sent])


async def _judge(files: list[Path], settings: "Settings") -> list[tuple["Level", "Assessment"]]:
    from contextlib import aclosing

    from inbox_triage.evaluation.predict import predict
    from inbox_triage.server.parts import Parts
    from inbox_triage.urgency.labelled import Labelled, labelled_files, read_labelled
    from inbox_triage.urgency.runtime import Job

    examples = Labelled.join(map(read_labelled, labelled_files(files))).examples
    async with aclosing(Parts(settings)) as parts:
        with options.progress_bar("Reading messages") as on_progress:
            found = await predict(parts.file_triage, [each.case for each in examples], Job(on_progress=on_progress))
    return [(each.level, found[each.case]) for each in examples if each.level]
