"""Chooses how to weigh a passage's parts, so that the cost is bounded whatever its length."""

import numpy as np

from inbox_triage.attribution.ablation import Ask, Vector, Weights, exact
from inbox_triage.attribution.contextcite import contextcite
from inbox_triage.attribution.passage import Passage
from inbox_triage.attribution.quick import quick
from inbox_triage.attribution.settings import Method

MOST_EXACT_PARTS = 4
# About one window of the encoder, which never reads more at once.
_KEPT_TEXT_CHARS, _KEPT_CHART_CHARS = 1_200, 600


async def weigh(passage: Passage, ask: Ask, method: Method) -> Weights:
    lengths = np.array([max(len(text), 1) for text in passage.texts], dtype=np.float64)
    if len(lengths) <= MOST_EXACT_PARTS:
        return await exact(ask, len(lengths))
    count = len(passage.sentences)
    keep = np.concatenate([_keep(lengths[:count], _KEPT_TEXT_CHARS), _keep(lengths[count:], _KEPT_CHART_CHARS)])
    return await (quick(ask, lengths, count, keep) if method == "quick" else contextcite(ask, keep))


def _keep(lengths: Vector, most_chars: int) -> Vector:
    """Half, or fewer where half would not fit a window."""
    return np.full(len(lengths), most_chars / max(lengths.sum(), 2 * most_chars))
