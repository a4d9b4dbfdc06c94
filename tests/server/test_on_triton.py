import asyncio
import shutil

import pytest
from tests.helpers import sample_request
from tests.programs import free_port
from tests.triton import triton  # noqa: F401

from inbox_triage.urgency.model import BUNDLED_MODEL, ENCODER, PAIR_HEAD, ModelFolder
from inbox_triage_client import AsyncTriageClient, PlainMessage, SortInboxRequest

pytestmark = pytest.mark.usefixtures("triton")


async def sort(listening, request):
    async with AsyncTriageClient(listening.grpc_address) as client:
        return await client.sort_inbox(request)


async def test_triton_gives_the_embedded_order_with_all_pairs_in_one_call(serve, triton):  # noqa: F811
    embedded = await sort(await serve(), sample_request())
    service = await serve(triton={"address": triton.address, "timeout_seconds": 60})
    before = {model: triton.statistics(model) for model in (ENCODER, PAIR_HEAD)}
    remote = await sort(service, sample_request())

    def grew(model, count):
        return triton.statistics(model)[count] - before[model][count]

    assert not remote.degraded
    assert [(item.id, item.level) for item in remote.items] == [(item.id, item.level) for item in embedded.items]
    assert [item.score for item in remote.items] == pytest.approx([item.score for item in embedded.items], abs=0.01)
    assert grew(PAIR_HEAD, "execution_count") == 1
    assert grew(ENCODER, "inference_count") >= len(remote.items)


async def test_the_dynamic_batcher_merges_callers(serve, triton):  # noqa: F811
    service = await serve(triton={"address": triton.address, "timeout_seconds": 60})
    before = triton.statistics(ENCODER)["execution_count"]
    texts = [f"My knee has ached for {days} days. " * 20 for days in range(8)]
    answers = await asyncio.gather(*(sort(service, SortInboxRequest(messages=[PlainMessage(text=t)])) for t in texts))
    assert not any(answer.degraded for answer in answers)
    assert triton.statistics(ENCODER)["execution_count"] - before < len(texts)


async def test_with_triton_down_the_embedded_model_sorts_the_whole_inbox(serve):
    answer = await sort(await serve(triton={"address": f"127.0.0.1:{free_port()}"}), sample_request())
    assert answer.degraded
    assert answer.items == (await sort(await serve(), sample_request())).items


async def test_scores_from_other_weights_are_refused(serve, triton, tmp_path):  # noqa: F811
    other = ModelFolder(shutil.copytree(BUNDLED_MODEL, tmp_path / "other"))
    with (other.encoder / "tokenizer.json").open("a") as file:
        file.write("\n")
    service = await serve(model={"folder": other.path}, triton={"address": triton.address})
    answer = await sort(service, SortInboxRequest(messages=[PlainMessage(text="Please renew my statin.")]))
    assert "TRITON_OTHER_MODEL" in answer.degraded_reasons
    assert not answer.items[0].needs_review
