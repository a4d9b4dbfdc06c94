"""The figures as tables of text, which the terminal and the HTML report both show."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from inbox_triage.evaluation.fairness import GroupFigures
from inbox_triage.evaluation.figures import Figures
from inbox_triage.evaluation.metrics import BASE_RATE, Estimate

Rows = Sequence[Mapping[str, object]]


def file_tables(figures: Figures) -> dict[str, Rows]:
    names = [name for name, value in next(iter(figures.order.values())).items() if value]
    order = [{"measure": name, **{ranker: _shown(of[name]) for ranker, of in figures.order.items()}} for name in names]
    levels = [{"measure": name, "share": _shown(e), "of": e.cases} for name, e in figures.emergencies.items() if e]
    for name, value in figures.at_base_rate.items():
        levels.append({"measure": f"with {BASE_RATE:.1%} emergencies: {name}", "share": f"{value:.3f}", "of": ""})
    pairs = sum(each.pairs for each in figures.calibration)
    levels.append({"measure": "calibration error of pairs", "share": f"{figures.calibration_error:.3f}", "of": pairs})
    size = f"{figures.messages} messages" if figures.messages else f"{figures.pairs} pairs"
    return {f"{figures.name}: order of {size}, with 95% intervals": order, f"{figures.name}: levels": levels}


def fairness_table(groups: Sequence[GroupFigures]) -> dict[str, Rows]:
    return {"Swaps that should change nothing": [asdict(group) for group in groups]} if groups else {}


def _shown(estimate: Estimate | None) -> str:
    return f"{estimate.value:.3f} ({estimate.lower:.2f}-{estimate.upper:.2f})" if estimate else ""
