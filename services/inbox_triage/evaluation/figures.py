"""Everything that `evaluate` says about one labelled file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from inbox_triage.evaluation import metrics
from inbox_triage.evaluation.baselines import Ranker
from inbox_triage.evaluation.metrics import CalibrationBin, Estimate
from inbox_triage.inbox.errors import TooLargeError
from inbox_triage.inbox.records import Level
from inbox_triage.triage.items import Assessment
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Example, Labelled
from inbox_triage.urgency.model import POINTS_PER_LOG_ODDS

OURS = "inbox-triage"
MAX_EXAMPLES = 10_000

Measures = dict[str, Estimate | None]


@dataclass
class Figures:
    """`order` has each ranker's measures. `levels` counts, for each label, the messages at each of our levels."""

    name: str
    messages: int
    pairs: int
    order: dict[str, Measures]
    emergencies: Measures = field(default_factory=dict)
    at_base_rate: dict[str, float] = field(default_factory=dict)
    calibration_error: float = 0.0
    calibration: list[CalibrationBin] = field(default_factory=list)
    levels: dict[str, list[int]] = field(default_factory=dict)


def cases_of(data: Labelled) -> list[Case]:
    if len(data.examples) > MAX_EXAMPLES:
        raise TooLargeError("TOO_MANY_EXAMPLES", f"A file to evaluate holds at most {MAX_EXAMPLES:,} messages.")
    cases = [example.case for example in data.examples] + [c for pair in data.pairs for c in (pair.more, pair.less)]
    return list(dict.fromkeys(cases))


def measure(name: str, data: Labelled, found: Mapping[Case, Assessment], baselines: Mapping[str, Ranker]) -> Figures:
    cases = cases_of(data)
    scores = {OURS: {case: found[case].score for case in cases}}
    scores |= {ranker: dict(zip(cases, rank(cases), strict=True)) for ranker, rank in baselines.items()}
    order = {ranker: (_of_pairs if data.pairs else _of_examples)(data, given) for ranker, given in scores.items()}
    figures = Figures(name, len(data.examples), len(data.pairs), order)
    figures.calibration_error, figures.calibration = metrics.calibration(
        _margins(data, scores[OURS]) / POINTS_PER_LOG_ODDS
    )
    figures.emergencies = _emergencies(data.examples, found)
    recall, false_alarms = figures.emergencies["emergency recall"], figures.emergencies["false alarms, all others"]
    if recall and false_alarms:
        alarms, precision = metrics.at_base_rate(recall.value, false_alarms.value)
        figures.at_base_rate = {"messages that alarm": alarms, "alarms that are real": precision}
    by_urgency = sorted(data.examples, key=lambda example: -example.urgency)
    counts = Counter((_label(example), found[example.case].level) for example in by_urgency)
    figures.levels = {label: [counts[label, level] for level in Level] for label, _ in counts}
    return figures


def _outranks(data: Labelled) -> metrics.Flags:
    urgency = np.array([example.urgency for example in data.examples])
    return np.asarray(urgency[:, None] - urgency >= data.least_gap)


def _margins(data: Labelled, scores: Mapping[Case, float]) -> metrics.Floats:
    """For each labelled pair, the more urgent message's score minus the other's."""
    if data.pairs:
        return np.array([scores[pair.more] - scores[pair.less] for pair in data.pairs], dtype=float)
    given = np.array([scores[example.case] for example in data.examples], dtype=float)
    margins: metrics.Floats = (given[:, None] - given)[_outranks(data)]
    return margins


def _of_pairs(data: Labelled, scores: Mapping[Case, float]) -> Measures:
    right = metrics.credit(_margins(data, scores))
    gaps = np.array([p.less_level - p.more_level if p.more_level and p.less_level else 0 for p in data.pairs])
    by_gap = {name: right[(gaps >= low) & (gaps < high)] for name, (low, high) in metrics.DIFFICULTIES.items()}
    return {name: metrics.share(part) for name, part in {"pair accuracy": right, **by_gap}.items()}


def _of_examples(data: Labelled, scores: Mapping[Case, float]) -> Measures:
    """Difficulty is a gap in our levels, so a file on another scale has none; its gain is its own urgency."""
    given = np.array([scores[example.case] for example in data.examples], dtype=float)
    levels = np.array([example.level or 0 for example in data.examples], dtype=float)
    urgency = np.array([example.urgency for example in data.examples], dtype=float)
    gains, gaps = 6 - levels if levels.all() else urgency - urgency.min(), levels - levels[:, None]
    measures = {"pair accuracy": metrics.pair_accuracy(given, _outranks(data))}
    for name, (low, high) in metrics.DIFFICULTIES.items():
        measures[name] = metrics.pair_accuracy(given, (gaps >= low) & (gaps < high))
    return measures | {f"T-NDCG@{k}": metrics.inbox_t_ndcg(given, gains, k) for k in (10, 30)}


def _emergencies(examples: list[Example], found: Mapping[Case, Assessment]) -> Measures:
    """Non-urgent means level 4 to 6, or the lowest third of a file's own scale."""
    urgency = [example.urgency for example in examples] or [0]
    low = min(urgency) + (max(urgency) - min(urgency)) / 3
    real = [found[example.case] for example in examples if example.emergency]
    others = [example for example in examples if example.emergency is False]
    calm = [found[e.case] for e in others if (e.level >= Level.ROUTINE if e.level else e.urgency <= low)]
    return {
        "emergency recall": metrics.share([each.level.is_emergency for each in real]),
        "false alarms, non-urgent": metrics.share([each.level.is_emergency for each in calm]),
        "false alarms, all others": metrics.share([found[e.case].level.is_emergency for e in others]),
        "red flags, emergencies": metrics.share([bool(each.reading.red_flags) for each in real]),
        "red flags, all others": metrics.share([bool(found[e.case].reading.red_flags) for e in others]),
        "needs review": metrics.share([found[example.case].needs_review for example in examples]),
    }


def _label(example: Example) -> str:
    return f"level {example.level}" if example.level else f"urgency {example.urgency:g}"
