"""Blanks the clinic's own safety footer, so that "call 911 if you have chest pain" is not read as chest pain."""

import re

from inbox_triage.inbox.documents import load_rules

_RULES = load_rules("inbox_triage.urgency.rules", "boilerplate.yaml")
_SENTENCE = re.compile(r"\w[^.!?\n]*")
_ADVICE = re.compile("|".join(_RULES["sentences"]), re.IGNORECASE)
_PERSONAL = re.compile(rf"\b(?:{'|'.join(_RULES['personal'])})\b", re.IGNORECASE)
_LONGEST_ADVICE = 300


def blank_boilerplate(text: str) -> str:
    """Spaces take the advice's place, so offsets into the text still hold."""
    return _SENTENCE.sub(_blank_advice, text)


def _blank_advice(match: re.Match[str]) -> str:
    sentence = match[0]
    advice = len(sentence) <= _LONGEST_ADVICE and _ADVICE.fullmatch(sentence) and not _PERSONAL.search(sentence)
    return " " * len(sentence) if advice else sentence
