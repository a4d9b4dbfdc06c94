"""Charts given as text: a list of facts, or the "###Demographics###" layout of PMR-Bench."""

import re
from collections.abc import Iterable

from inbox_triage.inbox.records import Chart, ChartFact
from inbox_triage.inbox.wording import MOST_FACTS, is_social, is_weighty, short_drug_name, short_name

_MESSAGE_HEADING = re.compile(r"###\s*Patient Message:", re.IGNORECASE)
_CHART_HEADING = re.compile(r"\s*###\s*EHR:", re.IGNORECASE)
_AGE = re.compile(
    r"(\d{1,3}(?:[.,]\d+)?(?:e[+-]\d\d?)?)(?:\s*(?:-|to)\s*(\d{1,3}))?\s*(?:(mo|w|d)[a-z]*|y[a-z/. ]*|\+)?(?: old)?"
)
_UNITS_A_YEAR = {None: 1, "mo": 12, "w": 52.18, "d": 365.25}
_SEXES = {"f": "female", "female": "female", "woman": "female", "m": "male", "male": "male", "man": "male"}
_OLDEST = 125


def split_chart_and_message(text: str) -> tuple[Chart | None, str]:
    """Split "### EHR: ... ### Patient Message: ...". Any other text is all message."""
    start, end = _CHART_HEADING.match(text), _MESSAGE_HEADING.search(text)
    if not (start and end):
        return None, text
    return parse_chart(text[start.end() : end.start()]), text[end.end() :].strip()


def parse_chart(chart: str | Iterable[str]) -> Chart:
    """Read facts in a list, between semicolons or in PMR-Bench's layout. Social history is dropped."""
    if not isinstance(chart, str):
        facts = list(chart)
        return parse_chart(facts[0]) if len(facts) == 1 else Chart(facts=_facts(facts))
    if re.search(r"###\s*Demographics", chart, re.IGNORECASE):
        return _parse_sections(chart)
    return Chart(facts=_facts(re.split(r"[;\n]", chart)))


def parse_age(text: str) -> float | None:
    """Years from "58", "6 weeks" or "Between 35 - 40" (the middle). None for anything else."""
    found = _AGE.fullmatch(text.lower().strip().removeprefix("between").strip())
    if not found:
        return None
    low = float(found[1].replace(",", "."))
    years = (low + float(found[2] or low)) / 2 / _UNITS_A_YEAR[found[3]]
    return years if years <= _OLDEST else None


def parse_sex(text: str) -> str:
    word = text.strip().lower()
    return _SEXES.get(word, "other" if word == "other" else "")


def _facts(texts: Iterable[str]) -> tuple[ChartFact, ...]:
    tidy = dict.fromkeys(" ".join(text.split()) for text in texts)
    return tuple(ChartFact(text) for text in tidy if text and not is_social(text))


def _parse_sections(chart: str) -> Chart:
    fields: dict[str, str] = {}
    problems: list[str] = []
    drugs: list[str] = []
    section = ""
    for line in map(str.strip, chart.splitlines()):
        label, _, value = line.partition(":")
        if line.startswith("###"):
            section = line.lower()
        elif "problem" in section and not line.startswith("*"):
            problems += map(short_name, line.split(" - "))
        elif "medication" in section and line.startswith("-"):
            drugs.append(short_drug_name(line[1:]))
        else:
            fields[label.lower()] = value
    recent = [short_name(name) for name in fields.get("diagnoses (past year)", "").split(" - ")]
    recent = [f"past year: {name}" for name in recent if name and name not in problems]
    facts = sorted(_facts([*problems, *drugs, *recent]), key=lambda fact: not is_weighty(fact.text))
    return Chart(parse_age(fields.get("age", "")), parse_sex(fields.get("gender", "")), tuple(facts[:MOST_FACTS]))
