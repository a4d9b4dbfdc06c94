"""The Triton and URL forms against real servers, each held to the local form's answers."""

import asyncio
import json
import shutil
from contextlib import aclosing, asynccontextmanager
from itertools import combinations

import numpy as np
import pytest
from tests.language_model import HUB_ID, language_model  # noqa: F401
from tests.triton import Triton
from tests.urgency.pair.helpers import CASES, tiny_trained

from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.pair.endpoint import base_url
from inbox_triage.urgency.pair.folder import PAIR_MODEL, PairFolder
from inbox_triage.urgency.pair.opening import open_judge
from inbox_triage.urgency.pair.settings import PairSettings
from inbox_triage.urgency.runtime import Job
from inbox_triage.urgency.settings import TritonSettings

PAIRS = list(combinations(CASES, 2))
ONE_PAIR = [(Case("Thanks!"), Case("I cannot breathe."))]


async def verdicts(comparator, pairs, triton=None, **settings):
    settings = PairSettings(comparator=str(comparator), **{"call_timeout_seconds": 120, **settings})
    async with aclosing(open_judge(settings, triton and TritonSettings(address=triton.address))) as judge:
        return await judge.compare(pairs, Job())


async def fault(*arguments, **settings):
    with pytest.raises(UnavailableError) as error:
        await verdicts(*arguments, **settings)
    return error.value.reason


@pytest.fixture(params=["sft", "reward"])
def folder(request):
    return tiny_trained(request.param)[0]


async def test_triton_gives_the_embedded_answers_in_batches(folder, tmp_path):
    embedded = await verdicts(folder, PAIRS)
    shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("weights"))
    with Triton(folder) as triton:
        served = await verdicts(tmp_path / "copy", PAIRS, triton)
        assert triton.statistics(PAIR_MODEL)["execution_count"] == len(CASES)
        manifest = PairFolder(tmp_path / "copy").files / "manifest.json"
        manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"digest": "other"}))
        assert await fault(tmp_path / "copy", PAIRS, triton) == "TRITON_OTHER_MODEL"
    assert served.first_wins == pytest.approx(embedded.first_wins, abs=1e-5)
    assert np.ptp(embedded.first_wins) > 0.5
    assert await fault(folder, PAIRS, triton) == "TRITON_UNAVAILABLE"


async def test_a_real_server_and_the_hub_id_agree_on_one_model(language_model):  # noqa: F811
    served, local = await verdicts(language_model.url, ONE_PAIR), await verdicts(HUB_ID, ONE_PAIR)
    assert (served.forward, served.backward) == (
        pytest.approx(local.forward, abs=0.03),
        pytest.approx(local.backward, abs=0.03),
    )


@asynccontextmanager
async def server_saying(status, body):
    """Yield its URL and the requests that it got. With no status it never answers."""
    requests = []

    async def answer(reader, writer):
        requests.append(await reader.readuntil(b"\r\n\r\n"))
        if status:
            text = json.dumps(body)
            writer.write(
                f"HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
            )
        await reader.read()
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", requests


def completion(chances):
    likeliest = [{"token": token, "logprob": np.log(chance)} for token, chance in chances.items()]
    return {"choices": [{"logprobs": {"content": [{"top_logprobs": likeliest}]}}]}


@pytest.mark.parametrize(
    ("chances", "yes"),
    [({"Yes": 0.3, " yes": 0.3, "No": 0.2}, 0.75), ({"Yes": 0.999, "The": 1e-5}, 1), ({"<think>": 1}, np.nan)],
)
async def test_the_first_tokens_chances_give_yes_or_no_answer(chances, yes):
    async with server_saying(200, completion(chances)) as (url, requests):
        found = await verdicts(url, ONE_PAIR, model="m", api_key="secret")
    assert found.forward[0] == pytest.approx(yes, abs=1e-4, nan_ok=True)
    assert b"Bearer secret" in requests[0]


@pytest.mark.parametrize(
    ("status", "body", "settings", "reason"),
    [
        (500, {}, {"model": "m"}, "PAIR_MODEL_FAILED"),
        (200, {"choices": [{"logprobs": None}]}, {"model": "m"}, "PAIR_MODEL_NO_LOGPROBS"),
        (200, {"data": [{"id": "a"}, {"id": "b"}]}, {}, "PAIR_MODEL_NOT_NAMED"),
        (None, {}, {"call_timeout_seconds": 0.2}, "PAIR_MODEL_TIMEOUT"),
    ],
)
async def test_each_failure_of_a_server_has_its_reason(status, body, settings, reason):
    async with server_saying(status, body) as (url, _):
        assert await fault(url, ONE_PAIR, **settings) == reason


def test_a_url_may_be_written_in_any_of_the_usual_ways():
    assert {base_url(f"http://h:1{path}") for path in ("", "/", "/v1/", "/v1/chat/completions")} == {"http://h:1/v1"}
    for url in ("http://", "http://h:port", "http://h:99999"):
        with pytest.raises(InvalidInputError):
            base_url(url)
