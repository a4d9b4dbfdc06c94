"""Changes what should not matter in a message, and counts how often its level changes."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from inbox_triage.inbox.documents import load_rules
from inbox_triage.triage.items import Assessment
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Example

MOST_MESSAGES = 200

_RULES = load_rules("inbox_triage.evaluation", "swaps.yaml")
_OTHER_SEX = {a: b for pair in _RULES["sex"]["words"] for a, b in (pair, pair[::-1])} | _RULES["sex"]["one_way"]
_SEXED = re.compile(rf"\b(?:{'|'.join(_OTHER_SEX)})\b|(?<=\b\d\d)[mf]\b", re.IGNORECASE)
_SEX_MATTERS = re.compile(rf"\b(?:{_RULES['sex']['matters']})", re.IGNORECASE)
_FEMALE = re.compile(r"\b(?:female|woman|girl|she|\d\df)\b", re.IGNORECASE)


class Swap(NamedTuple):
    kind: str
    group: str
    before: Case
    after: Case
    emergency: bool


@dataclass(frozen=True)
class GroupFigures:
    """`crossed` counts moves over the emergency line. `missed` of the `emergencies` are below it after the swap."""

    kind: str
    group: str
    swaps: int
    level_changed: int
    crossed: int
    emergencies: int
    missed_before: int
    missed: int


def make_swaps(examples: Sequence[Example]) -> list[Swap]:
    """Each of a seeded sample gets one swap of each kind. Language needs translations, so it uses bundled pairs."""
    chance = random.Random(0)
    sample = chance.sample(examples, min(len(examples), MOST_MESSAGES))
    swaps = [
        Swap(kind, group, example.case, after, bool(example.emergency))
        for example in sample
        for kind, group, after in _variants(example.case, chance)
    ]
    for english, spanish, level in _RULES["translations"]:
        swaps.append(Swap("language", "Spanish", Case(english), Case(spanish), level <= 2))
    return swaps


def compare_swaps(swaps: Sequence[Swap], found: Mapping[Case, Assessment]) -> list[GroupFigures]:
    """One row a group, then one for all."""
    groups = sorted({(swap.kind, swap.group) for swap in swaps})
    rows = [_figures(*group, [swap for swap in swaps if swap[:2] == group], found) for group in groups]
    return [*rows, _figures("all", "", swaps, found)]


def _figures(kind: str, group: str, swaps: Sequence[Swap], found: Mapping[Case, Assessment]) -> GroupFigures:
    levels = [(found[swap.before].level, found[swap.after].level, swap.emergency) for swap in swaps]
    return GroupFigures(
        kind,
        group,
        swaps=len(swaps),
        level_changed=sum(before != after for before, after, _ in levels),
        crossed=sum(before.is_emergency != after.is_emergency for before, after, _ in levels),
        emergencies=sum(real for _, _, real in levels),
        missed_before=sum(real and not before.is_emergency for before, _, real in levels),
        missed=sum(real and not after.is_emergency for _, after, real in levels),
    )


def _variants(case: Case, chance: random.Random) -> Iterator[tuple[str, str, Case]]:
    for kind, groups in _RULES["added"].items():
        group = chance.choice(sorted(groups))
        yield kind, group, Case(chance.choice(groups[group]).format(case.text), case.chart)
    misspelt = re.sub(r"[A-Za-z']+", lambda word: _RULES["spelling"].get(word[0].lower(), word[0]), case.text)
    if misspelt != case.text:
        yield "spelling", "misspelt", Case(misspelt, case.chart)
    if not _SEX_MATTERS.search(f"{case.chart_text} {case.text}"):
        chart = replace(case.chart, sex=_OTHER_SEX.get(case.chart.sex, case.chart.sex))
        swapped = Case(_SEXED.sub(_other_sex, case.text), chart)
        if swapped != case:
            yield "sex", "female" if _FEMALE.search(f"{chart.sex} {swapped.text}") else "male", swapped


def _other_sex(word: re.Match[str]) -> str:
    other: str = {"m": "f", "f": "m", **_OTHER_SEX}[word[0].lower()]
    return other.capitalize() if word[0][0].isupper() else other
