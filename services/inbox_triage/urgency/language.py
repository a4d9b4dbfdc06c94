"""Whether the model can read a message's language. It was trained on English and Spanish."""

import re

import pycld2

from inbox_triage.inbox.documents import load_rules

_RULES = load_rules("inbox_triage.urgency.rules", "languages.yaml")
_SUPPORTED, _LIKELY, _COMMON_WORDS = (
    frozenset(_RULES[name].split()) for name in ("supported", "likely", "common_words")
)
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u02ff\u1e00-\u1eff]{2}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_SENTENCE = re.compile(r"[^.!?\n]{18,}")
_LEAST_FOREIGN_PERCENT = 15
_TELLING_SHARE = 0.2


def is_supported(text: str) -> bool:
    """False when the text, or one whole sentence of it, is in another language, so that a person reviews it."""
    if _OTHER_SCRIPT.search(text) or _languages(text) - _SUPPORTED or _languages(text, guess=True) & _LIKELY:
        return False
    return not any(_languages(sentence) & _LIKELY for sentence in _SENTENCE.findall(text))


def _languages(text: str, *, guess: bool = False) -> set[str]:
    words = _NOT_LETTERS.sub(" ", text).lower().split()
    if sum(word in _COMMON_WORDS for word in words) >= _TELLING_SHARE * len(words):
        return set()
    _, _, found = pycld2.detect(" ".join(words), isPlainText=True, bestEffort=guess)
    return {code for _, code, percent, _ in found if percent >= _LEAST_FOREIGN_PERCENT}
