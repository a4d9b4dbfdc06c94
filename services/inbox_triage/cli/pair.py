"""inbox-triage label."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inbox_triage.cli import options
from inbox_triage.inbox.errors import InvalidInputError

if TYPE_CHECKING:
    from inbox_triage.server.settings import Settings
    from inbox_triage.training.pair_labelling import Exchange, Labels

app = typer.Typer()


@app.command()
def label(
    files: Annotated[list[Path], typer.Argument(help="Messages with a `reply` column, or threads as `sort` reads.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new JSON Lines file, ready for `train`.")],
    comparator: Annotated[
        str | None, typer.Option(metavar="HUB_ID|FOLDER|URL", help="The language model that reads the replies.")
    ] = None,
    profile: options.Profile = "generic",
    zone: options.Zone = "",
) -> None:
    """Give past messages levels from clinicians' replies, keeping those on which two passes of a model agree."""
    import asyncio
    from datetime import UTC, datetime

    import msgspec

    from inbox_triage.inbox.documents import read_file
    from inbox_triage.server.settings import load_settings
    from inbox_triage.training.pair_labelling import read_exchanges
    from inbox_triage.triage.intake import ReadOptions, time_zone

    settings = load_settings(pair={"comparator": comparator})
    if not settings.pair.comparator:
        raise InvalidInputError("NO_PAIR_MODEL", "Name a language model with --comparator.")
    reading = ReadOptions(profile, time_zone(zone) if zone else settings.clock.zone)
    exchanges = read_exchanges([read_file(file) for file in files], datetime.now(UTC), reading)
    try:
        out.touch(0o600, exist_ok=False)  # Before the long work, and for its owner alone: it holds patients' words.
    except OSError as error:
        raise InvalidInputError("UNWRITABLE", f"{out} cannot be made: {error.strerror}.") from None
    try:
        labels = asyncio.run(_label(exchanges, settings))
    except BaseException:
        out.unlink()
        raise
    out.write_bytes(msgspec.json.Encoder().encode_lines(labels.rows))
    print(
        f"Wrote {len(labels.rows)} of {len(exchanges)} messages to {out}, model-labelled. Left out: {labels.disagreed} "
        f"where the passes disagreed, {labels.unanswered} with no level, {labels.too_long} too long."
    )


async def _label(exchanges: "list[Exchange]", settings: "Settings") -> "Labels":
    from contextlib import aclosing

    from inbox_triage.training import pair_labelling
    from inbox_triage.urgency.pair.opening import open_judge
    from inbox_triage.urgency.runtime import Job

    async with aclosing(open_judge(settings.pair, settings.triton, for_levels=True)) as judge:
        with options.progress_bar("Labelling") as on_progress:
            job = Job(on_progress=on_progress)
            return await pair_labelling.label(exchanges, judge, job, settings.pair.max_case_bytes)
