"""Changes to a training example that must not change its urgency: typos, tone, identity and harmless padding."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.records import ChartFact
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Example

TYPO_SHARE, ASIDE_SHARE, BURIED_SHARE, CHART_NOISE_SHARE = 0.1, 0.2, 0.03, 0.03
SHORT_TEXT, LONG_TEXT, HARMLESS_SCORE = 160, 400, 10
# In a long text with marked deciding words, each other sentence is kept, dropped or borrowed from another text with
# these odds. Otherwise the model learns its writers' habits, such as which level gets the story of a dead relative.
RETOLD_SHARE, KEPT_DROPPED_BORROWED = 0.7, (3, 4, 3)
_SENTENCE_END = re.compile(r"(?<=[.?!\n])\s+")


class Augmenter:
    """A short finding is sometimes buried among those of the `examples` that show no medical need."""

    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self._harmless = [each.case.text for each in examples if each.urgency <= HARMLESS_SCORE]
        self._stories = [text for each in examples for text, decides in _sentences(each) if not decides]
        self._random = random.Random(seed)
        self._phrases = load_rules("inbox_triage.training", "asides.yaml")

    def vary(self, example: Example) -> Case:
        text, chance = example.case.text, self._random.random
        if (sentences := _sentences(example)) and chance() < RETOLD_SHARE:
            text = " ".join(sentence if decides else self._retold(sentence) for sentence, decides in sentences)
        if chance() < TYPO_SHARE:
            text = " ".join(self._mistype(word) if chance() < 0.15 else word for word in text.split(" "))
        if self._harmless and len(text) < SHORT_TEXT and chance() < BURIED_SHARE:
            text = self._place(text, self._random.choices(self._harmless, k=self._random.choice((1, 2, 3, 5, 10))))
        if chance() < ASIDE_SHARE:
            text = self._place(text, [self._aside()])
        chart = example.case.chart
        if chance() < CHART_NOISE_SHARE:
            noise = self._random.sample(self._phrases["harmless_chart_facts"], self._random.randint(1, 6))
            facts = [*chart.facts, *map(ChartFact, noise)]
            chart = replace(chart, facts=tuple(self._random.sample(facts, len(facts))))
        return Case(text, chart)

    def _retold(self, sentence: str) -> str:
        return self._random.choices((sentence, "", self._random.choice(self._stories)), KEPT_DROPPED_BORROWED)[0]

    def _aside(self) -> str:
        choose = self._random.choice
        aside: str = choose(self._phrases["asides"])
        return aside.format(name=choose(self._phrases["names"]), group=choose(self._phrases["groups"]))

    def _place(self, text: str, others: list[str]) -> str:
        others.insert(self._random.randint(0, len(others)), text if text.endswith((".", "?", "!")) else f"{text}.")
        return " ".join(others)

    def _mistype(self, word: str) -> str:
        """Drop, double or swap a letter. Numbers and short words such as "no" carry too much meaning to touch."""
        if len(word) < 5 or not word.isalpha():
            return word
        at = self._random.randrange(1, len(word) - 1)
        middle = self._random.choice((word[at + 1], word[at] * 2 + word[at + 1], word[at + 1] + word[at]))
        return word[:at] + middle + word[at + 2 :]


def _sentences(example: Example) -> list[tuple[str, bool]]:
    """Each sentence of a long, marked text, and whether it decides. The first usually says who is ill, so it does."""
    if not example.deciding or len(example.case.text) < LONG_TEXT:
        return []
    marked = [part for phrase in example.deciding for part in _SENTENCE_END.split(phrase)]
    sentences = _SENTENCE_END.split(example.case.text)
    return [(text, not index or any(part in text for part in marked)) for index, text in enumerate(sentences)]
