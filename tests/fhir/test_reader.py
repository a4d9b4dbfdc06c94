import base64
import copy
import json
import random
from datetime import datetime
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest
from tests.fhir.helpers import (
    CASES,
    EXPECTED,
    NOW,
    ago,
    bundle,
    fact,
    inbox,
    message,
    open_ids,
    patient,
    ref,
    reply,
    task,
)

from inbox_triage.fhir.reader import is_fhir, read_fhir
from inbox_triage.inbox.errors import TriageError
from inbox_triage.inbox.records import Level, ReviewReason
from inbox_triage.inbox.threads import open_threads

SAMPLE = files("inbox_triage.cli").joinpath("sample_inbox.json").read_bytes()


@pytest.mark.parametrize("name", EXPECTED)
def test_acceptance_case(name):
    """What the reader decides. Ranks and levels are checked with the model, in tests/triage/test_sync.py."""
    result = open_threads(read_fhir([(CASES / name).read_bytes()], as_of=NOW), NOW)
    for message_id, wanted in EXPECTED[name].items():
        if message_id == "*":
            assert wanted.items() <= {"items": len(result.threads), "warns": bool(result.warnings)}.items()
            continue
        if wanted.get("excluded"):
            assert message_id in [exclusion.id for exclusion in result.excluded]
            continue
        (thread,) = [t for t in result.threads if message_id in [m.id for m in t.open]]
        read = {"text": " ".join(m.text for m in thread.open), "chart": str(thread.latest.chart.facts)}
        for part, words in read.items():
            assert all(word in words for word in wanted.get(f"{part}_has", ()))
            assert not any(word in words for word in wanted.get(f"{part}_lacks", ()))
        assert bool(thread.latest.unreadable) == wanted.get("needs_review", False)
        if "waiting_since" in wanted:
            assert thread.waiting_since == datetime.fromisoformat(wanted["waiting_since"])


def test_the_sample_is_valid_fhir():
    result = open_threads(read_fhir([SAMPLE], as_of=NOW, strict=True), NOW)
    assert (len(result.threads), result.warnings) == (28, [])


def attached(data, content_type="text/plain"):
    return {"contentAttachment": {"contentType": content_type, "data": base64.b64encode(data).decode()}}


@pytest.mark.parametrize(
    ("payload", "text", "unreadable"),
    [
        (attached("fièvre".encode("latin-1"), "text/plain; charset=ISO-8859-1"), "fièvre", ()),
        (attached("dizzy".encode("utf-16"), "text/plain;charset=utf-16"), "dizzy", ()),
        (attached(b"fi\xe8vre"), "fi\ufffdvre", (ReviewReason.UNDECODABLE,)),
        (attached(b"x", "text/plain; charset=unheard-of"), "", (ReviewReason.UNDECODABLE,)),
        (attached(b"%PDF", "application/pdf"), "", (ReviewReason.ATTACHMENT,)),
        ({"contentAttachment": {"data": "not base64!"}}, "", (ReviewReason.UNDECODABLE,)),
        ({"contentAttachment": {"url": "data:text/plain;base64,Y291Z2g="}}, "cough", ()),
        ({"contentAttachment": {"url": "https://files.example/1"}}, "", (ReviewReason.MISSING_CONTENT,)),
        ({"contentString": "<div>BP <90<br>faint</div>"}, "BP <90\nfaint", ()),
        ({"contentString": '<p>Look</p><img src="x">'}, "Look", (ReviewReason.ATTACHMENT,)),
        ({"contentString": "cut short \ud83d"}, "cut short \ufffd", ()),
        ({"contentString": " "}, "", (ReviewReason.NO_TEXT,)),
        ({"contentString": 7}, "", (ReviewReason.UNDECODABLE,)),
    ],
)
def test_payloads(payload, text, unreadable):
    read = inbox(message(payload=[payload])).threads[0].latest
    assert (read.text, read.unreadable) == (text, unreadable)


@pytest.mark.parametrize(
    ("answer", "closes"),
    [
        (reply(), True),
        (reply(status="in-progress", partOf=[ref("Communication/m1")]), True),
        (reply(status="in-progress"), False),
        (reply(status="not-done"), False),
        (reply(status="preparation"), False),
        (reply(hours=6), False),
        (reply(hours=-1), False),
        (reply(sent=None), False),
        (reply(sender=ref("Device/bot")), False),
        (reply(sender=ref("Organization/clinic")), False),
        (reply(text="I am out of the office until Monday."), False),
        (reply(recipient=[ref("Practitioner/colleague")]), False),
        (reply(about="Patient/p2"), False),
        (task(status="completed", lastModified=ago(hours=1)), True),
        (task(status="completed", lastModified=ago(hours=9)), False),
        (task(status="completed", lastModified=ago(hours=1), code={"coding": [{"code": "read-receipt"}]}), False),
        (task(status="cancelled", lastModified=ago(hours=1)), False),
    ],
)
def test_what_closes_a_thread(answer, closes):
    assert open_ids(inbox(patient(), message(), answer)) == ([] if closes else ["m1"])


def test_an_open_task_keeps_an_answered_thread_listed_and_sets_a_floor():
    (thread,) = inbox(message(), reply(), task(priority="asap")).threads
    assert thread.staff_level is Level.WITHIN_HOURS


def test_an_edit_after_the_reply_reopens_the_thread_but_an_import_does_not():
    edited = message(meta={"lastUpdated": ago(hours=1)})
    assert open_ids(inbox(edited, reply(meta={"lastUpdated": ago(hours=4)}))) == ["m1"]
    assert open_ids(inbox(edited, reply(meta={"lastUpdated": ago(hours=1)}))) == []


def test_a_yes_comes_with_the_nurses_question():
    yes = message("m2", "Yes", 1, inResponseTo=[ref("Communication/r1")])
    (thread,) = inbox(message(), reply(text="Any chest pain?"), yes).threads
    assert (thread.id, [m.text for m in thread.messages[1:]]) == ("m1", ["Any chest pain?", "Yes"])


def test_a_circle_of_replies_is_one_thread():
    one = message(inResponseTo=[ref("Communication/m2")])
    two = message("m2", inResponseTo=[ref("Communication/m1")])
    assert [t.id for t in inbox(one, two).threads] == [t.id for t in inbox(two, one).threads] == ["m1"]


def test_a_subject_line_that_is_all_the_patient_wrote_survives_an_automatic_reply():
    header = message(payload=None, topic={"text": "Vomiting blood"})
    (thread,) = inbox(header, reply(sender=ref("Device/bot"), partOf=[ref("Communication/m1")])).threads
    assert thread.latest.text == "Vomiting blood"


def test_profiles_hide_only_what_their_vendor_calls_done():
    state = {"url": "https://ehr.example/email-status", "valueCodeableConcept": {"coding": [{"code": "completed"}]}}
    assert open_ids(inbox(message(extension=[state]))) == ["m1"]
    assert open_ids(inbox(message(extension=[state]), profile="cerner")) == []
    scheduled = reply(status="in-progress", partOf=[ref("Communication/m1")])
    assert open_ids(inbox(message(), scheduled, profile="canvas")) == ["m1"]
    assert open_ids(inbox(message(), scheduled, profile="medplum")) == []


def test_time_comes_from_sent_in_the_given_zone_and_never_from_received():
    local = inbox(message(sent="2027-01-04T08:00:00"), zone=ZoneInfo("America/New_York"))
    assert local.threads[0].waiting_since.hour == 13
    assert inbox(message(sent=None, received=ago(hours=1))).threads[0].latest.sent is None


@pytest.mark.parametrize(
    ("subject", "resolves"),
    [
        (ref("Patient/p1"), True),
        (ref("Patient/p1/_history/3"), True),
        (ref("https://a.example/fhir/Patient/p1"), True),
        (ref("Patient?identifier=urn:mrn|77"), True),
        ({"identifier": {"system": "urn:mrn", "value": "77"}}, True),
        ({"identifier": {"system": "urn:other", "value": "77"}}, False),
        (ref("https://b.example/fhir/Patient/p1"), False),
        (ref("Patient/p10"), False),
        ({"display": "Alma Sample"}, False),
    ],
)
def test_a_chart_needs_a_reference_that_resolves(subject, resolves):
    person = patient(identifier=[{"system": "urn:mrn", "value": "77"}], name=[{"text": "Alma Sample"}])
    entry = {"fullUrl": "https://a.example/fhir/Patient/p1", "resource": person}
    chart = inbox(entry, fact("Condition", "Asthma"), message(subject=subject, sender=None)).threads[0].latest.chart
    assert (bool(chart.facts), chart.sex) == ((True, "female") if resolves else (False, ""))


def test_contained_patients_with_one_id_are_two_people():
    one = message(about="#p", contained=[patient("p"), fact("Condition", "Asthma", subject=ref("#p"))])
    two = message("m2", about="#p", contained=[patient("p")])
    assert [len(thread.latest.chart.facts) for thread in inbox(one, two).threads] == [1, 0]


def test_two_people_at_one_address_get_no_chart():
    result = inbox(patient(), patient(gender="male"), fact("Condition", "Asthma"), message())
    assert not result.threads[0].latest.chart.facts
    assert [warning.code for warning in result.warnings] == ["AMBIGUOUS_PATIENT"]


def test_references_resolve_across_documents_and_a_broken_line_is_kept():
    lines = f'{json.dumps(message())}\n{{"resourceType": "Communication", "payload": [{{"contentString": "chest pain'
    intake = read_fhir([lines.encode(), json.dumps(patient()).encode()], as_of=NOW)
    whole, broken = intake.messages
    assert whole.chart.sex == "female"
    assert "chest pain" in broken.text
    assert broken.unreadable
    assert [warning.path for warning in intake.warnings] == ["document[0] line 2 resource"]


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (b'<Bundle xmlns="http://hl7.org/fhir"/>', "XML_NOT_SUPPORTED"),
        (bundle(message(sender={"resourceType": "Patient", "id": "p1"})), "AIDBOX_NATIVE_FORMAT"),
        (bundle(message())[:-9], "INVALID_JSON"),
        (SAMPLE[:-9], "INVALID_JSON"),
        (b'{"resourceType": "Bundle", "entry": ' + b"[" * 70 + b"]" * 70 + b"}", "NESTED_TOO_DEEPLY"),
        (b'{"resourceType": "Bundle", "entry": ' + b"[" * 100_000, "NESTED_TOO_DEEPLY"),
    ],
    ids=range(6),
)
def test_refusals(document, reason):
    assert is_fhir(document)
    with pytest.raises(TriageError) as refusal:
        read_fhir([document], as_of=NOW)
    assert refusal.value.reason == reason


def test_the_size_limit_spans_the_documents():
    with pytest.raises(TriageError, match="64 MB"):
        read_fhir([b" " * 2**20] * 65, as_of=NOW)


def test_strict_warnings_name_the_field_and_quote_nothing():
    result = inbox(patient(), message(sent="secret", secretField="secret"), {"resourceType": "Secret"}, strict=True)
    details = [warning.detail for warning in result.warnings if warning.code == "INVALID_RESOURCE"]
    assert "sent" in details[0]
    assert len(details) == 2
    assert "secret" not in str(result.warnings).lower()


ODD = [
    None,
    True,
    -1,
    1e308,
    10**30,
    "",
    " ",
    "#",
    "9999",
    "0001-01-01",
    "2027-13",
    "<p",
    "?",
    "Patient/p1",
    [],
    {},
    [[]],
]
ODD += [[None], {"reference": "Communication/m1"}, {"reference": 5}, {"coding": 3}, "9999-12-31T23:59:59-23:00", "\0"]


def slots(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


def test_mutated_input_never_crashes_and_loses_no_message():
    chance = random.Random(4)
    seeds = [json.loads(path.read_text()) for path in sorted(CASES.glob("*.json"))]
    walt = [e["resource"] for e in json.loads(SAMPLE)["entry"] if "walt" in json.dumps(e)]
    stay = fact("Encounter", "", period={"start": ago(days=5), "end": ago(days=2)}, **{"class": {"code": "IMP"}})
    seeds += [json.loads(bundle(*walt)), json.loads(bundle(patient(), message(), reply(), task(), stay))] * 5
    for _ in range(3000):
        document = copy.deepcopy(chance.choice(seeds))
        for _ in range(chance.randint(1, 4)):
            resource = chance.choice(document["entry"])["resource"]
            node, key = chance.choice([slot for slot in slots(resource) if slot[1] != "resourceType"] or [({}, "")])
            node[key] = copy.deepcopy(chance.choice(ODD))
        result = open_threads(read_fhir([json.dumps(document).encode()], as_of=NOW), NOW)
        messages = sum(entry["resource"]["resourceType"] == "Communication" for entry in document["entry"])
        assert len(open_ids(result)) + len(result.excluded) == messages


def test_damaged_bytes_are_read_or_refused():
    chance, outcomes = random.Random(4), set()
    for path in sorted(CASES.iterdir()) * 40:
        data = bytearray(path.read_bytes())
        data[chance.randrange(len(data))] = chance.choice(b'"{}[],:\\\n\xff0a')
        try:
            outcomes.add(type(read_fhir([bytes(data)], as_of=NOW)).__name__)
        except TriageError:
            outcomes.add("refused")
    assert outcomes == {"Intake", "refused"}
