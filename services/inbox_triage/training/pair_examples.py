"""Pairs and triplets to train a pair model on, from levelled messages."""

import random
from bisect import bisect_left, bisect_right
from typing import TypeVar

from inbox_triage.evaluation.pair_checks import draw_pairs
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.urgency.labelled import Labelled
from inbox_triage.urgency.pair.prompts import Prompt, pair_prompt

Row = TypeVar("Row")
Lesson = tuple[Prompt, Prompt]
"""A prompt whose answer should be high, and its counterpart whose answer should be low."""

_FOLDS = 5
_LONGEST_BLOCK = 100
# On the rubric's scale, this puts the two ends of a triplet at least as far apart as those of a pair.
_ANCHOR_GAP = 0.5
_LEAST_SHARE_OF_PAIRS = 1 / 3


def hold_out(data: Labelled) -> tuple[Labelled, Labelled]:
    """Keep every fifth block of rows for the test, since neighbours in a file are often near copies.

    No text of the test stays in the training part.
    """
    test = Labelled(_last_fold(data.examples), _last_fold(data.pairs), data.least_gap)
    seen = {each.case.text for each in test.examples} | {c.text for p in test.pairs for c in (p.more, p.less)}
    examples = [each for each in data.examples if each.case.text not in seen]
    pairs = [pair for pair in data.pairs if not {pair.more.text, pair.less.text} & seen]
    return Labelled(examples, pairs, data.least_gap), test


def pair_lessons(data: Labelled, count: int, chance: random.Random, *, reward: bool = False) -> list[Lesson]:
    """Both orders of each pair, so that a liking for one position earns nothing."""
    return [
        (pair_prompt(pair.less, pair.more, reward=reward), pair_prompt(pair.more, pair.less, reward=reward))
        for pair in draw_pairs(data, count, chance)
    ]


def triplet_lessons(data: Labelled, count: int, chance: random.Random) -> list[Lesson]:
    """An anchor with a more and a less urgent message.

    The top and bottom levels anchor no triplet, and a bare pair has no third message. So a part of the lessons are
    pairs in which each side anchors the other, as in a sort.
    """
    examples = sorted(data.examples, key=lambda example: example.urgency)
    urgencies, gap = [example.urgency for example in examples], data.least_gap * _ANCHOR_GAP
    anchors = [each for each in examples if urgencies[0] + gap <= each.urgency <= urgencies[-1] - gap]
    if not anchors:
        return pair_lessons(data, count, chance, reward=True)
    share = max(_LEAST_SHARE_OF_PAIRS, len(data.pairs) / (len(data.pairs) + len(examples)))
    lessons = pair_lessons(data, round(count * share), chance, reward=True)
    for anchor in chance.choices(anchors, k=count - len(lessons)):
        more = examples[chance.randrange(bisect_left(urgencies, anchor.urgency + gap), len(examples))]
        less = examples[chance.randrange(bisect_right(urgencies, anchor.urgency - gap))]
        lessons.append(
            (pair_prompt(anchor.case, more.case, reward=True), pair_prompt(anchor.case, less.case, reward=True))
        )
    return list(dict.fromkeys(lessons))


def too_few() -> InvalidInputError:
    return InvalidInputError("TOO_FEW_EXAMPLES", "Too few messages of different urgency to train on and to test on.")


def _last_fold(rows: list[Row]) -> list[Row]:
    block = max(1, min(_LONGEST_BLOCK, len(rows) // (4 * _FOLDS)))
    return [row for index, row in enumerate(rows) if index // block % _FOLDS == _FOLDS - 1]
