"""What the model read of a thread, in parts that can be left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, pairwise

from inbox_triage.attribution.sentences import Span, sentence_spans
from inbox_triage.inbox.records import Chart, ChartFact
from inbox_triage.urgency.case import MAX_TEXT_CHARS, Case
from inbox_triage.urgency.reading import Reading

MAX_SENTENCES, MAX_FACTS = 600, 100


@dataclass(frozen=True, slots=True)
class Passage:
    """Its parts are the sentences, then the chart facts; age and sex count as one fact.

    `messages` are the stretches of the text that the model also reads alone.
    """

    whole: Case
    sentences: tuple[Span, ...]
    messages: tuple[Span, ...] = ()

    @classmethod
    def of_case(cls, case: Case, messages: Sequence[Span] = ()) -> "Passage":
        """The middle of an over-long text is no part: the model does not read it. Very many sentences go in groups."""
        text, half = case.text, MAX_TEXT_CHARS // 2
        read = [(0, len(text))] if len(text) <= MAX_TEXT_CHARS else [(0, half), (len(text) - half, len(text))]
        stretches = [sentence_spans(text, start, end) for start, end in read]
        size = max(1, -(-sum(map(len, stretches)) // MAX_SENTENCES))
        groups = [spans[first : first + size] for spans in stretches for first in range(0, len(spans), size)]
        return cls(case, tuple(Span(group[0].start, group[-1].end) for group in groups), tuple(messages))

    @classmethod
    def of_reading(cls, reading: Reading) -> "Passage":
        messages, end = [], len(reading.whole.text)
        for message in reversed(reading.thread.open if len(reading.cases) > 1 else ()):
            messages.append(Span(end - len(message.text), end))
            end -= len(message.text) + bool(message.text)
        return cls.of_case(reading.whole, messages)

    @property
    def facts(self) -> list[ChartFact]:
        chart = self.whole.chart
        return [*map(ChartFact, self._who), *chart.facts[:MAX_FACTS]]

    @property
    def texts(self) -> list[str]:
        return [self.whole.text[start:end] for start, end in self.sentences] + [fact.text for fact in self.facts]

    def keeping(self, kept: Sequence[bool]) -> list[Case]:
        """The cases that a sort would score if only these parts had been written."""
        chart = self._chart(kept[len(self.sentences) :])
        spans = list(compress(self.sentences, kept))
        alone = [[Span(max(a, start), b) for a, b in spans if start < b <= end] for start, end in self.messages]
        return list(dict.fromkeys(Case(self._text(each), chart) for each in [spans, *filter(None, alone)]))

    @property
    def _who(self) -> list[str]:
        return Case("", replace(self.whole.chart, facts=())).chart_lines

    def _chart(self, kept: Sequence[bool]) -> Chart:
        chart, first = self.whole.chart, len(self._who)
        facts = (*compress(chart.facts, kept[first:]), *(chart.facts[MAX_FACTS:] if all(kept) else ()))
        return replace(chart if all(kept[:first]) else Chart(), facts=facts)

    def _text(self, spans: list[Span]) -> str:
        """Line breaks stay, since the rules that blank a clinic's footer go by them."""
        text = self.whole.text
        if len(spans) == len(self.sentences):
            return text
        gaps = ["\n" if "\n" in text[a.end : b.start] else " " for a, b in pairwise(spans)]
        return "".join(text[start:end] + gap for (start, end), gap in zip(spans, [*gaps, ""], strict=False))
