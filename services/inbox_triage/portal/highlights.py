"""Finds the stretches of a message that decided its level."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from inbox_triage.attribution.causes import quoted_span
from inbox_triage.attribution.records import Explanation, Relevance
from inbox_triage.attribution.sentences import Span
from inbox_triage.inbox.records import Message
from inbox_triage.urgency.reading import Reading


class Piece(NamedTuple):
    text: str
    deciding: bool = False
    flagged: bool = False


class Shown(NamedTuple):
    message: Message
    waiting: bool
    pieces: list[Piece]


def conversation(reading: Reading, deciding_sentence: str | None, explanation: Explanation | None) -> list[Shown]:
    """Highlights the sentences that raise urgency most or, where there are none, the one shown in the inbox."""
    sentences = explanation.sentences if explanation else []
    heavy = [Span(s.start, s.end) for s in sentences if s.label is Relevance.HIGH and s.weight > 0]
    whole = reading.whole.text
    if not heavy and deciding_sentence and (start := whole.rfind(deciding_sentence)) >= 0:
        heavy = [Span(start, start + len(deciding_sentence))]
    shown, end = [], len(whole)
    for message in reversed(reading.thread.messages):
        if message not in reading.thread.open:
            shown.append(Shown(message, False, [Piece(message.text)]))
            continue
        end = whole.rfind(message.text, 0, end)
        deciding = [Span(span.start - end, span.end - end) for span in heavy]
        flagged = [quoted_span(flag, message.text) for flag in reading.red_flags]
        shown.append(Shown(message, True, _cut(message.text, deciding, flagged)))
    return shown[::-1]


def _cut(text: str, deciding: list[Span], flagged: list[Span]) -> list[Piece]:
    edges = {0, len(text), *(edge for span in (*deciding, *flagged) for edge in span if 0 < edge < len(text))}
    return [
        Piece(text[start:end], _covers(deciding, start), _covers(flagged, start))
        for start, end in pairwise(sorted(edges))
    ]


def _covers(spans: Iterable[Span], place: int) -> bool:
    return any(span.start <= place < span.end for span in spans)
