"""Chooses how to weigh a passage's parts, so that the cost is bounded whatever its length."""

from inbox_triage.attribution.ablation import Ask, Weights, exact
from inbox_triage.attribution.contextcite import contextcite
from inbox_triage.attribution.passage import Passage
from inbox_triage.attribution.settings import Method

MOST_EXACT_PARTS = 4
# About one window of the encoder, which never reads more at once.
_MOST_KEPT_CHARS = 1_200


async def weigh(passage: Passage, ask: Ask, method: Method) -> Weights:
    lengths = [len(text) for text in passage.texts]
    if len(lengths) <= MOST_EXACT_PARTS:
        return await exact(ask, len(lengths))
    return await contextcite(ask, len(lengths), min(0.5, _MOST_KEPT_CHARS / sum(lengths)))
