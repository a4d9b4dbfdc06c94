"""Changes to a training case that must not change its urgency: typos, tone, identity and harmless padding."""

import random
from collections.abc import Sequence
from dataclasses import replace

from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.records import ChartFact
from inbox_triage.urgency.case import Case

TYPO_SHARE, ASIDE_SHARE, BURIED_SHARE, CHART_NOISE_SHARE = 0.08, 0.2, 0.06, 0.05
SHORT_TEXT = 160


class Augmenter:
    """`harmless` are texts of no medical need, among which a short finding is sometimes buried."""

    def __init__(self, harmless: Sequence[str], seed: int) -> None:
        self._harmless = harmless
        self._random = random.Random(seed)
        self._phrases = load_rules("inbox_triage.training", "asides.yaml")

    def vary(self, case: Case) -> Case:
        text, chance = case.text, self._random.random
        if chance() < TYPO_SHARE:
            text = " ".join(self._mistype(word) if chance() < 0.15 else word for word in text.split(" "))
        if chance() < ASIDE_SHARE:
            text = self._place(text, [self._aside()])
        if self._harmless and len(text) < SHORT_TEXT and chance() < BURIED_SHARE:
            text = self._place(text, self._random.choices(self._harmless, k=self._random.choice((1, 2, 3, 4, 6))))
        return Case(text, self._with_chart_noise(case).chart if chance() < CHART_NOISE_SHARE else case.chart)

    def _aside(self) -> str:
        choose = self._random.choice
        aside: str = choose(self._phrases["asides"])
        return aside.format(name=choose(self._phrases["names"]), group=choose(self._phrases["groups"]))

    def _with_chart_noise(self, case: Case) -> Case:
        noise = self._random.sample(self._phrases["harmless_chart_facts"], self._random.randint(1, 6))
        facts = [*case.chart.facts, *map(ChartFact, noise)]
        self._random.shuffle(facts)
        return Case(case.text, replace(case.chart, facts=tuple(facts)))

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
