"""Plots a simulation's waits by true level."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from inbox_triage.evaluation.clinic import Traffic
from inbox_triage.evaluation.metrics import Floats
from inbox_triage.evaluation.simulation import BREACH_HOURS
from inbox_triage.inbox.records import Level

_STYLES = (("#8a949c", "s"), ("#d9912b", "^"), ("#5aa37a", "D"), ("#1f5f8b", "o"))
_SHORTEST_SHOWN = 1 / 60


def plot_waits(runs: Mapping[float, tuple[Traffic, Mapping[str, Floats]]]) -> bytes:
    """A PNG with one panel a load: each policy's median wait, and a line up to its 90th percentile."""
    figure, image = Figure((4.2 * len(runs), 3.8), layout="constrained"), io.BytesIO()
    panels = figure.subplots(1, len(runs), sharey=True, squeeze=False)[0]
    for axes, (load, (traffic, waits)) in zip(panels, runs.items(), strict=True):
        levels = np.unique(traffic.true_level)
        for index, ((name, hours), (colour, marker)) in enumerate(zip(waits.items(), _STYLES, strict=True)):
            spans = [np.quantile(hours[traffic.true_level == level], (0.5, 0.9)) for level in levels]
            median, high = np.array(spans).clip(_SHORTEST_SHOWN).T
            axes.vlines(levels + (index - 1.5) / 6, median, high, colour)
            axes.plot(levels + (index - 1.5) / 6, median, marker, color=colour, label=name)
        axes.axhline(BREACH_HOURS, color="black", linestyle=":", linewidth=1)
        axes.set(title=f"{load:.0%} load", xlabel="true level", yscale="log", xticks=list(Level))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks([1 / 60, 1 / 6, 1, 8, 72, 720], ["1 min", "10 min", "1 h", "8 h", "72 h", "30 days"])
    panels[0].set_ylabel("wait: median, up to the 90th percentile")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
