"""inbox-triage evaluate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from inbox_triage.cli import options
from inbox_triage.inbox.errors import InvalidInputError

if TYPE_CHECKING:
    from inbox_triage.evaluation.evaluate import Evaluation
    from inbox_triage.evaluation.tables import Rows
    from inbox_triage.server.settings import Settings
    from inbox_triage.urgency.labelled import Labelled

app = typer.Typer()


@app.command()
def evaluate(
    files: Annotated[list[Path] | None, typer.Argument(help="Levelled messages or labelled pairs.")] = None,
    report: Annotated[Path, typer.Option(metavar="FILE", help="The HTML report.")] = Path("evaluation.html"),
    output: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    fairness: Annotated[bool, typer.Option(help="Swap sex, names, race, language, spelling and tone.")] = True,
    zero_shot: Annotated[
        str | None, typer.Option(metavar="HUB_ID", help="One more baseline, such as facebook/bart-large-mnli.")
    ] = None,
    model: options.Model = None,
    comparator: options.Comparator = None,
    medpair: Annotated[bool, typer.Option("--medpair", help="The files are MedPAIR's: check explanations.")] = False,
    answer_model: Annotated[str | None, typer.Option(metavar="HUB_ID", help="With --medpair: a model to add.")] = None,
    exams: Annotated[str | None, typer.Option(metavar="HUB_ID", help="Give this model three medical exams.")] = None,
    exam_data: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Local exam files.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Cases for --comparator, --medpair or --exams.")] = None,
) -> None:
    """Measure a model against labels, beside simple baselines, and write an HTML report."""
    import asyncio

    from inbox_triage.cli.output import print_json, print_tables, write_file
    from inbox_triage.evaluation.tables import fairness_table, file_tables
    from inbox_triage.server.settings import load_settings
    from inbox_triage.urgency.labelled import labelled_files, read_labelled

    with options.needs_extra("eval"):
        from inbox_triage.evaluation.report import html_report

    if not (files or exams):
        raise InvalidInputError("NO_FILES", "Name at least one labelled file, or use --exams.")
    settings = load_settings(model={"folder": model}, pair={"comparator": ""})
    labelled = {str(file): read_labelled(file) for file in labelled_files([] if medpair else files or [])}
    found = asyncio.run(_evaluate(settings, labelled, zero_shot, fairness=fairness and bool(labelled)))
    tables = fairness_table(found.fairness)
    for file in files if files and medpair else []:
        tables[f"{file}: relevance to a diagnosis, not to urgency"] = asyncio.run(
            _medpair(settings, file, answer_model, limit)
        )
    for name, data in labelled.items() if comparator else []:
        tables[f"{name}: the pair model"] = _check_pair_model(settings, data, str(comparator), limit)
    if exams:
        with options.needs_extra("exams"):
            from inbox_triage.evaluation.exams import run_exams

            tables["Medical exams"] = run_exams(exams, exam_data, limit, settings.pair)
    if output == "json":
        print_json({**vars(found), "tables": tables})
    else:
        print_tables({k: v for figures in found.files for k, v in file_tables(figures).items()} | tables)
    write_file(report, html_report(found.files, tables, found.model_version).encode())


async def _evaluate(
    settings: "Settings", files: dict[str, "Labelled"], entailment_model: str | None, *, fairness: bool
) -> "Evaluation":
    from contextlib import aclosing

    from inbox_triage.evaluation.baselines import zero_shot
    from inbox_triage.evaluation.evaluate import evaluate
    from inbox_triage.server.parts import Parts
    from inbox_triage.urgency.runtime import Job

    with options.needs_extra("train"):
        baselines = {"zero-shot": zero_shot(entailment_model)} if entailment_model else {}
    async with aclosing(Parts(settings)) as parts:
        with options.progress_bar("Reading messages") as on_progress:
            return await evaluate(parts.file_triage, files, baselines, Job(on_progress=on_progress), fairness=fairness)


async def _medpair(settings: "Settings", file: Path, answer_model: str | None, limit: int | None) -> "Rows":
    from contextlib import aclosing

    from inbox_triage.evaluation.medpair import medpair_report
    from inbox_triage.server.parts import Parts

    async with aclosing(Parts(settings)) as parts:
        with options.needs_extra("train"), options.progress_bar("Explaining cases") as on_progress:
            return await medpair_report(file, parts.scorer, answer_model, limit, on_progress)


def _check_pair_model(settings: "Settings", data: "Labelled", comparator: str, limit: int | None) -> "Rows":
    with options.needs_extra("train"):
        from inbox_triage.evaluation.pair_checks import check_pair_model

        figures = check_pair_model(data, comparator, limit or 200, settings.pair)
    return [{"measure": name.replace("_", " "), "value": round(value, 3)} for name, value in figures.items()]
