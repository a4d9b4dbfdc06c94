"""HTML to the words that the patient wrote. "Top number <90" is not HTML."""

import html
import re
from html.parser import HTMLParser

_BLOCKS = (
    "address article blockquote body br caption center dd div dl dt footer h1 h2 h3 h4 h5 h6 head header hr html li "
    "main ol p pre section table tbody tfoot thead title tr ul td th"
)
_INLINE = "a b big code col em font i img link mark meta s script small span strike strong style sub sup u"
_BLOCK_NAMES = frozenset(_BLOCKS.split())
_NAMES = "|".join([*_BLOCKS.split(), *_INLINE.split(), r"[a-z]:\w+"])
_ATTRIBUTE = r"""\s++(?:[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)|hidden|nowrap|noshade)"""
_TAG = (
    rf"</?(?:{_NAMES})(?:{_ATTRIBUTE})*+\s*+/?>|</[a-z][\w-]*+>|<[a-z][\w-]*+(?:{_ATTRIBUTE})++\s*+/?>"
    r"|<!doctype[^<>]*+>|<\?xml[^<>]*+>|<!--(?:[^<-]|-(?!->)|<(?!!--))*+-->"
)
_REAL_TAG = re.compile(_TAG, re.IGNORECASE)
_TAG_OR_BRACKET = re.compile(rf"({_TAG})|<", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_IMAGE = re.compile(r"<img\s", re.IGNORECASE)


def plain_text(text: str) -> str:
    """Strip real tags and decode entities. Whatever only looks like a tag stays, since it may be a symptom."""
    text = text.replace("\r\n", "\n").replace("\0", "").replace("\xa0", " ")
    if not _REAL_TAG.search(text):
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]).replace("\xa0", " "), text).strip()
    reader = _Words()
    text = re.sub(r"&#(?=\d{8})", "&amp;#", text)  # no character has such a number, and int() refuses long ones
    reader.feed(_TAG_OR_BRACKET.sub(lambda found: found[1] or "&lt;", text))
    reader.close()
    lines = (" ".join(line.split()) for line in "".join(reader.words).split("\n"))
    return "\n".join(line for line in lines if line)


def has_image(text: str) -> bool:
    return bool(_IMAGE.search(text))


class _Words(HTMLParser):
    """Drops a style or script only once it closes, so that an unclosed one cannot swallow the message."""

    def __init__(self) -> None:
        super().__init__()
        self.words: list[str] = []
        self._code_start: int | None = None

    def set_cdata_mode(self, elem: str, **_: object) -> None:
        """Read the inside of every element as ordinary text."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("style", "script"):
            self._code_start = len(self.words)
        elif tag in _BLOCK_NAMES:
            self.words.append(" " if tag in ("td", "th") else "\n")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("style", "script") and self._code_start is not None:
            del self.words[self._code_start :]
            self._code_start = None
        elif tag in _BLOCK_NAMES and tag not in ("td", "th"):
            self.words.append("\n")

    def handle_data(self, data: str) -> None:
        self.words.append(data)
