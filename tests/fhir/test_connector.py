"""Against Medplum's FHIR server."""

from contextlib import aclosing
from datetime import UTC, datetime, timedelta

import pytest
from tests.fhir.helpers import NOW, ago, fact, message, open_ids, patient, ref, reply, task

from inbox_triage.fhir.connector import Connector
from inbox_triage.fhir.validation import faults
from inbox_triage.fhir.writeback import PriorityWriter, with_priority
from inbox_triage.inbox.errors import ConflictError, UnauthenticatedError
from inbox_triage.inbox.threads import open_threads


async def pull(connector):
    return open_threads(await connector.pull(NOW), NOW)


async def test_every_page_is_read_and_only_threads_open_in_the_last_day_get_charts(ehr):
    ehr.seed(*(message(f"m{n}") for n in range(5)), patient(), fact("Condition", "Asthma"))
    ehr.seed(
        patient("p2"), message("done", hours=50, about="Patient/p2"), reply(hours=49, to="done", about="Patient/p2")
    )
    ehr.seed(patient("p3"), message("recent", about="Patient/p3"), reply("r2", to="recent", about="Patient/p3"))
    async with aclosing(Connector(ehr.settings())) as connector:
        result = await pull(connector)
    assert open_ids(result) == ["m0", "m1", "m2", "m3", "m4"]
    assert [found.text for found in result.threads[0].latest.chart.facts] == ["asthma"]
    requests = ehr.requests()
    assert {request["method"] for request in requests} == {"GET"}
    assert not any("p2" in request["url"] for request in requests)
    assert any("Condition" in request["url"] and "p3" in request["url"] for request in requests)


async def test_a_later_pull_fetches_only_what_changed(ehr):
    ehr.seed(patient(), message(), message("m2"), fact("Condition", "Asthma"))
    async with aclosing(Connector(ehr.settings())) as connector:
        await pull(connector)
        ehr.save(reply())
        ehr.save(message("m3"))
        ehr.save(fact("MedicationRequest", "Warfarin", id="d1", status="active"))
        ehr.requests()
        result = await pull(connector)
    assert open_ids(result) == ["m2", "m3"]
    assert {found.text for found in result.threads[0].latest.chart.facts} == {"asthma", "warfarin"}
    assert sum(request["found"] for request in ehr.requests()) == 3


async def test_a_full_refresh_notices_a_deletion(ehr):
    ehr.seed(patient(), message(), message("m2"))
    async with aclosing(Connector(ehr.settings(full_refresh_minutes=1e-9))) as connector:
        await pull(connector)
        ehr.http.delete("Communication/m2").raise_for_status()
        assert open_ids(await pull(connector)) == ["m1"]


async def test_since_bounds_the_run_but_a_recent_message_brings_its_whole_thread(ehr):
    header = message("h", payload=None, sent=None, sender=None)
    part = {"partOf": [ref("Communication/h")], "subject": None}
    ehr.seed(patient(), header, message("first", hours=900, **part), task(focus="h", priority="asap"))
    ehr.seed(
        message("imported", hours=900, meta={"lastUpdated": "2021-06-01T00:00:00.000Z"}), message("old", hours=900)
    )
    ehr.seed(message("nudge", meta={"lastUpdated": ago(hours=5)}, **part))
    async with aclosing(Connector(ehr.settings(since=NOW - timedelta(days=2)))) as connector:
        result = await pull(connector)
    assert open_ids(result) == ["first", "nudge"]
    assert result.threads[0].staff_level == 2


async def test_a_wrong_token_is_an_error(ehr):
    async with aclosing(Connector(ehr.settings(token="wrong"))) as connector:
        with pytest.raises(UnauthenticatedError):
            await connector.pull(NOW)


async def test_a_write_has_a_provenance_and_yields_to_a_concurrent_change(ehr):
    ehr.seed(task(), task("t2"))
    stale = ehr.get("Task/t2")
    ehr.save(stale | {"status": "in-progress"})
    async with aclosing(Connector(ehr.settings())) as connector:
        writer, about = PriorityWriter(connector.client), {"model_version": "1", "now": datetime.now(UTC)}
        assert await writer.write(ehr.get("Task/t1"), "stat", "c", **about)
        with pytest.raises(ConflictError):
            await writer.write(stale, "stat", "c", **about)
        await writer.record()
    saved, (provenance,) = ehr.get("Task/t1"), ehr.get("Provenance")["entry"]
    assert (saved["priority"], faults(saved)) == ("stat", [])
    assert provenance["resource"]["target"] == [ref(f"Task/t1/_history/{saved['meta']['versionId']}")]
    assert "priority" not in ehr.get("Task/t2")


def test_a_persons_priority_is_never_lowered_but_ours_is():
    assert with_priority(task(priority="asap"), "urgent", "a") is None
    assert with_priority(task(), "routine", "a") is None
    raised = with_priority(task(priority="urgent"), "stat", "a")
    assert with_priority(raised, "stat", "a") is None
    assert with_priority(raised, "routine", "b")["priority"] == "urgent"


def test_a_person_who_lowers_our_value_is_not_overruled_until_the_patient_writes_again():
    lowered = with_priority(task(), "stat", "a") | {"priority": "routine"}
    assert with_priority(lowered, "stat", "a") is None
    assert with_priority(lowered, "stat", "b")["priority"] == "stat"
