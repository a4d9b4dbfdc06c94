"""The default method: read each part alone, then correct that first guess with a few well-spread ablations.

An encoder that pools its tokens scores a text near a weighted mean of its sentences' own scores, and reading every
sentence alone costs little more than reading the text once. A Gaussian process around that mean learns the rest from
the ablations. The weights are the straight-line fit to it, so they mean what ContextCite's do.
"""

import asyncio
from dataclasses import dataclass

import numpy as np

from inbox_triage.attribution.ablation import Ask, Masks, Vector, Weights, rank_correlation

SPREAD_MASKS, FRESH_MASKS = 14, 10
_MOST_EXTRA_MASKS, _CANDIDATES = 24, 64
# How strongly an urgent sentence outweighs its neighbours, and whether a long one does: the fit mixes all six.
_POOLINGS = [(pull, by_length) for pull in (0, 0.5, 1.5) for by_length in (0, 1)]
# What the first guess may be off by, in log-odds: through the parts' own effects, and through the model's roughness.
_EFFECTS, _NOISE = 0.2, 0.1


@dataclass(frozen=True)
class _Guess:
    """`alone` is each part's score by itself. The first `sentences` parts are sentences, and the rest chart facts."""

    alone: Vector
    empty: float
    lengths: Vector
    sentences: int
    keep: Vector

    def weights(self, masks: Masks, scores: Vector, imagined: Masks) -> Vector:
        seen, both = len(masks), np.vstack([masks, imagined])
        mean, trends, effects = self._describe(both)
        overlap = effects @ effects[:seen].T
        covariance = trends @ trends[:seen].T + _EFFECTS**2 * (overlap + overlap**2)
        surprise = np.linalg.solve(covariance[:seen] + _NOISE**2 * np.eye(seen), scores - mean[:seen])
        predicted, centred = mean[seen:] + covariance[seen:] @ surprise, imagined - imagined.mean(axis=0)
        return np.linalg.solve(centred.T @ centred + 1e-6 * np.eye(len(self.alone)), centred.T @ predicted)

    def _describe(self, masks: Masks) -> tuple[Vector, Vector, Vector]:
        """For each mask: the guess, the ways in which the guess as a whole may be off, and the parts' own effects."""
        said, charted = masks[:, : self.sentences], masks[:, self.sentences :]
        pooled = np.column_stack([self._pooled(said, *pooling) for pooling in _POOLINGS])
        mean = pooled.mean(axis=1)
        chart = charted @ (self.alone[self.sentences :] - self.empty) / np.sqrt(max(charted.shape[1], 1))
        count = masks.sum(axis=1) / np.sqrt(2 * self.keep.sum())
        trends = np.column_stack([(pooled.T - mean).T / 2, 0.3 * mean, 0.3 * chart, 0.2 * count, np.full_like(mean, 2)])
        sizes = (self.lengths / self.lengths.mean()) ** 0.25
        sizes[self.sentences :] /= 2
        effects = (masks - self.keep) / np.sqrt(self.keep * (1 - self.keep)) * sizes / np.linalg.norm(sizes)
        return mean, trends, effects

    def _pooled(self, said: Masks, pull: float, by_length: float) -> Vector:
        alone = self.alone[: self.sentences]
        shares = self.lengths[: self.sentences] ** by_length * np.exp(pull * (alone - self.alone.max()))
        total = said @ shares
        mean: Vector = np.divide(said @ (shares * alone), total, out=np.full(len(said), self.empty), where=total > 0)
        return mean


async def quick(ask: Ask, lengths: Vector, sentences: int, keep: Vector) -> Weights:
    """`keep` is each part's chance of staying in a mask.

    Fidelity is that of weights fitted without the fresh masks. The weights returned then learn from those too.
    """
    parts = len(lengths)
    spread, fresh, imagined = await asyncio.to_thread(_plan, sentences, keep)
    masks = np.vstack([np.ones((1, parts), dtype=bool), spread, fresh])
    answers = await ask(np.vstack([np.eye(parts + 1, parts, dtype=bool), masks]))
    guess, scores = _Guess(answers[:parts], answers[parts], lengths, sentences, keep), answers[parts + 1 :]
    first = await asyncio.to_thread(guess.weights, masks[: -len(fresh)], scores[: -len(fresh)], imagined)
    final = await asyncio.to_thread(guess.weights, masks, scores, imagined) if np.ptp(answers) else np.zeros(parts)
    return Weights(final, rank_correlation(fresh @ first, scores[-len(fresh) :]) if np.ptp(answers) else 1)


def _plan(sentences: int, keep: Vector) -> tuple[Masks, Masks, Masks]:
    """The masks to fit on, the fresh ones, and those on which only the fit is asked. All keep some sentence.

    A chart fact says little when read alone, so each buys one more mask.
    """
    parts, random = len(keep), np.random.default_rng(0)
    imagined = random.random((max(1024, 8 * parts), parts)) < keep
    imagined = imagined[imagined[:, :sentences].any(axis=1) | (sentences < 2)]
    distinct = imagined[np.sort(np.unique(np.packbits(imagined, axis=1), axis=0, return_index=True)[1])]
    distinct = distinct[distinct.sum(axis=1) != parts]
    fresh, candidates = distinct[:FRESH_MASKS], distinct[FRESH_MASKS:][:_CANDIDATES]
    return _most_telling(candidates, SPREAD_MASKS + min(parts - sentences, _MOST_EXTRA_MASKS)), fresh, imagined


def _most_telling(candidates: Masks, count: int) -> Masks:
    """Pick, one at a time, the mask that would most reduce a linear fit's doubt about the weights."""
    rows = np.column_stack([np.ones(len(candidates)), 2.0 * candidates - 1])
    doubt, chosen = rows.copy(), list[int]()
    for _ in range(min(count, len(rows))):
        spread = (doubt * rows).sum(axis=1) + 2
        gains = ((doubt[:, 1:] ** 2).sum(axis=1) / spread).round(9)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        doubt -= np.outer(rows @ doubt[best], doubt[best]) / spread[best]
    return candidates[chosen]
