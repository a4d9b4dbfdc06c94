import asyncio

import numpy as np
import pytest
from tests.urgency.pair.helpers import BradleyTerry, SimulatedModel, numbered
from tests.urgency.pair.simulation import simulate

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.inbox.records import Level
from inbox_triage.triage.order import win_rates
from inbox_triage.urgency.cache import ContentCache
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.pair.cascade import close_pairs
from inbox_triage.urgency.pair.judge import Judge
from inbox_triage.urgency.pair.settings import PairSettings
from inbox_triage.urgency.pair.tournament import PairComparator
from inbox_triage.urgency.runtime import Job


async def compare(model, cases, scores=None, job=None, cache=None, **settings):
    comparator = PairComparator(Judge(model, cache or ContentCache(10_000)), BradleyTerry(), PairSettings(**settings))
    return await comparator.compare(cases, scores or falling(len(cases)), job or Job())


def falling(count):
    return list(np.linspace(99, 1, count))


async def scoring_matrix(count):
    return (await BradleyTerry().compare([], falling(count), Job())).matrix


async def test_eta_is_the_difference_of_the_two_orders():
    yes = {(0, 1): 0.9, (1, 0): 0.6}
    result = await compare(SimulatedModel(lambda *pair: np.log([yes[pair], 1 - yes[pair]])), numbered(2))
    assert result.matrix == pytest.approx(np.array([[0.5, 0.35], [0.65, 0.5]]))
    assert (result.faults, result.version) == ((), "simulated")


async def test_rewards_count_only_by_their_difference():
    model = SimulatedModel(lambda anchor, reply: [30 + reply])
    model.is_reward = True
    assert (await compare(model, numbered(2))).matrix[1, 0] == pytest.approx(1 / (1 + np.exp(-1)))


async def test_the_full_tournament_overrules_the_scoring_model_in_batches_that_start_alike():
    model = SimulatedModel()
    result = await compare(model, numbered(30), tournament="full")
    assert list(np.argsort(win_rates(result.matrix))) == list(range(30))
    assert [len(batch) for batch in model.batches] == [29] * 30
    assert all(len({prompt.question.split("\n")[0] for prompt in batch}) == 1 for batch in model.batches)


@pytest.mark.parametrize(("tournament", "most"), [("full", 2 * 29), ("cascade", 12)])
async def test_one_new_message_costs_at_most_two_prompts_for_each_other(tournament, most):
    cache, model, cases, scores = ContentCache(10_000), SimulatedModel(), numbered(30), falling(30)
    before = (cases[:15] + cases[16:], scores[:15] + scores[16:])
    await compare(SimulatedModel(), *before, cache=cache, tournament=tournament)
    cached = await compare(model, cases, cache=cache, tournament=tournament)
    assert len(model.prompts) == most
    assert np.array_equal(cached.matrix, (await compare(SimulatedModel(), cases, tournament=tournament)).matrix)


async def test_tenants_share_no_answers():
    cache, model = ContentCache(100), SimulatedModel()
    for tenant in ("a", "b", "a"):
        await compare(model, numbered(2), job=Job(tenant), cache=cache)
    assert len(model.prompts) == 4


async def test_the_cascade_asks_a_fifth_the_top_and_the_neighbours():
    model, pairs = SimulatedModel(), close_pairs(range(30))
    await compare(model, numbered(30))
    assert len(model.prompts) == 2 * len(pairs) == 870 // 5
    assert (0, 5) in pairs and (20, 21) in pairs and (0, 29) not in pairs


async def test_the_cascade_is_as_good_as_the_full_tournament():
    found = await simulate(30, "by message", 0.8)
    assert found["judge accuracy"] == pytest.approx(0.88, abs=0.02)
    assert found["cascade", "as sorted"] >= found["full", "as sorted"] - 0.02
    assert found["cascade", "as sorted"] > found["scoring model", "as sorted"] + 0.03


async def test_the_input_order_does_not_matter_even_among_equal_scores():
    cases, order = numbered(20), np.random.default_rng(0).permutation(20)
    straight = await compare(SimulatedModel(), cases, [50] * 20)
    shuffled = await compare(SimulatedModel(), [cases[row] for row in order], [50] * 20)
    assert shuffled.matrix == pytest.approx(straight.matrix[np.ix_(order, order)], abs=1e-6)


async def test_a_huge_inbox_costs_a_bounded_number_of_prompts():
    model = SimulatedModel()
    result = await compare(model, numbered(500), tournament="full")
    assert (len(model.prompts), result.faults) == (594, ("TOURNAMENT_TOO_LARGE",))


@pytest.mark.parametrize("cases", [numbered(1), [Case("case 0"), Case("case 1 " * 2000)], [Case("case 0"), Case(" ")]])
async def test_a_lone_empty_or_overlong_message_is_left_to_the_scoring_model(cases):
    model = SimulatedModel()
    result = await compare(model, cases)
    assert np.array_equal(result.matrix, await scoring_matrix(len(cases)))
    assert (model.prompts, result.faults) == ([], ())


async def test_an_unanswered_pair_follows_the_others_and_is_reported():
    model = SimulatedModel(lambda a, b: [np.nan if (a, b) == (0, 1) else b - a, 0])
    result = await compare(model, numbered(3))
    assert 0 < result.matrix[0, 1] == pytest.approx(1 - result.matrix[1, 0])
    assert result.matrix[0, 2] < 0.5
    assert result.faults == ("PAIR_MODEL_NO_ANSWER",)


class Stalling(SimulatedModel):
    async def read(self, prompts, answers):
        if len(self.batches) == 2:
            await asyncio.Event().wait()
        return await super().read(prompts, answers)


async def test_a_slow_model_falls_back_and_the_next_sort_goes_on_from_there():
    cache, model = ContentCache(100), SimulatedModel()
    result = await compare(Stalling(), numbered(4), cache=cache, timeout_seconds=1)
    assert np.array_equal(result.matrix, await scoring_matrix(4))
    assert (result.faults, result.version) == (("PAIR_MODEL_TIMEOUT",), "")
    await compare(model, numbered(4), cache=cache)
    assert len(model.prompts) == 6


async def test_raised_levels_outlive_a_failure_of_the_pairs():
    def answer(number, other=None):
        if other is not None:
            raise UnavailableError("PAIR_MODEL_FAILED", "down")
        return np.eye(6)[number]

    result = await compare(SimulatedModel(answer), numbered(2), raise_levels=True)
    assert result.raised == {0: Level.EMERGENCY, 1: Level.WITHIN_HOURS}
    assert result.faults == ("PAIR_MODEL_FAILED",)
    assert np.array_equal(result.matrix, await scoring_matrix(2))
