"""MedPAIR's concordance (Hao et al., 2025): how far a picker's top k sentences are the k that people chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np


@dataclass(frozen=True, slots=True)
class Judged:
    """A text's sentences by their lengths in characters, and the positions, from 0, of those that people chose."""

    lengths: Sequence[int]
    chosen: frozenset[int]

    def top(self, merits: Sequence[float]) -> list[int]:
        """As many sentences as people chose, in reading order. Ties go to the earlier."""
        return sorted(np.argsort(-np.array(merits), kind="stable")[: len(self.chosen)].tolist())

    def concordance(self, merits: Sequence[float]) -> float:
        return len(self.chosen.intersection(self.top(merits))) / len(self.chosen)


def baselines(texts: Sequence[Judged]) -> dict[str, list[float]]:
    """Each text's concordance for the pickers that know no medicine. Random is its exact expectation."""
    return {
        "random": [len(text.chosen) / len(text.lengths) for text in texts],
        "first k": [text.concordance([0] * len(text.lengths)) for text in texts],
        "longest k": [text.concordance(text.lengths) for text in texts],
    }


@dataclass(frozen=True, slots=True)
class Concordance:
    """Means over `messages`, from 0 to 1; all are 0 when there are none."""

    messages: int = 0
    clinicians: int = 0
    model: float = 0
    random: float = 0
    first_k: float = 0
    longest_k: float = 0

    @classmethod
    def of(cls, texts: Sequence[Judged], weights: Sequence[Sequence[float]], clinicians: int) -> "Concordance":
        """The model picks the sentences that move its score most, in either direction."""
        if not texts:
            return cls(clinicians=clinicians)
        model = [text.concordance(np.abs(each).tolist()) for text, each in zip(texts, weights, strict=True)]
        return cls(len(texts), clinicians, fmean(model), *map(fmean, baselines(texts).values()))
