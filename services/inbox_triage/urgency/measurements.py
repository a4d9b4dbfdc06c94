"""Grades vital signs and lab results in words, since a small encoder cannot tell a sodium of 118 from one of 138."""

import re
from bisect import bisect_right
from typing import Any

from inbox_triage.inbox.documents import load_rules

_RULES = load_rules("inbox_triage.urgency.rules", "measurements.yaml")
_MEASURES = {f"m{index}": measure for index, measure in enumerate(_RULES["measures"])}
_NAMES = "|".join(f"(?P<{group}>{measure['names']})" for group, measure in _MEASURES.items())
_NUMBER = r"\d{1,7}(?:[.,]\d{1,3})?"
_NAMED = rf"(?<!['\u2019])(?:{_NAMES})(?:[ :=~(]+(?:{_RULES['links']})){{0,4}}[ :=~(-]*(?P<value>{_NUMBER})"
_PRESSURE = r"(?:bp)?(?<!/)(?P<upper>\d{2,3})(?: ?/ ?| over | sobre )(?P<lower>\d{2,3})"
# A unit is not followed by a number: the "HR" of "T 38 HR 90" is no hour.
_OTHER_UNIT = rf"(?:-\d+)?[ -]?(?:{_RULES['not_units']})\b(?![ :]*\d)"
_MEASUREMENT = re.compile(rf"\b(?>{_PRESSURE}|{_NAMED})(?![\d/]|{_OTHER_UNIT})[fck]?(?![a-z])", re.IGNORECASE)
_THOUSANDS = re.compile(r",(?=\d{3})")
_ADULT_YEARS = 12


def grade_measurements(text: str, age_years: float | None = None) -> str:
    """For example, "pulse 142" becomes "pulse 142 critically high"."""

    def graded(found: re.Match[str]) -> str:
        measure, value = _measurement(found)
        if measure is None or (measure.get("adults") and age_years is not None and age_years < _ADULT_YEARS):
            return found[0]
        for least, *limits, most in measure["scales"]:
            if least <= value <= most:
                return f"{found[0]} {_RULES['grades'][bisect_right(limits, value)]}"
        return found[0]

    return _MEASUREMENT.sub(graded, text)


def _measurement(found: re.Match[str]) -> tuple[dict[str, Any] | None, float]:
    if found["upper"]:
        upper, lower = int(found["upper"]), int(found["lower"])
        return _RULES["pressure"] if lower >= 30 and 10 <= upper - lower <= 130 else None, upper
    measure = next(measure for group, measure in _MEASURES.items() if found[group])
    return measure, float(_THOUSANDS.sub("", found["value"]).replace(",", "."))
