"""inbox-triage train and calibrate."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inbox_triage.cli import options
from inbox_triage.inbox.errors import InvalidInputError

if TYPE_CHECKING:
    from inbox_triage.urgency.labelled import Labelled

app = typer.Typer()

LabelledFiles = Annotated[list[Path], typer.Argument(help="Messages with a level or score, or pairs; or their folder.")]


class Objective(StrEnum):
    SCORE = "score"
    SFT = "sft"
    REWARD = "reward"


@app.command()
def train(
    files: LabelledFiles,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the model.")] = Path("runs/model"),
    objective: Annotated[Objective, typer.Option(help="The scoring model, or a pair model.")] = Objective.SCORE,
    base: Annotated[str, typer.Option(metavar="HUB_ID|FOLDER", help="The model to start from.")] = "bundled",
    epochs: Annotated[int, typer.Option(min=1)] = 2,
    rate: Annotated[float, typer.Option(min=0, help="The scoring model's peak learning rate.")] = 5e-5,
    final_rate: Annotated[float, typer.Option(min=0, help="Its rate at the last step.")] = 0.0,
    shrink: Annotated[bool, typer.Option("--shrink", help="First cut a trained encoder to a third.")] = False,
    max_pairs: Annotated[int, typer.Option(min=1, help="Pairs or triplets to build for a pair model.")] = 10_000,
    seed: int = 0,
) -> None:
    """Fine-tune a model and export it for the embedded runtime and Triton. Run it again to resume."""
    data = _read(files)
    if objective is Objective.SCORE:
        with options.needs_extra("train"):
            from inbox_triage.training.loop import Recipe
            from inbox_triage.training.scoring_model import train_scoring_model
        with options.progress_bar("Training") as on_progress:
            model = train_scoring_model(data, base, Recipe(epochs, rate, final_rate, shrink, seed), out, on_progress)
        print(f"Wrote model {model.version} to {out}. Set its levels with `calibrate`, and check it with `evaluate`.")
        return
    if base == "bundled":
        raise InvalidInputError("NO_BASE", "A pair model needs --base: the hub id or folder of a language model.")
    with options.needs_extra("train"):
        from inbox_triage.training.pair_training import train_pair_model
    with options.progress_bar("Training") as on_progress:
        figures = train_pair_model(
            data,
            objective=objective.value,
            base=base,
            out=out,
            epochs=epochs,
            max_pairs=max_pairs,
            seed=seed,
            on_progress=on_progress,
        )
    for name, value in figures.items():
        print(f"{name.replace('_', ' ')}: {value}")


@app.command()
def calibrate(
    files: LabelledFiles,
    model: Annotated[Path, typer.Option(metavar="FOLDER", help="The model to calibrate.")] = Path("runs/model"),
    recall: Annotated[float, typer.Option(min=0.5, max=1, help="The share of emergencies to catch.")] = 0.9,
) -> None:
    """Set where a scoring model's levels start, on labelled messages that it was not trained on."""
    import asyncio

    from inbox_triage.urgency.model import ModelFolder

    with options.needs_extra("train"):
        from inbox_triage.training.scoring_model import calibrate_model

    asyncio.run(calibrate_model(ModelFolder(model), _read(files), recall))
    print(f"Calibrated. The model's version is now {ModelFolder(model).version}.")


def _read(files: list[Path]) -> "Labelled":
    from inbox_triage.urgency.labelled import Labelled, labelled_files, read_labelled

    data = Labelled.join(map(read_labelled, labelled_files(files)))
    if not (data.examples or data.pairs):
        raise InvalidInputError("EMPTY_INPUT", "There are no CSV or JSON Lines files there.")
    return data
