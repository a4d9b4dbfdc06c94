"""One self-contained HTML page of the figures and their plots. It holds no message text."""

import base64
import io
from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from inbox_triage.evaluation.figures import OURS, Figures
from inbox_triage.evaluation.tables import Rows, file_tables
from inbox_triage.inbox.records import Level

_OURS, _OTHERS = "#1f5f8b", "#9aa7b1"


def html_report(files: Sequence[Figures], more_tables: Mapping[str, Rows], version: str) -> str:
    sections = [(file_tables(figures), _plots(figures)) for figures in files] + [(dict(more_tables), "")]
    pages = Environment(loader=PackageLoader("inbox_triage.evaluation", "."), autoescape=True)
    return pages.get_template("report.html").render(sections=sections, version=version)


def _plots(figures: Figures) -> str:
    plots = [_accuracy, _reliability, *([_levels] if figures.levels else [])]
    figure, image = Figure((4 * len(plots), 3.2), layout="constrained"), io.BytesIO()
    for plot, axes in zip(plots, figure.subplots(1, len(plots)), strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        plot(axes, figures)
    figure.savefig(image, format="png", dpi=130)
    return base64.b64encode(image.getvalue()).decode()


def _accuracy(axes: Axes, figures: Figures) -> None:
    for ranker, measures in reversed(figures.order.items()):
        if found := measures["pair accuracy"]:
            axes.barh(ranker, found.value, color=_OURS if ranker == OURS else _OTHERS)
            axes.plot([found.lower, found.upper], [ranker, ranker], color="black")
    axes.axvline(0.5, color="black", linestyle=":")
    axes.set(title="Pair accuracy", xlim=(0, 1))


def _reliability(axes: Axes, figures: Figures) -> None:
    axes.plot([0.5, 1], [0.5, 1], color=_OTHERS, linestyle=":")
    axes.plot([b.confidence for b in figures.calibration], [b.accuracy for b in figures.calibration], "o-", color=_OURS)
    axes.set(title="Calibration of pairs", xlabel="the model's confidence", ylabel="share right")


def _levels(axes: Axes, figures: Figures) -> None:
    rows = list(figures.levels.values())
    axes.imshow([[count / sum(row) for count in row] for row in rows], cmap="Blues", vmax=1.6, aspect="auto")
    for y, row in enumerate(rows):
        for x, count in enumerate(row):
            axes.text(x, y, str(count or ""), ha="center", va="center")
    axes.set_xticks(range(len(Level)), [str(level) for level in Level])
    axes.set_yticks(range(len(rows)), list(figures.levels))
    axes.set(title="Messages by label and level", xlabel="our level")
