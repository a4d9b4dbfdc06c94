"""inbox-triage arena tune, models, promote and rollback. They work on this machine's data folder."""

import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inbox_triage.cli import options
from inbox_triage.cli.arena_options import Format, Output, Tenant
from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import ConflictError

if TYPE_CHECKING:
    from inbox_triage.arena.registry import Registry
    from inbox_triage.server.parts import Parts

app = typer.Typer()

Name = Annotated[str, typer.Argument(help="The site model's name, such as march.")]


@app.command()
def tune(
    name: Name,
    checks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own messages, with text and level, to measure recall on.")
    ] = None,
    output: Output = Format.TABLE,
    tenant: Tenant = "default",
) -> None:
    """Tune a model on the site's votes and overrides, and compare it with the one that serves."""
    from inbox_triage.arena.lessons import gather_lessons
    from inbox_triage.cli import arena_output
    from inbox_triage.cli.output import print_json

    with options.needs_extra("train"):
        from inbox_triage.training import site
        from inbox_triage.training.site_measures import read_levelled

    registry, parts = _open()
    lessons = gather_lessons(parts.db, tenant)
    report = site.tune(registry, name, tenant, lessons, read_levelled(checks) if checks else ())
    (print_json if output is Format.JSON else arena_output.print_tuning)(report)


@app.command()
def models() -> None:
    """List the site's models, and every promotion and rollback."""
    from inbox_triage.arena.registry import SHIPPED
    from inbox_triage.cli import arena_output

    registry, _ = _open()
    for report in registry.reports():
        arena_output.print_tuning(report)
    for change in registry.history():
        print(f"{change.at:%Y-%m-%d %H:%M} UTC: {change.by} chose {(SHIPPED, *change.promoted)[-1]}.")
    print(f"In use: {registry.serving()}.")


@app.command()
def promote(name: Name) -> None:
    """Put a site model to use, unless its emergency recall fell or a reviewer graded it dangerous."""
    from inbox_triage.arena.reviews import dangerous_versions

    registry, parts = _open()
    registry.promote(name, getpass.getuser(), dangerous_versions(parts.db))
    _audit(parts, "PromoteModel")
    print(f"In use: {name}. Running servers load it by themselves; `inbox-triage arena rollback` undoes this.")


@app.command()
def rollback() -> None:
    """Go back to the model that was in use before."""
    from inbox_triage.arena.reviews import dangerous_versions

    registry, parts = _open()
    name = registry.roll_back(getpass.getuser(), lambda: dangerous_versions(parts.db))
    _audit(parts, "RollBackModel")
    print(f"In use: {name}. Running servers load it by themselves.")


def _audit(parts: "Parts", action: str) -> None:
    from inbox_triage.server.auditor import Auditor

    parts.shared(Auditor).record_command(Caller().tenant, action)


def _open() -> tuple["Registry", "Parts"]:
    """A configured model folder would win over any promotion, and make a comparison one with the wrong model."""
    from inbox_triage.arena.registry import Registry
    from inbox_triage.server.parts import Parts
    from inbox_triage.server.settings import load_settings

    settings = load_settings()
    if settings.model.folder:
        raise ConflictError("MODEL_CONFIGURED", "Site models apply only while INBOX_TRIAGE_MODEL__FOLDER is unset.")
    return Registry(settings.store), Parts(settings)
