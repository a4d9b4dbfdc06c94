# ruff: noqa: F811
import asyncio
import json
import shutil
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime

import grpc
import httpx
import msgspec
import psutil
import pytest
from tests.server.secured import REFILL, SORT, bearer, eventually, keys, reason, running  # noqa: F401
from tests.triton import Triton, triton  # noqa: F401

from inbox_triage.arena.registry import REPORT_FILE, Registry, TuningReport
from inbox_triage.inbox.caller import Role
from inbox_triage.server.admission import MAX_MESSAGES
from inbox_triage.store.settings import StoreSettings
from inbox_triage.urgency.comparator import ScoringComparator
from inbox_triage.urgency.model import BUNDLED_MODEL, ENCODER, Calibration, ModelFolder
from inbox_triage_client import AsyncTriageClient, PlainMessage, ServiceError, SortInboxRequest

ONE = SortInboxRequest(messages=[PlainMessage(text="Thank you.")])


def huge_inbox():
    return {"messages": [{"text": f"My knee has ached for {days} days. " * 8} for days in range(1000)]}


@pytest.fixture
def hold(monkeypatch):
    """Stops every sort after its messages are scored, until the event is set."""
    go_on, compare = asyncio.Event(), ScoringComparator.compare

    async def held(*arguments):
        if not arguments[-1].background:
            go_on.arrived += 1
            await go_on.wait()
        return await compare(*arguments)

    go_on.arrived = 0
    monkeypatch.setattr(ScoringComparator, "compare", held)
    return go_on


async def test_past_the_queue_calls_are_refused_and_other_kinds_of_call_go_on(hold):
    async with running(limits={"running_calls": 1, "waiting_calls": 1}) as server:
        admitted = [asyncio.create_task(server.web.post(SORT, json=REFILL)) for _ in range(2)]
        await eventually(lambda: server.metric("calls_in_flight", method="SortInbox") == 2)
        refused = await server.web.post(SORT, json=REFILL)
        assert (refused.status_code, reason(refused), refused.headers["retry-after"]) == (429, "OVERLOADED", "1")
        async with AsyncTriageClient(server.grpc_address) as client:
            with pytest.raises(ServiceError) as refusal:
                await client.sort_inbox(ONE)
        assert refusal.value.code is grpc.StatusCode.RESOURCE_EXHAUSTED
        assert (await server.web.post("/v1/leaderboard:get")).status_code == 200
        hold.set()
        assert [(await each).status_code for each in admitted] == [200, 200]


async def test_large_requests_share_a_memory_budget_that_small_ones_do_not_need(hold):
    large = json.dumps(REFILL) + " " * 700_000
    async with running(limits={"held_megabytes": 1}) as server:
        first = asyncio.create_task(server.web.post(SORT, content=large))
        await eventually(lambda: hold.arrived)
        assert reason(await server.web.post(SORT, content=large)) == "OVERLOADED"
        small = asyncio.create_task(server.web.post(SORT, json=REFILL))
        await eventually(lambda: hold.arrived == 2)
        hold.set()
        assert (await first).is_success and (await small).is_success
        assert (await server.web.post(SORT, content=large)).is_success


async def test_each_caller_has_a_rate_and_a_request_a_most_messages(keys):
    async with running(auth=keys.auth, limits={"calls_per_second": 0.1}) as server:
        replies = [await server.web.post(SORT, json=REFILL, headers=bearer(keys.integration)) for _ in range(2)]
        assert replies[0].is_success and reason(replies[1]) == "RATE_LIMITED"
        many = {"messages": [{}] * (MAX_MESSAGES + 1)}
        assert reason(await server.web.post(SORT, json=many, headers=bearer(keys.clinician))) == "TOO_MANY_MESSAGES"
        rows = {"documents": ["text\n" + "hi\n" * 200_000]}
        other = bearer(keys.file.add("other", "default", [Role.INTEGRATION]))
        assert reason(await server.web.post(SORT, json=rows, headers=other)) == "TOO_MANY_MESSAGES"


async def test_work_stops_at_the_deadline_or_when_its_caller_leaves(hold):
    async with running(limits={"deadline_seconds": 0.5}) as server:
        late = await server.web.post(SORT, json=REFILL)
        assert (late.status_code, reason(late)) == (504, "DEADLINE")
    async with running() as server, AsyncTriageClient(server.grpc_address) as client:
        hold.arrived = 0
        calls = [asyncio.create_task(call) for call in (server.web.post(SORT, json=REFILL), client.sort_inbox(ONE))]
        await eventually(lambda: hold.arrived == 2)
        for call in calls:
            call.cancel()
        await eventually(lambda: server.metric("calls_in_flight", method="SortInbox") == 0)
        await eventually(lambda: [event.outcome for event in server.audit()][:2] == ["CANCELLED"] * 2)


async def test_a_huge_inbox_does_not_starve_small_ones():
    async with running() as server:
        huge = asyncio.create_task(server.web.post(SORT, json=huge_inbox()))
        await eventually(lambda: server.metric("stage_seconds_count", stage="read"))
        for number in range(10):
            assert (await server.web.post(SORT, json={"messages": [{"text": f"Refill {number}."}]})).is_success
        assert not huge.done()
        huge.cancel()


async def test_a_draining_server_turns_unready_and_finishes_its_calls(hold):
    async with AsyncExitStack() as stack, httpx.AsyncClient(timeout=60) as web:
        server = await stack.enter_async_context(running(ops_port=0))
        async with AsyncTriageClient(server.grpc_address) as client:
            calls = asyncio.gather(web.post(server.http_url + SORT, json=REFILL), client.sort_inbox(ONE))
            await eventually(lambda: hold.arrived == 2)
            stopping = asyncio.create_task(stack.aclose())

            async def unready():
                return (await web.get(f"{server.ops_url}/readyz")).status_code == 503

            await eventually(unready)
            hold.set()
            over_http, over_grpc = await calls
            await stopping
    assert over_http.json()["items"] and over_grpc.items


async def test_without_a_working_model_it_is_alive_but_not_ready(tmp_path):
    async with running(model={"folder": tmp_path}) as server:
        assert [(await server.web.get(path)).status_code for path in ("/healthz", "/readyz")] == [200, 503]
        assert (await server.web.post(SORT, json=REFILL)).json()["items"][0]["needsReview"]


def recalibrated(folder):
    """The bundled weights, with every score raised to at least 90."""
    model = ModelFolder(shutil.copytree(BUNDLED_MODEL, folder))
    model.write_manifest(msgspec.structs.replace(model.manifest, calibration=Calibration((0, 100), (90, 100))))
    return ModelFolder(folder)


async def test_promotion_and_rollback_fail_no_call_and_mix_no_models(tmp_path, hold):
    registry, shipped = Registry(StoreSettings(data_dir=tmp_path)), ModelFolder().version
    tuned = recalibrated(registry.new_folder("tuned"))
    report = TuningReport("tuned", "default", datetime.now(UTC), tuned.version, shipped, 0, 0, ())
    (tuned.path / REPORT_FILE).write_bytes(msgspec.json.encode(report))
    async with running(store={"data_dir": tmp_path}) as server:

        async def sort():
            answer = (await server.web.post(SORT, json=REFILL)).json()
            assert not answer["degraded"]
            assert (answer["items"][0]["score"] >= 90) == (answer["modelVersion"] == tuned.version)
            return answer["modelVersion"]

        in_flight = asyncio.create_task(sort())
        await eventually(lambda: hold.arrived)
        registry.promote("tuned", "admin", ())
        await eventually(lambda: server.metric("model_info", version=tuned.version))
        await server.parts.follow_model()
        hold.set()
        assert (await in_flight, await sort()) == (shipped, tuned.version)

        async def rolled_back():
            return await sort() == shipped

        registry.roll_back("admin", ())
        await eventually(rolled_back)


async def test_a_broken_new_model_never_serves(tmp_path):
    link = tmp_path / "current"
    link.symlink_to(BUNDLED_MODEL)
    broken = recalibrated(tmp_path / "broken")
    (broken.encoder / "encoder.onnx").write_bytes(b"cut short")
    async with running(model={"folder": link}) as server:
        (tmp_path / "next").symlink_to(broken.path)
        (tmp_path / "next").replace(link)
        await eventually(lambda: server.metric("part_up", part="chosen_model") == 0)
        answer = (await server.web.post(SORT, json=REFILL)).json()
    assert (answer["modelVersion"], answer["degraded"]) == (ModelFolder().version, False)


async def test_calls_are_shared_between_tritons_and_go_round_a_frozen_one(triton):
    with Triton() as other:
        both = {"address": f"ipv4:{triton.address},{other.address}", "tls": False, "timeout_seconds": 3}
        async with running(triton=both) as server:

            async def four_normal_sorts():
                inboxes = [{"messages": [{"text": f"Refill {time.time_ns()}."}]} for _ in range(4)]
                return not any([(await server.web.post(SORT, json=inbox)).json()["degraded"] for inbox in inboxes])

            before = [each.statistics(ENCODER)["inference_count"] for each in (triton, other)]
            await eventually(four_normal_sorts)
            after = [each.statistics(ENCODER)["inference_count"] for each in (triton, other)]
            assert after[0] > before[0] and after[1] > before[1]
            psutil.Process(other.process.pid).suspend()
            await eventually(four_normal_sorts)
