import math
import random
import re

import pytest
import torch
from tests.urgency.pair.helpers import numbered, tiny_model, tiny_trained, toy_data

from inbox_triage.inbox.errors import TriageError
from inbox_triage.training.pair_examples import hold_out, triplet_lessons
from inbox_triage.training.pair_training import lesson_loss, train_pair_model
from inbox_triage.urgency.labelled import Example, Labelled, Pair
from inbox_triage.urgency.pair.folder import PairFolder


@pytest.mark.parametrize("objective", ["sft", "reward"])
def test_each_objective_beats_its_untuned_base_on_held_out_pairs(objective):
    out, figures = tiny_trained(objective)
    assert figures["accuracy"] >= 0.9 > 0.8 > figures["base_accuracy"]
    assert PairFolder(out).read_manifest().objective == objective


def test_the_reward_loss_is_bradley_terry_around_zero():
    loss = lesson_loss(torch.tensor([[1.0], [-1.0]]), reward=True)
    assert loss.item() == pytest.approx(math.log(1 + math.exp(-2)))
    assert lesson_loss(torch.tensor([[6.0], [4.0]]), reward=True) > loss


def numbers(prompt):
    return [int(number) for number in re.findall(r"case (\d+)", prompt.question + prompt.reply)]


def test_a_triplets_anchor_lies_between_its_two_ends():
    data = Labelled([Example(case, number) for number, case in enumerate(numbered(100))], least_gap=20)
    lessons = [(*numbers(high), *numbers(low)) for high, low in triplet_lessons(data, 90, random.Random(0))]
    assert sum(anchor == other for anchor, _, other, _ in lessons) == 60
    assert all(more >= anchor + 10 and less <= other - 10 for anchor, more, other, less in lessons)


def test_bare_pairs_train_a_reward_model_too():
    less, more = numbered(2)
    ((high, low),) = triplet_lessons(Labelled(pairs=[Pair(more, less)]), 10, random.Random(0))
    assert (numbers(high), numbers(low)) == ([0, 1], [1, 0])


def test_no_held_out_text_is_trained_on():
    cases = numbered(150)
    training, test = hold_out(Labelled([Example(case, 0) for case in cases + cases[:50]]))
    assert len(test.examples) == 40
    assert not {each.case for each in training.examples} & {each.case for each in test.examples}


def test_refusals_come_before_any_training(tmp_path):
    def reason(**changes):
        options = {"data": toy_data(), "objective": "sft", "base": tiny_model(), "out": tmp_path / "out"} | changes
        with pytest.raises(TriageError) as error:
            train_pair_model(**options, epochs=1, max_pairs=4, seed=0, on_progress=lambda *_: pytest.fail("trained"))
        return error.value.reason

    assert reason(data=Labelled(toy_data().examples[:3])) == "TOO_FEW_EXAMPLES"
    assert reason(base=str(tmp_path / "absent")) == "NO_PAIR_MODEL"
    assert reason(out=tiny_trained("sft")[0]) == "MODEL_EXISTS"
