import pytest
from tests.fhir.helpers import ago, fact, inbox, message, patient, ref


def coded(code):
    return {"coding": [{"code": code}]}


def observed(code, days=2, value=None, unit="", **fields):
    quantity = {"valueQuantity": {"value": value, "unit": unit}} if value is not None else {}
    return fact("Observation", "", code=coded(code), effectiveDateTime=ago(days=days), **quantity, **fields)


def stay(kind, days, field="period", **fields):
    return fact(
        "Encounter", "", **{"class": kind, field: {"start": ago(days=days + 2), "end": ago(days=days)}}, **fields
    )


def chart(*resources, person=None):
    return inbox(person or patient(), message(), *resources).threads[0].latest.chart


PREGNANT = fact("Condition", "Normal pregnancy", onsetDateTime=ago(days=200))
PRESSURE = [observed("8462-4", value=112, unit="mm[Hg]"), observed("8480-6", value=170, unit="mm[Hg]")]


@pytest.mark.parametrize(
    ("resources", "facts"),
    [
        ([fact("Condition", "Anemia (disorder)", onsetDateTime="1972")], ["anemia"]),
        ([fact("Condition", "Miscarriage in first trimester", onsetDateTime="1989-05-01")], []),
        ([fact("Condition", "Has a criminal record (finding)")], []),
        ([fact("Condition", "Leukemia", verificationStatus=coded("refuted"))], []),
        ([fact("Condition", "Asthma", onsetDateTime=ago(days=-2))], []),
        ([fact("Condition", "Gout", clinicalStatus=coded("resolved"))], []),
        ([fact("Condition", "Gout", clinicalStatus=coded("resolved"), abatementDateTime=ago(days=-9))], ["gout"]),
        ([fact("MedicationRequest", "Warfarin 5 MG Oral Tablet", status="active")], ["warfarin 5 mg"]),
        ([fact("MedicationRequest", "Warfarin", status="active", doNotPerform=True)], []),
        ([fact("MedicationRequest", "Amoxicillin", status="active", authoredOn="2019-01-01")], []),
        ([fact("MedicationStatement", "Lithium", status="active", effectivePeriod={"end": "2025-01-01"})], []),
        ([fact("MedicationStatement", "", medication={"concept": {"text": "Lithium"}})], ["lithium"]),
        (
            [
                fact("MedicationRequest", "", medication={"reference": ref("Medication/d")}),
                {"resourceType": "Medication", "id": "d", "code": {"text": "Apixaban"}},
            ],
            ["apixaban"],
        ),
        ([fact("AllergyIntolerance", "Allergy to penicillin")], ["allergy: penicillin"]),
        ([fact("AllergyIntolerance", "No known allergy")], []),
        ([stay({"code": "IMP"}, 3, reasonCode=[{"text": "Pneumonia"}])], ["discharged 3 days ago: pneumonia"]),
        ([stay([coded("EMER")], 1, "actualPeriod")], ["emergency visit yesterday"]),
        ([stay({"code": "IMP"}, 90), stay({"code": "AMB"}, 1)], []),
        ([fact("Procedure", "Appendectomy", occurrenceDateTime=ago(days=5))], ["appendectomy 5 days ago"]),
        ([observed("2823-3", 2, 6.1, "mmol/L")], ["potassium 6.1 mmol/L (high) 2 days ago"]),
        ([observed("2823-3", 2, 6.1, "mmol/L"), observed("2823-3", 1, 4.1, "mmol/L")], []),
        ([observed("2823-3", 2, 6.1, "mmol/L", status="entered-in-error"), observed("2823-3", 400, 7, "mmol/L")], []),
        ([observed("2345-7", 2, 5.5, "mmol/L"), observed("8310-5", 2, 98.6, "[degF]")], []),
        ([observed("85354-9", component=PRESSURE)], ["blood pressure 170/112 (high) 2 days ago"]),
        ([PREGNANT, observed("11884-4", 14, 30, "weeks")], ["pregnant, 32 weeks"]),
        ([observed("82810-3", valueCodeableConcept=coded("77386006"))], ["pregnant"]),
        ([PREGNANT, observed("82810-3", valueCodeableConcept=coded("60001007"))], []),
        ([PREGNANT, fact("Procedure", "Childbirth", performedDateTime=ago(days=10))], ["delivered 10 days ago"]),
        (
            [PREGNANT, fact("Condition", "Previous cesarean", onsetDateTime=ago(days=9))],
            ["pregnant", "previous cesarean"],
        ),
        ([fact("Condition", "Ectopic pregnancy", onsetDateTime=ago(days=3))], ["pregnant", "ectopic pregnancy"]),
        ([fact("Condition", "Normal pregnancy", onsetDateTime="2021-01-01")], []),
    ],
)
def test_the_facts_that_matter_now(resources, facts):
    assert [found.text for found in chart(*resources).facts] == facts


def test_a_long_chart_keeps_its_weightiest_facts():
    trifles = [fact("Condition", f"Mole {number}") for number in range(40)]
    facts = chart(*trifles, fact("MedicationRequest", "Warfarin")).facts
    assert (len(facts), facts[0].text) == (15, "warfarin")


def test_a_newborn_is_not_pregnant_and_has_no_adult_pulse():
    own_birth = [observed("11884-4", 30, 39, "weeks"), observed("8867-4", 1, 140, "/min")]
    baby = chart(*own_birth, person=patient(birthDate="2026-11-30"))
    assert (round(baby.age_years * 365.25), baby.facts) == (35, ())


def test_a_deceased_patient_is_flagged_and_the_message_kept():
    assert chart(person=patient(deceasedDateTime="2026-12-01")).deceased
    assert not chart(person=patient(deceasedDateTime="2027-02-01")).deceased
