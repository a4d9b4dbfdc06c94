"""MedPAIR's measures (Hao et al., 2025), beside pickers that know no medicine.

Its people marked the sentences that bear on a diagnosis, not on urgency.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path

import numpy as np

from inbox_triage.attribution.concordance import baselines
from inbox_triage.evaluation.medpair_files import Answers, MedpairCase, letter, read_medpair
from inbox_triage.evaluation.medpair_models import AnswerModel, Examined, UrgencyModel
from inbox_triage.urgency.scorer import Scorer

Rows = list[dict[str, object]]
_OWN, _PEOPLE = "its own top k", "people's k"


async def medpair_report(
    path: Path, scorer: Scorer, answer_model: str | None, limit: int | None, on_progress: Callable[[int, int], None]
) -> Rows:
    """The first baselines cover the whole file. The models and their baselines cover a seeded sample of `limit`."""
    cases, answers = read_medpair(path)
    if answers:
        return _recorded(answers)
    rows: Rows = [
        {"model": "none", "sentences": name, "cases": len(cases), "concordance": _mean(shares)}
        for name, shares in baselines([case.judged for case in cases]).items()
    ]
    sample = random.Random(0).sample(cases, len(cases))[:limit]
    models: list[Examined] = [UrgencyModel(scorer), *([AnswerModel(answer_model)] if answer_model else [])]
    done = count(1)
    for model in models:
        rows += await examine(model, sample, lambda: on_progress(next(done), len(models) * len(sample)))
    return rows


async def examine(model: Examined, cases: Sequence[MedpairCase], on_case: Callable[[], None]) -> Rows:
    """For each way to pick k sentences: how far people agree, and the right answers lost with the other sentences."""
    shares: dict[str, list[float]] = {_OWN: [], _PEOPLE: [], **baselines([case.judged for case in cases])}
    outcomes, chance = defaultdict(list), np.random.default_rng(0)
    for case in cases:
        judged, merits = case.judged, (await model.merits(case)).tolist()
        shares[_OWN].append(judged.concordance(merits))
        picks = {
            _OWN: judged.top(merits),
            _PEOPLE: sorted(judged.chosen),
            "random": judged.top(chance.random(len(merits)).tolist()),
            "first k": judged.top([0] * len(merits)),
            "longest k": judged.top(judged.lengths),
        }
        everything = range(len(merits))
        whole, *parts = await model.right(
            case, np.array([np.isin(everything, p) for p in (everything, *picks.values())])
        )
        for name, right in zip(picks, parts, strict=True):
            outcomes[name].append((whole, right))
        on_case()
    return [
        {
            "model": model.name,
            "sentences": name,
            "cases": len(cases),
            "concordance": _mean(shares[name]),
            "spurious rate": _lost(outcomes[name]),
        }
        for name in shares
    ]


def _recorded(answers: Sequence[Answers]) -> Rows:
    """MedPAIR's file has some answers still in their tags, which a plain comparison takes for wrong."""
    readings = {"as written": answers, "tags removed": [Answers(*map(letter, each)) for each in answers]}
    return [
        {"answers": name, "cases": len(read), "spurious rate": _lost((a == key, b == key) for a, b, key in read)}
        for name, read in readings.items()
    ]


def _mean(shares: Sequence[float]) -> str:
    """With a 95% interval."""
    if len(shares) < 2:
        return "".join(f"{share:.1%}" for share in shares)
    return f"{np.mean(shares):.1%} ± {196 * np.std(shares, ddof=1) / len(shares) ** 0.5:.1f}"


def _lost(outcomes: Iterable[tuple[bool, bool]]) -> str:
    """Right and then wrong, over right at first."""
    after = [right for was_right, right in outcomes if was_right]
    lost = after.count(False)
    return f"{lost / len(after):.1%} ({lost} of {len(after)})" if after else "no right answer to lose"
