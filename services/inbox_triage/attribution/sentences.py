"""Cuts a text into sentences, with exact offsets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sentencex import get_sentence_boundaries

LONGEST_SENTENCE = 240
_SHORTEST_CLAUSE = 40
# Patients end sentences in ways that edited prose does not: "it hurts!! ok", "I fell.Then", a new line.
_PIECE = re.compile(r"\S.*?(?:[!?]+(?=\s)|(?<=[a-z]{3})[.!?]+(?=[A-Z])|$)", re.MULTILINE)
_PAUSES = (re.compile(r"(?<=[,;.])\s"), re.compile(r"\s(?=(?:and|but|so|also|now|then|i)\s)", re.I), re.compile(r"\s"))


class Span(NamedTuple):
    start: int
    end: int


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Every letter and digit of `text[start:end]` is in exactly one span. A run-on is cut at a pause."""
    part = text[start:end].encode(errors="replace").decode()  # Half a surrogate pair becomes one "?".
    spans = [
        clause
        for sentence in get_sentence_boundaries("en", part)
        for piece in _PIECE.finditer(part, sentence["start_index"], sentence["end_index"])
        for clause in _clauses(part, *piece.span())
    ]
    return [Span(start + first, start + last) for first, last in spans if part[first:last].strip(" .,;:!?-\"'()")]


def _clauses(text: str, start: int, end: int) -> Iterator[Span]:
    while end - start > LONGEST_SENTENCE:
        cut = _pause(text, start + _SHORTEST_CLAUSE, min(start + LONGEST_SENTENCE, end - _SHORTEST_CLAUSE))
        yield _trimmed(text, start, cut)
        start = cut
    yield _trimmed(text, start, end)


def _pause(text: str, earliest: int, latest: int) -> int:
    middle = (earliest + latest) // 2
    for pattern in _PAUSES:
        if places := [found.start() for found in pattern.finditer(text, earliest, latest)]:
            return min(places, key=lambda place: abs(place - middle))
    return latest


def _trimmed(text: str, start: int, end: int) -> Span:
    first = end - len(text[start:end].lstrip())
    return Span(first, first + len(text[first:end].rstrip()))
