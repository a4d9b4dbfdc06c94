"""Evaluates the configured pipeline on labelled files."""

from collections.abc import Mapping
from dataclasses import dataclass

from inbox_triage.evaluation.baselines import Ranker, by_keywords, by_length
from inbox_triage.evaluation.fairness import GroupFigures, compare_swaps, make_swaps
from inbox_triage.evaluation.figures import Figures, cases_of, measure
from inbox_triage.evaluation.predict import predict
from inbox_triage.triage.sort import Triage
from inbox_triage.urgency.labelled import Labelled
from inbox_triage.urgency.runtime import Job


@dataclass(frozen=True)
class Evaluation:
    model_version: str
    files: list[Figures]
    fairness: list[GroupFigures]


async def evaluate(
    triage: Triage, files: Mapping[str, Labelled], more_baselines: Mapping[str, Ranker], job: Job, *, fairness: bool
) -> Evaluation:
    swaps = make_swaps([example for data in files.values() for example in data.examples]) if fairness else []
    cases = [case for data in files.values() for case in cases_of(data)]
    found = await predict(triage, cases + [case for swap in swaps for case in (swap.before, swap.after)], job)
    baselines = {"length": by_length, "keywords": by_keywords, **more_baselines}
    figures = [measure(name, data, found, baselines) for name, data in files.items()]
    return Evaluation(triage.scorer.model.version, figures, compare_swaps(swaps, found) if swaps else [])
