"""Problems, drugs, allergies and recent care that matter now."""

from collections.abc import Iterator

from inbox_triage.fhir.entries import Entry
from inbox_triage.fhir.fields import codes, concept_name, string, time_span
from inbox_triage.fhir.record import ABATEMENT, ONSET, PERFORMED, Finding, Record, Weight, rules, words
from inbox_triage.inbox.wording import is_social, is_weighty, short_drug_name, short_name

_OVER = frozenset({"inactive", "resolved", "remission"})
_NOT_TAKEN = frozenset({"stopped", "completed", "ended", "draft", "on-hold", "intended", "not-taken", "not-taking"})
_INPATIENT = frozenset({"imp", "acute", "nonac", "obsenc", "inpatient"})
_SURGICAL_PROCEDURE = "387713003"
_DRUG_START = ("effectiveDateTime", "effectivePeriod.start", "authoredOn", "dateAsserted")
_DRUG_END = ("effectivePeriod.end", "dosageInstruction.timing.repeat.boundsPeriod.end", "effectiveDosePeriod.end")


def is_over(record: Record, entry: Entry) -> bool:
    """A missing status may be a current diagnosis, and so was one that abated after the time of the sort."""
    if ended := record.time(entry, *ABATEMENT):
        return ended <= record.as_of and not codes(entry.resource, "clinicalStatus") & {"recurrence", "relapse"}
    return bool(codes(entry.resource, "clinicalStatus") & _OVER) or any(
        k.startswith("abatement") for k in entry.resource
    )


def names_pregnancy(name: str) -> bool:
    return bool(words("pregnancy", "words").search(name)) and not (
        words("pregnancy", "not_words").search(name) or words("pregnancy", "loss_words").search(name)
    )


def problems(record: Record, *, pregnant: bool) -> Iterator[Finding]:
    for entry, onset in record.dated("Condition", *ONSET):
        name = short_name(concept_name(entry.resource, "code"))
        if not name or is_social(name) or codes(entry.resource, "category") & {"sdoh", "social-history"}:
            continue
        ordinary = words("pregnancy", "uncomplicated_words").search(name)
        if names_pregnancy(name) and (ordinary or not pregnant or record.is_older(onset, "pregnancy")):
            continue  # the pregnancy has a fact of its own; only a complication adds to it
        weighty = is_weighty(name)
        if is_over(record, entry):
            ended = record.time(entry, *ABATEMENT)
            if weighty and ended and not record.is_older(ended, "resolved_problem"):
                yield Finding(Weight.PROBLEM, f"{name}, resolved {record.ago(ended)}", ended, entry)
        elif not (_passes(name) and record.is_older(onset, "passing_problem")):
            doubt = codes(entry.resource, "verificationStatus") & {"provisional", "differential"}
            text = f"possible {name}" if doubt else name
            yield Finding(Weight.WEIGHTY if weighty else Weight.PROBLEM, text, onset, entry)


def _passes(problem: str) -> bool:
    return bool(words("passing_problems").search(problem)) and not words("lasting_problems").search(problem)


def drugs(record: Record) -> Iterator[Finding]:
    for kind in ("MedicationRequest", "MedicationStatement"):
        for entry, start in record.dated(kind, *_DRUG_START):
            resource = entry.resource
            end = time_span(string(resource, *_DRUG_END), record.zone)
            if codes(resource, "status", "adherence.code") & _NOT_TAKEN or (end and end[1] < record.as_of):
                continue
            if resource.get("doNotPerform") is True or resource.get("intent") == "proposal":
                continue
            name = short_drug_name(
                concept_name(resource, "medicationCodeableConcept", "medication.concept")
                or record.named(entry, "medicationReference", "medication.reference")
            )
            if name and not (words("short_course_drugs").search(name) and record.is_older(start, "short_course")):
                yield Finding(Weight.WEIGHTY if is_weighty(name) else Weight.DRUG, name, start, entry)


def allergies(record: Record) -> Iterator[Finding]:
    for entry, time in record.dated("AllergyIntolerance", *ONSET):
        name = short_name(concept_name(entry.resource, "code")).removeprefix("allergy to ").removesuffix(" allergy")
        if name and not name.lower().startswith(("no known", "nka", "nkda")) and not is_over(record, entry):
            severe = bool(codes(entry.resource, "criticality", "reaction.severity") & {"high", "severe"})
            text = f"severe allergy: {name}" if severe else f"allergy: {name}"
            yield Finding(Weight.WEIGHTY if severe else Weight.ALLERGY, text, time, entry)


def hospital_stays(record: Record) -> Iterator[Finding]:
    for entry, start in record.dated("Encounter", "period.start", "actualPeriod.start"):
        end = record.time(entry, "period.end", "actualPeriod.end")
        ongoing = end > record.as_of if end else string(entry.resource, "status") == "in-progress"
        time = start if ongoing else end or start
        if not time or record.is_older(time, "discharge") or string(entry.resource, "status") == "planned":
            continue
        kind = codes(entry.resource, "class")
        if kind & _INPATIENT:
            event = "discharged" if end and not ongoing else "admitted to hospital"
        elif kind & {"emer", "emergency"} and not record.is_older(time, "emergency_visit"):
            event = "emergency visit"
        else:
            continue
        reason = short_name(
            concept_name(entry.resource, "reasonCode", "reason.value.concept", "diagnosis.condition.concept")
            or record.named(entry, "reasonReference", "reason.value.reference", "diagnosis.condition")
        )
        because = f": {reason}" if reason and not is_social(reason) else ""
        yield Finding(Weight.RECENT_CARE, f"{event} {record.ago(time)}{because}", time, entry)


def procedures(record: Record) -> Iterator[Finding]:
    """The latest of each recent operation or treatment."""
    latest: dict[str, Finding] = {}
    for entry, time in record.dated("Procedure", *PERFORMED, within=rules()["days"]["surgery"]):
        name = short_name(concept_name(entry.resource, "code"))
        surgery = words("surgeries").search(name) or _SURGICAL_PROCEDURE in codes(entry.resource, "category")
        treatment = words("treatments").search(name) and not record.is_older(time, "treatment")
        if name and time and (surgery or treatment) and string(entry.resource, "status") != "preparation":
            known = latest.get(name)
            if not (known and known.time and known.time >= time):
                latest[name] = Finding(Weight.RECENT_CARE, f"{name} {record.ago(time)}", time, entry)
    return iter(latest.values())
