import random

import pytest
from tests.urgency.pair.helpers import SimulatedModel, numbered

from inbox_triage.evaluation.pair_checks import check_judge, check_pair_model, draw_pairs
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.records import Chart, ChartFact
from inbox_triage.urgency.cache import ContentCache
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Example, Labelled, Pair
from inbox_triage.urgency.pair.judge import Judge
from inbox_triage.urgency.runtime import Job


async def test_eta_removes_a_liking_for_the_second_message():
    cases, model = numbered(5), SimulatedModel(lambda first, second: [second - first + 2.5, 0])
    figures = await check_judge(Judge(model, ContentCache(100)), [Pair(c, cases[0]) for c in cases[1:]], Job())
    assert (figures["accuracy_without_eta"], figures["position_bias_without_eta"]) == (0.75, 0.5)
    assert (figures["accuracy"], figures["position_bias"]) == (1, 0)
    assert len(model.prompts) == 8 and "chart_effect" not in figures


async def test_a_difference_that_is_only_in_the_chart_goes_with_the_chart():
    less, more = (Case("I hit my head", Chart(facts=(ChartFact(f"case {number}"),))) for number in range(2))
    model = SimulatedModel(lambda first=0, second=0: [second - first, 0])
    figures = await check_judge(Judge(model, ContentCache(100)), [Pair(more, less)], Job())
    assert (figures["accuracy"], figures["accuracy_without_chart"], figures["chart_effect"]) == (1, 0.5, 0.5)


def test_pairs_are_distinct_and_far_enough_apart():
    cases = numbered(6)
    data = Labelled(
        [Example(c, score) for c, score in zip(cases, (50, 0, 20, 39), strict=False)], [Pair(*cases[4:])], 20
    )
    drawn = [(cases.index(pair.more), cases.index(pair.less)) for pair in draw_pairs(data, 99, random.Random(0))]
    assert sorted(drawn) == [(0, 1), (0, 2), (2, 1), (3, 1), (4, 5)]


def test_data_of_one_level_is_refused():
    with pytest.raises(InvalidInputError, match="different urgency"):
        check_pair_model(Labelled([Example(case, 1) for case in numbered(3)]), "unused", 10)
