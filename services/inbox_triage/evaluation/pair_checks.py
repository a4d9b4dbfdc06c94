"""Checks of a pair model before it is trusted: accuracy, position bias, and what the chart adds."""

import asyncio
import random
from collections.abc import Callable, Sequence
from contextlib import aclosing

import numpy as np
from numpy.typing import NDArray

from inbox_triage.evaluation.metrics import credit
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Labelled, Pair
from inbox_triage.urgency.pair.judge import Judge
from inbox_triage.urgency.pair.opening import open_judge
from inbox_triage.urgency.pair.settings import PairSettings
from inbox_triage.urgency.runtime import Job


def check_pair_model(
    data: Labelled,
    comparator: str,
    max_pairs: int,
    settings: PairSettings | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, float]:
    """`settings` bring a URL's model name and key. The same data always gives the same sample of pairs."""
    pairs = draw_pairs(data, max_pairs, random.Random(0))
    if not pairs:
        raise InvalidInputError("NO_PAIRS", "The data has no two messages of different urgency.")
    judge = open_judge((settings or PairSettings()).model_copy(update={"comparator": comparator}))

    async def check() -> dict[str, float]:
        async with aclosing(judge):
            return await check_judge(judge, pairs, Job(on_progress=on_progress))

    return asyncio.run(check())


def draw_pairs(data: Labelled, count: int, chance: random.Random) -> list[Pair]:
    """Up to `count` distinct pairs, each as likely as another, without listing them all."""
    examples = sorted(data.examples, key=lambda example: example.urgency)
    urgencies = np.array([example.urgency for example in examples])
    ends = np.searchsorted(urgencies, urgencies - data.least_gap, side="right").cumsum()
    starts = np.concatenate([[0], ends]).astype(int)
    total, pairs = int(starts[-1]), []
    for number in chance.sample(range(total + len(data.pairs)), min(count, total + len(data.pairs))):
        if number >= total:
            pairs.append(data.pairs[number - total])
            continue
        row = int(np.searchsorted(ends, number, side="right"))
        more, less = examples[row], examples[number - starts[row]]
        pairs.append(Pair(more.case, less.case, more.level, less.level))
    return pairs


async def check_judge(judge: Judge, pairs: Sequence[Pair], job: Job) -> dict[str, float]:
    """Position bias is accuracy with the more urgent message second, less accuracy with it first."""
    urgent_first = await judge.compare([(pair.more, pair.less) for pair in pairs], job)
    urgent_second = await judge.compare([(pair.less, pair.more) for pair in pairs], job)
    first, second = _accuracy(1 - urgent_first.forward), _accuracy(urgent_second.forward)
    accuracy = _accuracy(urgent_first.first_wins)
    figures = {
        "pairs": len(pairs),
        "unanswered": int(np.isnan(urgent_first.first_wins).sum()),
        "accuracy": accuracy,
        "accuracy_without_eta": (first + second) / 2,
        "position_bias": _accuracy(1 - urgent_second.first_wins) - accuracy,
        "position_bias_without_eta": second - first,
    }
    if any(pair.more.chart_text or pair.less.chart_text for pair in pairs):
        bare = await judge.compare([(Case(pair.more.text), Case(pair.less.text)) for pair in pairs], job)
        figures["accuracy_without_chart"] = _accuracy(bare.first_wins)
        figures["chart_effect"] = accuracy - figures["accuracy_without_chart"]
    return figures


def _accuracy(chance_of_right: NDArray[np.float64]) -> float:
    """A tie, or no answer, counts as a half."""
    return float(credit(np.nan_to_num(chance_of_right - 0.5)).mean())
