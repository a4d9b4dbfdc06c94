"""Applies wording.yaml, so that plain and FHIR input follow the same rules."""

import re
from collections.abc import Iterable
from functools import cache

from inbox_triage.inbox.documents import load_rules

MOST_FACTS = 15
_LONGEST_FACT = 120

_SNOMED_TAG = re.compile(r"\s*\((disorder|finding|situation|procedure|substance|event|product|organism|person)\)", re.I)
_DOSE_FORM = re.compile(
    r"^[\d.]+ (hr|ml|day|actuat) |\b(oral|(extended|delayed) release|tablets?|capsules?|24 hr|prefilled syringe)\b",
    re.IGNORECASE,
)


def any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """Match any of a rule file's patterns at the start of a word."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})", re.IGNORECASE)


def is_social(fact: str) -> bool:
    """A fact that also names something weighty ("diabetes, cannot afford insulin") is medical."""
    return bool(_rule("social").search(_SNOMED_TAG.sub("", fact))) and not is_weighty(fact)


def is_weighty(fact: str) -> bool:
    return bool(_rule("weighty").search(fact)) and not _rule("not_weighty").search(fact)


def is_automatic_reply(text: str) -> bool:
    return bool(_rule("automatic_reply").search(text))


def short_name(name: str) -> str:
    """Word a coded name as a nurse would: "Anemia (disorder)" is "anemia". Abbreviations keep their capitals."""
    words = _SNOMED_TAG.sub("", name[:_LONGEST_FACT]).split()
    return " ".join(word if word.isupper() and 1 < len(word) <= 4 else word.lower() for word in words)


def short_drug_name(name: str) -> str:
    """Keep the drug and its strength: "Warfarin Sodium 5 MG Oral Tablet" is "warfarin sodium 5 mg"."""
    return " ".join(_DOSE_FORM.sub("", name[:_LONGEST_FACT]).replace(" ,", " ").lower().split()).strip(" ,")


@cache
def _rules() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = load_rules("inbox_triage.inbox", "wording.yaml")
    return rules


@cache
def _rule(name: str) -> re.Pattern[str]:
    return any_of(_rules()[name])
