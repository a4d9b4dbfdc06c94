"""ContextCite (Cohen-Wang et al., 2024), the reference method: random ablations and a Lasso on the log-odds."""

import asyncio

import numpy as np

from inbox_triage.attribution.ablation import Ask, Masks, Vector, Weights, rank_correlation

ABLATIONS, FRESH_MASKS, PENALTY = 64, 32, 0.01
_MOST_SWEEPS, _SETTLED = 1000, 1e-6


async def contextcite(ask: Ask, keep: Vector, fresh: int = FRESH_MASKS) -> Weights:
    """`keep` is each part's chance of staying in a mask."""
    masks = np.random.default_rng(0).random((ABLATIONS + fresh, len(keep))) < keep
    scores = await ask(masks)
    values = await asyncio.to_thread(lasso, masks[:ABLATIONS], scores[:ABLATIONS])
    return Weights(values, rank_correlation(masks[ABLATIONS:] @ values, scores[ABLATIONS:]))


def lasso(masks: Masks, scores: Vector, penalty: float = PENALTY) -> Vector:
    """Coordinate descent on standardised masks, for half the mean squared error plus `penalty` times the L1 norm."""
    spread = np.where(masks.std(axis=0) > 0, masks.std(axis=0), 1)
    columns = ((masks - masks.mean(axis=0)) / spread).T
    values, unexplained = np.zeros(len(columns)), scores - scores.mean()
    for _ in range(_MOST_SWEEPS):
        before = values.copy()
        for part, column in enumerate(columns):
            best = values[part] + column @ unexplained / len(scores)
            shrunk = np.sign(best) * max(abs(best) - penalty, 0)
            unexplained -= column * (shrunk - values[part])
            values[part] = shrunk
        if np.abs(values - before).max(initial=0) < _SETTLED:
            break
    return values / spread
