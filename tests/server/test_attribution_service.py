import asyncio

import grpc
import httpx
import pytest
from tests.attribution.helpers import FILLER
from tests.helpers import AS_OF
from tests.triton import triton  # noqa: F401

from inbox_triage_client import AsyncTriageClient, PlainMessage, ServiceError, SortInboxRequest
from inbox_triage_client.attribution import AsyncAttributionClient
from inbox_triage_client.v1 import attribution_pb2 as pb

URGENT = "I have crushing chest pain and I cannot breathe."
INBOX = SortInboxRequest(
    as_of=AS_OF,
    messages=[
        PlainMessage(id="chest", text=f"{FILLER} {URGENT}"),
        PlainMessage(id="form", text="Please send my form. Thank you."),
        PlainMessage(id="done", text="Never mind.", handled=True),
    ],
)


def top_sentence(response):
    return next(source for source in response.sources if source.kind == pb.SOURCE_KIND_SENTENCE)


async def test_explains_compares_and_takes_labels(serve):
    server = await serve()
    async with AsyncAttributionClient(server.grpc_address) as client, httpx.AsyncClient() as web:
        response = await client.explain(pb.ExplainRequest(inbox=INBOX, id="form", against="chest"))
        assert (response.rank, response.against.above_id, response.against.decider) == (2, "chest", pb.DECIDER_LEVEL)
        top = top_sentence(response.against)
        assert response.against.text[top.start : top.end] == URGENT

        body = {"inbox": {"messages": [{"text": INBOX.messages[0].text}]}}
        alone = (await web.post(f"{server.http_url}/v1/inbox:explain", json=body)).json()
        assert {source["text"]: source["weight"] for source in alone["sources"]}[URGENT] == top.weight
        assert alone["fidelity"] == response.against.fidelity

        request = pb.SubmitSentenceLabelsRequest(inbox=INBOX, id="chest", labels=[pb.SentenceLabel(start=top.start)])
        with pytest.raises(ServiceError, match="high, low or irrelevant"):
            await client.submit_sentence_labels(request)
        request.labels[0].label = pb.RELEVANCE_HIGH
        await client.submit_sentence_labels(request)
        found = await client.get_concordance()
        assert (found.messages, found.model, found.random, found.first_k) == (1, 1, 0.2, 0)

        for fields, code, reason in [
            ({"id": "nobody"}, grpc.StatusCode.NOT_FOUND, "NO_SUCH_ITEM"),
            ({"id": "done"}, grpc.StatusCode.NOT_FOUND, "NOT_RANKED"),
            ({}, grpc.StatusCode.INVALID_ARGUMENT, "ID_NEEDED"),
            ({"id": "form", "against": "form"}, grpc.StatusCode.INVALID_ARGUMENT, "SAME_ITEM"),
        ]:
            with pytest.raises(ServiceError) as caught:
                await client.explain(pb.ExplainRequest(inbox=INBOX, **fields))
            assert (caught.value.code, caught.value.reason) == (code, reason)


async def test_a_sort_overtakes_an_explanation(serve):
    server = await serve(model={"workers": 1})
    diary = SortInboxRequest(messages=[PlainMessage(text=" ".join(f"Day {n} was quiet." for n in range(60)))])
    async with AsyncAttributionClient(server.grpc_address) as slow, AsyncTriageClient(server.grpc_address) as fast:
        await fast.sort_inbox(diary)
        explaining = asyncio.create_task(
            slow.explain(pb.ExplainRequest(inbox=diary, method="ATTRIBUTION_METHOD_CONTEXTCITE"))
        )
        await asyncio.sleep(0.3)
        assert len((await fast.sort_inbox(INBOX)).items) == 2
        assert not explaining.done()
        explaining.cancel()


async def test_explains_on_triton(serve, triton):  # noqa: F811
    server = await serve(triton={"address": triton.address, "timeout_seconds": 120})
    before = triton.statistics("urgency_encoder")["inference_count"]
    async with AsyncAttributionClient(server.grpc_address) as client:
        response = await client.explain(pb.ExplainRequest(inbox=INBOX, id="chest"))
    assert (top_sentence(response).text, response.degraded) == (URGENT, False)
    assert triton.statistics("urgency_encoder")["inference_count"] > before + 20
