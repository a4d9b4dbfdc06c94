"""Finds words that a patient really asserts: not denied, long past or only imagined."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from inbox_triage.inbox.documents import load_rules

_CONTEXT: dict[str, str] = load_rules("inbox_triage.urgency.rules", "context.yaml")
_DENIAL_REACH, _SENTENCE_REACH = 4, 200
_SENTENCE_END = re.compile(r"[!?;\n]|\.(?!\d)")
_FOLDED = {code: unicodedata.normalize("NFD", chr(code).lower())[0] for code in range(0x250)}
_FOLDED |= {0x2018: "'", 0x2019: "'", 0xB4: "'", 0xA0: " ", 0x09: " "}


@cache
def words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)")


_DENIALS, _NOT_DENIALS, _TURNS, _LIST_WORDS, _IMAGINED, _PAST, _PRESENT, _AGREEMENT = (
    words(_CONTEXT[name])
    for name in ("denials", "not_denials", "turns", "list_words", "imagined", "past", "present", "agreement")
)
_INABILITY = words(_CONTEXT["inability"])
_DENIED_AFTER = re.compile(rf" ?(?:{_CONTEXT['denied_after']})")


class Mention(NamedTuple):
    start: int
    end: int
    sentence: str


def fold(text: str) -> str:
    """Lower case without accents, letter for letter, so that offsets still hold."""
    return text.translate(_FOLDED)


def agrees(reply: str) -> bool:
    opening = fold(reply[:40]).lstrip(" \n¡")
    found = _AGREEMENT.match(opening)
    return bool(found and not _DENIALS.match(opening[found.end() :].lstrip()))


def asserted(pattern: re.Pattern[str], folded: str) -> Iterator[Mention]:
    for found in pattern.finditer(folded):
        start, end = found.span()
        before = _SENTENCE_END.split(folded[max(0, start - _SENTENCE_REACH) : start])[-1]
        following = folded[end : end + _SENTENCE_REACH]
        after = _SENTENCE_END.split(following, maxsplit=1)[0]
        sentence = before + found[0] + after
        denied = _denied(before, found[0], after) or _DENIED_AFTER.match(following) or _denied_within(found)
        long_ago = _PAST.search(sentence) and not _PRESENT.search(sentence)
        if not (denied or long_ago or _imagined(before)):
            yield Mention(start, end, sentence)


def _denied(before: str, said: str, after: str) -> bool:
    denials = [found for found in _DENIALS.finditer(before) if not _NOT_DENIALS.match(before, found.start())]
    if not denials or _INABILITY.search(said):
        return False
    between = before[denials[-1].end() :]
    if _TURNS.search(re.sub(r"\b(?:my|his|her) $", "", between)):
        return False
    if "," not in between:
        return len(between.split()) <= _DENIAL_REACH or bool(_LIST_WORDS.search(between))
    rest_of_list = between.rpartition(",")[2] + said + _TURNS.split(after, maxsplit=1)[0]
    return denials[-1][0].startswith(("den", "neg", "niega")) or bool(_LIST_WORDS.search(rest_of_list))


def _denied_within(found: re.Match[str]) -> bool:
    """A denial in a gap that the pattern skipped: "my face is not drooping"."""
    return any(gap and _DENIALS.search(gap) for gap in found.groups())


def _imagined(before: str) -> bool:
    cues = list(_IMAGINED.finditer(before))
    return bool(cues) and not _TURNS.search(before, cues[-1].end())
