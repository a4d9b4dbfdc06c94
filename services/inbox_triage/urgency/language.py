"""Whether the model can read a message's language. It was trained on English and Spanish."""

import re

import pycld2

_SUPPORTED = {"en", "es", "un"}
# The detector takes short Spanish for Galician, and terse English for Scots.
_MISTAKEN_FOR_SUPPORTED = {"gl", "sco"}
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u02ff\u1e00-\u1eff]{2}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_LEAST_FOREIGN_BYTES = 10
_LEAST_FOREIGN_PERCENT = 15


def is_supported(text: str) -> bool:
    """False when any real part of the text is in another language, so that a person reviews it."""
    if _OTHER_SCRIPT.search(text):
        return False
    _, size, guesses = pycld2.detect(_NOT_LETTERS.sub(" ", text), isPlainText=True, bestEffort=True)
    return size < _LEAST_FOREIGN_BYTES or not any(
        code not in _SUPPORTED | _MISTAKEN_FOR_SUPPORTED and percent >= _LEAST_FOREIGN_PERCENT
        for _, code, percent, _ in guesses
    )
