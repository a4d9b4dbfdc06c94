"""How an answer looks, apart from what it says. Voters favour long, well-dressed answers."""

import re

_MARKUP = {
    "bold": re.compile(r"\*\*[^*\n]+\*\*|__[^_\n]+__"),
    "lists": re.compile(r"^[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]", re.MULTILINE),
    "headers": re.compile(r"^ {0,3}#{1,6}[ \t]", re.MULTILINE),
    "citations": re.compile(
        r"\[\^?\d{1,3}(?:[,-] ?\d{1,3}){0,20}\]|https?://\S+|\b(?:doi|pmid):|\bet al\b", re.IGNORECASE
    ),
}
FEATURES = ("length", *_MARKUP)


def contrast(left: str, right: str) -> list[float] | None:
    """For each feature, (left - right) / (left + right), or 0 where neither answer has it. None without any text."""
    if not (left or right):
        return None
    return [(a - b) / max(a + b, 1) for a, b in zip(_counts(left), _counts(right), strict=True)]


def _counts(text: str) -> list[int]:
    return [len(text.split()), *(len(pattern.findall(text)) for pattern in _MARKUP.values())]
