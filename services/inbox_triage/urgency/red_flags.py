"""Red flags: a floor under the level that works without the model. The rules are in rules/red_flags.yaml."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.records import Level
from inbox_triage.urgency.boilerplate import blank_boilerplate
from inbox_triage.urgency.case import Case, both_ends
from inbox_triage.urgency.mentions import Mention, asserted, fold, words

MAX_SCANNED_CHARS = 200_000
_RULES_PACKAGE = "inbox_triage.urgency.rules"
# The only capturing group in a pattern: `asserted` looks in it for a denial.
_GAP = r"((?:,? [\w']+){0,4}?),? "


@dataclass(frozen=True, slots=True)
class RedFlag:
    """`quote` is the patient's own words; `because` is the second fact that the rule needed, if any."""

    rule: str
    label: str
    level: Level
    quote: str
    because: str = ""


class _Rule:
    """A rule's patterns compile when first needed; most messages never get past `says`."""

    def __init__(self, entry: dict[str, Any], rule_file: dict[str, Any]) -> None:
        self._entry = entry
        self._patterns: dict[str, str] = {
            part: _expand("|".join(entry[part]), rule_file["terms"], rule_file["misspellings"])
            for part in ("says", "and", "patient", "unless")
            if part in entry
        }

    def check(self, case: Case, text: str, folded: str) -> RedFlag | None:
        said = next((m for m in asserted(self._pattern("says"), folded) if not self._excused(m)), None)
        if said is None:
            return None
        because: str | None = ""
        if "and" in self._patterns:
            because = self._quote("and", text)
        elif "patient" in self._patterns:
            because = self._young(case) or self._quote("patient", case.chart_text) or self._quote("patient", text)
        if because is None:
            return None
        entry = self._entry
        return RedFlag(entry["id"], entry["label"], Level(entry["level"]), text[said.start : said.end], because)

    def _pattern(self, part: str) -> re.Pattern[str]:
        return words(self._patterns[part])

    def _excused(self, mention: Mention) -> bool:
        return "unless" in self._patterns and bool(self._pattern("unless").search(mention.sentence))

    def _quote(self, part: str, text: str) -> str | None:
        return next((text[found.start : found.end] for found in asserted(self._pattern(part), fold(text))), None)

    def _young(self, case: Case) -> str | None:
        years = case.chart.age_years
        return case.chart_lines[0] if years is not None and years * 365.25 < self._entry.get("under_days", 0) else None


def _expand(pattern: str, terms: dict[str, str], misspellings: dict[str, list[str]]) -> str:
    whole = re.sub(r"<(\w+)>", lambda term: f"(?:{terms[term[1]]})", pattern)
    lenient = re.sub("|".join(misspellings), lambda stem: f"(?:{'|'.join([stem[0], *misspellings[stem[0]]])})", whole)
    return lenient.replace(" ~ ", _GAP)


def find_red_flags(case: Case) -> tuple[RedFlag, ...]:
    """Each rule that the case meets, the most urgent first."""
    text = re.sub(r" {2,}", " ", blank_boilerplate(both_ends(case.text, MAX_SCANNED_CHARS)))
    folded = fold(text)
    flags = (rule.check(case, text, folded) for rule in _rules())
    return tuple(sorted(filter(None, flags), key=lambda flag: flag.level))


@cache
def rules_version() -> str:
    """Changes whenever a rule file does."""
    sources = sorted((file.name, file.read_bytes()) for file in files(_RULES_PACKAGE).iterdir() if ".yaml" in file.name)
    return hashlib.sha256(repr(sources).encode()).hexdigest()[:12]


@cache
def _rules() -> list[_Rule]:
    data = load_rules(_RULES_PACKAGE, "red_flags.yaml")
    return [_Rule(entry, data) for entry in data["rules"]]
