"""One patient's record as it stood at the time of the sort, and the rules for reading it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from enum import IntEnum
from functools import cache, cached_property
from typing import Any, NamedTuple

from inbox_triage.fhir.entries import Entry
from inbox_triage.fhir.fields import codes, concept_name, objects, string, time_at
from inbox_triage.fhir.references import Index
from inbox_triage.inbox.documents import load_rules
from inbox_triage.inbox.wording import any_of

ONSET = ("onsetDateTime", "onsetPeriod.start", "recordedDate")
ABATEMENT = ("abatementDateTime", "abatementPeriod.end", "abatementPeriod.start")
PERFORMED = tuple(f"{name}{form}" for name in ("performed", "occurrence") for form in ("DateTime", "Period.start"))
OBSERVED = ("effectiveDateTime", "effectiveInstant", "effectivePeriod.start", "issued")

_UNTRUE = frozenset({"entered-in-error", "refuted", "cancelled", "not-done"})


class Weight(IntEnum):
    """The order of a chart's facts, first to last."""

    PREGNANCY = 1
    RECENT_CARE = 2
    ABNORMAL_RESULT = 3
    WEIGHTY = 4
    PROBLEM = 5
    ALLERGY = 6
    DRUG = 7


class Finding(NamedTuple):
    weight: Weight
    text: str
    time: datetime | None
    entry: Entry


@dataclass(frozen=True)
class Record:
    by_type: Mapping[str, Sequence[Entry]]
    index: Index
    as_of: datetime
    zone: tzinfo
    age_years: float | None

    def dated(self, kind: str, *paths: str, within: int | None = None) -> Iterator[tuple[Entry, datetime | None]]:
        """The resources of a type that are not refuted, in error or later than the sort, each with its time.

        `within` also leaves out those that are undated or more days old.
        """
        for entry in self.by_type.get(kind, ()):
            time = self.time(entry, *paths)
            if (time and time > self.as_of) or (within is not None and (not time or self.days_since(time) > within)):
                continue
            if not codes(entry.resource, "status", "verificationStatus") & _UNTRUE:
                yield entry, time

    @cached_property
    def observations(self) -> list[tuple[Entry, datetime | None]]:
        """Those of the last year, or undated. A lifetime has thousands, so the year is checked before the parse."""
        first_year = str(self.as_of.year - 2)
        recent = [e for e in self.by_type.get("Observation", ()) if not "" < string(e.resource, *OBSERVED) < first_year]
        found = replace(self, by_type={"Observation": recent}).dated("Observation", *OBSERVED)
        return [(entry, time) for entry, time in found if not self.is_older(time, "postpartum")]

    def time(self, entry: Entry, *paths: str) -> datetime | None:
        return time_at(entry.resource, self.zone, *paths)

    def days_since(self, time: datetime) -> int:
        return (self.as_of.astimezone(self.zone).date() - time.astimezone(self.zone).date()).days

    def is_older(self, time: datetime | None, window: str) -> bool:
        return time is not None and self.days_since(time) > rules()["days"][window]

    def ago(self, time: datetime) -> str:
        days = self.days_since(time)
        if days < 2:
            return "yesterday" if days == 1 else "today"
        return (
            f"{days} days ago" if days < 22 else f"{days // 7} weeks ago" if days < 92 else f"{days // 30} months ago"
        )

    def named(self, entry: Entry, *paths: str) -> str:
        """The name of the drug or diagnosis that a reference points to, else the reference's own label."""
        for reference in objects(entry.resource, *paths):
            target = self.index.resolve(entry, reference)
            resource = target.entry.resource if target and target.entry else {}
            name = concept_name(resource, "code") or string(reference, "display")
            if name and not codes(resource, "verificationStatus") & _UNTRUE:
                return name
        return ""


@cache
def rules() -> dict[str, Any]:
    loaded: dict[str, Any] = load_rules("inbox_triage.fhir", "chart_rules.yaml")
    return loaded


@cache
def words(*path: str) -> re.Pattern[str]:
    """The word list at a path in chart_rules.yaml."""
    rule: Any = rules()
    for name in path:
        rule = rule[name]
    return any_of(rule)
