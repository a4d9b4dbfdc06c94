"""From a lifetime record, the few dated facts that matter now."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, tzinfo

from inbox_triage.fhir import history
from inbox_triage.fhir.entries import Entry
from inbox_triage.fhir.fields import string, time_at, time_span
from inbox_triage.fhir.pregnancy import pregnancy
from inbox_triage.fhir.record import Finding, Record
from inbox_triage.fhir.references import Index, Target
from inbox_triage.fhir.results import abnormal_results
from inbox_triage.inbox.chart_text import parse_sex
from inbox_triage.inbox.records import Chart, ChartFact, InputWarning
from inbox_triage.inbox.wording import MOST_FACTS

CHART_TYPES = (
    "Condition",
    "MedicationRequest",
    "MedicationStatement",
    "AllergyIntolerance",
    "Encounter",
    "Procedure",
    "Observation",
)


class Charts:
    """Reads each patient's chart once, when a message first asks for it."""

    def __init__(self, entries: Iterable[Entry], index: Index, as_of: datetime, zone: tzinfo) -> None:
        self._index = index
        self._as_of = as_of
        self._zone = zone
        self._charts: dict[str, Chart] = {}
        self._records: defaultdict[str, defaultdict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        self.warnings: list[InputWarning] = []
        for entry in entries:
            if entry.type in CHART_TYPES and index.is_current(entry):
                subject = entry.resource.get("subject") or entry.resource.get("patient")
                if isinstance(subject, dict) and (patient := index.resolve(entry, subject)):
                    self._records[patient.key][entry.type].append(entry)

    def of(self, patient: Target) -> Chart:
        if patient.key not in self._charts:
            self._charts[patient.key] = self._read(patient) if patient.key else Chart()
        return self._charts[patient.key]

    def _read(self, patient: Target) -> Chart:
        if self._index.is_disputed(patient.key):
            self._warn("AMBIGUOUS_PATIENT", patient, "A reference fits two different Patients, so it got no chart.")
            return Chart()
        person = patient.entry.resource if patient.entry else {}
        if not person:
            self._warn(
                "PATIENT_NOT_FOUND", patient, "A message's Patient is not in the input: age and sex are unknown."
            )
        died = time_at(person, self._zone, "deceasedDateTime")
        deceased = person.get("deceasedBoolean") is True or bool(died and died <= self._as_of)
        if deceased:
            self._warn("PATIENT_DECEASED", patient, "The patient is recorded as deceased.")
        age = self._age(string(person, "birthDate"), died if died and deceased else self._as_of)
        if age is None and person.get("birthDate"):
            self._warn(
                "INVALID_TIME", patient, "The birth date is unreadable, ambiguous or in the future; age is unknown."
            )
        record = Record(self._records[patient.key], self._index, self._as_of, self._zone, age)
        return Chart(age, parse_sex(string(person, "gender")), _facts(record), deceased)

    def _age(self, birth_date: str, at: datetime) -> float | None:
        """A partial birth date counts from the middle of what it may mean."""
        span = time_span(birth_date, self._zone)
        if not span or span[0] > at:
            return None
        first, last = span[0], min(span[1], at)
        born = (first if (last - first).days <= 1 else first + (last - first) / 2).astimezone(self._zone).date()
        today = at.astimezone(self._zone).date()
        whole_years = today.year - born.year - ((today.month, today.day) < (born.month, born.day))
        return max(float(whole_years), (today - born).days / 365.25)

    def _warn(self, code: str, patient: Target, detail: str) -> None:
        warning = InputWarning(code, patient.entry.path if patient.entry else "", detail)
        if patient.entry or warning not in self.warnings:
            self.warnings.append(warning)


def _facts(record: Record) -> tuple[ChartFact, ...]:
    expecting = pregnancy(record)
    findings = [
        *filter(None, [expecting]),
        *history.hospital_stays(record),
        *history.procedures(record),
        *abnormal_results(record),
        *history.problems(record, pregnant=bool(expecting and expecting.text.startswith("pregnant"))),
        *history.drugs(record),
        *history.allergies(record),
    ]
    facts: dict[str, ChartFact] = {}
    for finding in sorted(findings, key=_weightiest_first):
        recorded = finding.time.astimezone(record.zone).date() if finding.time else None
        facts.setdefault(finding.text, ChartFact(finding.text, recorded, finding.entry.key))
    return tuple(facts.values())[:MOST_FACTS]


def _weightiest_first(finding: Finding) -> tuple[int, float, str, str]:
    newest_first = -finding.time.timestamp() if finding.time else float("-inf")
    return finding.weight, newest_first, finding.text, finding.entry.key
