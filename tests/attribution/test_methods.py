import numpy as np
import pytest

from inbox_triage.attribution.ablation import all_subsets, exact, rank_correlation
from inbox_triage.attribution.contextcite import contextcite, lasso
from inbox_triage.attribution.quick import quick

OWN = np.array([1, 1.5, 7, 2, 0.5, 3, 1, 2.5])
LENGTHS = np.array([30.0, 80, 40, 120, 20, 60, 50, 70])
HALF = np.full(8, 0.5)


async def pooling(masks):
    shares = masks * LENGTHS * np.exp(OWN / 3)
    return (shares @ OWN + 1) / (shares.sum(axis=1) + 1)


def test_rank_correlation_is_spearmans():
    assert rank_correlation(np.array([1.0, 2, 2, 4]), np.array([1.0, 30, 20, 400])) == pytest.approx(0.9**0.5)
    assert rank_correlation(np.zeros(3), np.arange(3.0)) == 0


def test_lasso_shrinks_orthogonal_effects_by_the_penalty():
    masks = all_subsets(3)
    assert lasso(masks, masks @ [2, -1, 0.015]) == pytest.approx([1.98, -0.98, 0])


async def test_both_methods_come_close_to_the_exact_weights():
    truth = (await exact(pooling, 8)).values
    for found in (await quick(pooling, LENGTHS, 8, HALF), await contextcite(pooling, HALF)):
        assert found.values == pytest.approx(truth, abs=0.35)
        assert found.fidelity > 0.7


async def test_fidelity_is_low_for_a_model_that_no_weights_describe():
    async def noise(masks):
        return np.random.default_rng(1).normal(size=len(masks))

    assert (await quick(noise, LENGTHS, 8, HALF)).fidelity < 0.6
    assert (await contextcite(noise, HALF)).fidelity < 0.6


async def test_quick_reads_under_half_of_what_contextcite_does():
    read = []

    async def counting(masks):
        read.append((masks @ LENGTHS).sum())
        return await pooling(masks)

    await quick(counting, LENGTHS, 8, HALF)
    await contextcite(counting, HALF, fresh=0)
    assert read[0] < read[1] / 2
