import asyncio
import json

import grpc
import httpx
import pytest
from google.protobuf.json_format import Parse
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from hypothesis import given, settings
from hypothesis import strategies as st

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.json_form import from_json
from inbox_triage_client import AsyncTriageClient, ServiceError, SortInboxRequest, SortInboxResponse, TriageClient
from inbox_triage_client.v1.triage_pb2_grpc import TriageServiceStub

INBOX = {
    "asOf": "2027-01-04T15:00:00Z",
    "messages": [
        {"id": "form", "text": "Please sign my gym form.", "sentTime": "2026-12-01T09:00:00Z"},
        {"id": "stroke", "text": "Her speech is slurred and one arm is weak.", "sentTime": "2027-01-04T14:59:00Z"},
        {"id": "done", "text": "Thanks.", "handled": True},
    ],
}
REQUEST = Parse(json.dumps(INBOX), SortInboxRequest())
COMMUNICATION = {"resourceType": "Communication", "id": "m1", "payload": [{"contentString": "My ear hurts."}]}
SERVICE = "inbox_triage.v1.TriageService"


@pytest.fixture
async def service(serve):
    return await serve()


@pytest.fixture
async def web(service):
    async with httpx.AsyncClient(base_url=service.http_url, timeout=60) as client:
        yield client


async def test_both_clients_and_http_give_one_answer(service, web):
    async with AsyncTriageClient(service.grpc_address) as client:
        answer = await client.sort_inbox(REQUEST)
    with TriageClient(service.grpc_address) as client:
        assert await asyncio.to_thread(client.sort_inbox, REQUEST) == answer
    posted = await web.post("/v1/inbox:sort", json=INBOX)
    assert Parse(posted.text, SortInboxResponse()) == answer
    stroke, form = posted.json()["items"]
    assert (stroke["id"], stroke["level"], stroke["dueTime"]) == ("stroke", 1, "2027-01-04T14:59:00Z")
    assert (form["overdue"], form["dueTime"], form["text"]) == (True, "2026-12-04T09:00:00Z", "")
    assert posted.json()["excluded"] == [{"id": "done", "reason": "EXCLUSION_REASON_HANDLED"}]


@pytest.mark.parametrize(
    "body", [{"json": COMMUNICATION}, {"content": "id,text\nm1,My ear hurts.", "headers": {"content-type": "text/csv"}}]
)
async def test_a_file_can_be_posted_as_it_is(web, body):
    (item,) = (await web.post("/v1/inbox:sort?full=true", **body)).json()["items"]
    assert (item["id"], item["text"]) == ("m1", "My ear hurts.")


async def test_unusable_input_is_invalid_argument_with_error_info(service):
    request = SortInboxRequest(documents=['{"resourceType": "Bundle", '])
    async with grpc.aio.insecure_channel(service.grpc_address) as channel:
        with pytest.raises(grpc.aio.AioRpcError) as raised:
            await TriageServiceStub(channel).SortInbox(request)
    status = status_pb2.Status.FromString(raised.value.trailing_metadata()["grpc-status-details-bin"])
    assert raised.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert error_details_pb2.ErrorInfo.FromString(status.details[0].value).reason == "INVALID_JSON"
    async with AsyncTriageClient(service.grpc_address) as client:
        with pytest.raises(ServiceError) as typed:
            await client.sort_inbox(request)
    assert typed.value.reason == "INVALID_JSON"


@pytest.mark.parametrize("body", [b"{", b"[1]", b'{"asOf": 5}', b'{"timeZone": "Mars"}', b"\xff"])
async def test_a_bad_body_is_a_400(web, body):
    answer = await web.post("/v1/inbox:sort", content=body)
    assert (answer.status_code, answer.json()["error"]["status"]) == (400, "INVALID_ARGUMENT")


@settings(max_examples=30)
@given(
    st.sampled_from(["sentTime", "age", "handled", "SECRET"]), st.sampled_from(["SECRET", ["SECRET"], {"SECRET": 1}])
)
def test_an_error_never_quotes_the_request(field, value):
    with pytest.raises(InvalidInputError) as raised:
        from_json({"messages": [{"text": "SECRET", field: value}]}, SortInboxRequest)
    assert "SECRET" not in str(raised.value)


async def test_health_and_reflection(service, web):
    async with grpc.aio.insecure_channel(service.grpc_address) as channel:
        health = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=SERVICE))
        asks = [reflection_pb2.ServerReflectionRequest(file_containing_symbol=SERVICE)]
        (found,) = [each async for each in reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo(asks)]
    assert health.status == health.SERVING
    assert found.file_descriptor_response.file_descriptor_proto
    assert (await web.get("/healthz")).is_success


async def test_metrics_count_calls_levels_and_cache_hits(web):
    for _ in range(2):
        await web.post("/v1/inbox:sort", json=INBOX)
    lines = (await web.get("/metrics")).text.splitlines()
    wanted = ['requests_total{method="SortInbox"}', 'items_total{level="1"}', "cache_hits_total", "cache_misses_total"]
    wanted += ["batch_size_count", 'stage_seconds_count{stage="encode"}']
    assert "inbox_triage_overdue_items_total 4.0" in lines
    assert {f"inbox_triage_{name} 2.0" for name in wanted} <= set(lines)


async def test_a_degraded_answer_says_so_and_is_counted(serve, tmp_path):
    service = await serve(model={"folder": tmp_path})
    async with httpx.AsyncClient(base_url=service.http_url) as web:
        answer = (await web.post("/v1/inbox:sort", json=INBOX)).json()
        assert "inbox_triage_degraded_total 1.0" in (await web.get("/metrics")).text
    assert (answer["degraded"], answer["modelVersion"]) == (True, "none")
    assert [item["id"] for item in answer["items"]] == ["stroke", "form"]


@pytest.mark.parametrize("headers", [{"host": "evil.example"}, {"origin": "https://evil.example"}])
async def test_other_websites_are_kept_out(web, headers):
    assert (await web.post("/v1/inbox:sort", json=INBOX, headers=headers)).is_client_error
