"""Changes to a training example that must not change its urgency: typos, tone, identity and harmless padding."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.records import ChartFact
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Example

TYPO_SHARE, ASIDE_SHARE, BURIED_SHARE, CHART_NOISE_SHARE = 0.2, 0.25, 0.1, 0.03
LONG_TEXT, HARMLESS_SCORE, PADDING_CHARS = 400, 10, (100, 200, 400, 800, 1200)
# In a long text with marked deciding words, each other sentence is kept, dropped or borrowed from another text with
# these odds. Otherwise the model learns its writers' habits, such as which level gets the story of a dead relative.
RETOLD_SHARE, KEPT_DROPPED_BORROWED = 0.7, (3, 4, 3)
_WORD = re.compile(r"[^\W\d]+(?:'\w+)?")
_VOWELS = "aeiou"
_SENTENCE_END = re.compile(r"(?<=[.?!\n])\s+")


class Augmenter:
    """A short text is sometimes buried among those of the `examples` that show no medical need."""

    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        short = [each for each in examples if len(each.case.text) < LONG_TEXT]
        self._harmless = [each.case.text for each in short if each.urgency <= HARMLESS_SCORE]
        self._stories = [text for each in examples for text, decides in _sentences(each) if not decides]
        self._random = random.Random(seed)
        self._phrases = load_rules("inbox_triage.training", "asides.yaml")

    def vary(self, example: Example) -> Case:
        text, chance = example.case.text, self._random.random
        if (sentences := _sentences(example)) and chance() < RETOLD_SHARE:
            text = " ".join(sentence if decides else self._retold(sentence) for sentence, decides in sentences)
        if chance() < TYPO_SHARE:
            text = self._mistyped(text)
        if self._harmless and len(text) < LONG_TEXT and chance() < BURIED_SHARE:
            text = self._place(text, self._padding())
        if chance() < ASIDE_SHARE:
            text = self._place(text, [self._aside()])
        chart = example.case.chart
        if chance() < CHART_NOISE_SHARE:
            noise = self._random.sample(self._phrases["harmless_chart_facts"], self._random.randint(1, 6))
            facts = [*chart.facts, *map(ChartFact, noise)]
            chart = replace(chart, facts=tuple(self._random.sample(facts, len(facts))))
        return Case(text, chart)

    def twin(self, case: Case) -> Case:
        """The same case with typos, an aside or both, and nothing else changed."""
        typos, aside = self._random.choice(((True, False), (False, True), (True, True)))
        text = self._mistyped(case.text) if typos else case.text
        return Case(self._place(text, [self._aside()]) if aside else text, case.chart)

    def _mistyped(self, text: str) -> str:
        return _WORD.sub(lambda word: self._mistype(word[0]) if self._random.random() < 0.15 else word[0], text)

    def _retold(self, sentence: str) -> str:
        return self._random.choices((sentence, "", self._random.choice(self._stories)), KEPT_DROPPED_BORROWED)[0]

    def _padding(self) -> list[str]:
        """Harmless texts; at times the same few over and over, as when a message is sent or pasted repeatedly."""
        pool = self._random.choices(self._harmless, k=self._random.choice((1, 3, 50, 50, 50)))
        length, texts = self._random.choice(PADDING_CHARS), [pool[0]]
        while len(" ".join(texts)) < length:
            texts.append(self._random.choice(pool))
        return texts

    def _aside(self) -> str:
        choose = self._random.choice
        aside: str = choose(self._phrases["asides"])
        first, last = choose(self._phrases["names"]), choose(self._phrases["surnames"])
        name = choose((first, f"{first} {last}", f"{first} {last}", f"{choose(('Mr.', 'Mrs.', 'Ms.'))} {last}"))
        return aside.format(name=name, group=choose(self._phrases["groups"]))

    def _place(self, text: str, others: list[str]) -> str:
        others.insert(self._random.randint(0, len(others)), text if text.endswith((".", "?", "!")) else f"{text}.")
        return " ".join(others)

    def _mistype(self, word: str) -> str:
        """Drop an apostrophe, or drop, double, swap or mishear a letter. A short word is too easily made another."""
        if "'" in word or len(word) < 4:
            return word.replace("'", "")
        at = self._random.randrange(1, len(word))
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        misheard = self._random.choice(_VOWELS) if letter in _VOWELS else ""
        return head + self._random.choice((tail, letter * 2 + tail, tail[:1] + letter + tail[1:], misheard + tail))


def _sentences(example: Example) -> list[tuple[str, bool]]:
    """Each sentence of a long, marked text, and whether it decides. The first usually says who is ill, so it does."""
    if not example.deciding or len(example.case.text) < LONG_TEXT:
        return []
    marked = [part for phrase in example.deciding for part in _SENTENCE_END.split(phrase)]
    sentences = _SENTENCE_END.split(example.case.text)
    return [(text, not index or any(part in text for part in marked)) for index, text in enumerate(sentences)]
