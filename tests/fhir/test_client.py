import base64
from contextlib import aclosing
from urllib.parse import parse_qs

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from pydantic import ValidationError
from tests.fhir.helpers import NOW, bundle, message, patient, ref

from inbox_triage.fhir.client import FhirClient
from inbox_triage.fhir.connector import Connector
from inbox_triage.fhir.settings import SyncSettings
from inbox_triage.fhir.web import Web
from inbox_triage.inbox.errors import TriageError, UnavailableError
from inbox_triage.inbox.records import ReviewReason

EMPTY = {"resourceType": "Bundle"}


async def search(url, waits=None, **settings):
    async def sleep(seconds):
        waits.append(seconds)

    web = Web("The FHIR server", url, timeout=5, retries=0 if waits is None else 3, sleep=sleep)
    client = FhirClient(SyncSettings(fhir_url=url, **settings), web)
    try:
        return await client.search("Communication", [])
    finally:
        await client.aclose()


async def test_a_busy_server_is_retried_after_the_wait_it_asks_for(listen):
    answers = iter([(429, {}, {"Retry-After": "7"}), (503, {}), (200, bundle(message()))])
    waits = []
    assert len(await search(listen(lambda _: next(answers)).url, waits)) == 1
    assert waits[0] == 7
    assert 1 <= waits[1] < 2


async def test_a_long_retry_after_is_honoured_across_calls(listen):
    server = listen(lambda _: (429, {}, {"Retry-After": "600"}))
    async with aclosing(Web("The FHIR server", server.url, timeout=5, retries=3)) as web:
        for _ in range(2):
            with pytest.raises(UnavailableError):
                await web.send("GET", server.url)
    assert len(server.seen) == 1


@pytest.mark.parametrize("way", ["next link", "redirect", "token endpoint"])
async def test_credentials_go_to_no_other_server(listen, way):
    other = listen(lambda _: (200, EMPTY))
    answer = {
        "next link": (200, EMPTY | {"link": [{"relation": "next", "url": f"{other.url}/Communication"}]}),
        "redirect": (307, {}, {"Location": f"{other.url}/Communication"}),
        "token endpoint": (200, {"token_endpoint": f"{other.url}/token"}),
    }[way]
    sign_in = {"client_id": "app", "client_secret": "s"} if way == "token endpoint" else {"token": "t"}
    with pytest.raises(TriageError):
        await search(listen(lambda _: answer).url, **sign_in)
    assert other.seen == []


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ((200, EMPTY | {"link": [{"relation": "next", "url": "Communication?page=2"}]}), "ENDLESS_SEARCH"),
        ((200, bundle({"resourceType": "OperationOutcome", "issue": [{"severity": "error"}]})), "EHR_SEARCH_FAILED"),
        ((200, b"<html>Sign in, Alma Sample</html>"), "NOT_FHIR"),
        ((403, {"diagnostics": "Alma Sample"}), "EHR_REFUSED"),
    ],
)
async def test_a_failed_search_is_never_an_empty_inbox(listen, answer, reason):
    with pytest.raises(TriageError) as failure:
        await search(listen(lambda _: answer).url)
    assert failure.value.reason == reason
    assert "Alma" not in str(failure.value)


def oauth(listen, accepted):
    tokens = iter(["first", "second"])

    def respond(request):
        if request.path.endswith("smart-configuration"):
            return 200, {"token_endpoint": f"{server.url}/token"}
        if request.path == "/token":
            return 200, {"access_token": next(tokens), "expires_in": 300}
        return (200, EMPTY) if request.headers["Authorization"] == f"Bearer {accepted}" else (401, {})

    server = listen(respond)
    return server


async def test_client_credentials_are_renewed_when_the_token_is_refused(listen):
    server = oauth(listen, "second")
    assert await search(server.url, client_id="app", client_secret="secret") == []
    grant = next(request for request in server.seen if request.path == "/token")
    assert grant.headers["Authorization"] == "Basic " + base64.b64encode(b"app:secret").decode()


@pytest.mark.parametrize("algorithm", ["RS384", "ES384"])
async def test_smart_backend_services(listen, tmp_path, algorithm):
    key = rsa.generate_private_key(65537, 2048) if algorithm == "RS384" else ec.generate_private_key(ec.SECP384R1())
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "key.pem").write_bytes(pem)
    server = oauth(listen, "first")
    await search(server.url, client_id="app", private_key_file=tmp_path / "key.pem", key_id="k1")
    form = parse_qs(server.seen[1].body.decode())
    public = jwt.Key.load(key.public_key(), algorithm)
    claims = jwt.decode(form["client_assertion"][0], public, [algorithm], audience=f"{server.url}/token")
    assert (claims["iss"], claims["sub"], form["scope"]) == ("app", "app", ["system/*.read"])
    assert jwt.get_unverified_header(form["client_assertion"][0])["kid"] == "k1"


def test_plain_http_is_for_this_machine_only():
    with pytest.raises(ValidationError, match="https"):
        SyncSettings(fhir_url="http://ehr.example/fhir")


async def test_only_the_servers_own_binaries_are_fetched_and_a_refused_chart_is_a_warning(listen):
    other = listen(lambda _: (200, {}))
    messages = [
        message(payload=[{"contentReference": ref("Binary/m1")}]),
        message("m2", payload=[{"contentAttachment": {"url": f"{other.url}/Binary/m2"}}]),
    ]
    answers = {
        "/Communication": (200, bundle(*messages)),
        "/Binary/m1": (200, b"<!DOCTYPE html><p>Short of breath</p>", {"Content-Type": "application/xhtml+xml"}),
        "/Patient/p1": (200, patient()),
    }
    server = listen(lambda request: answers.get(request.path.partition("?")[0], (403, {})))
    settings = SyncSettings(fhir_url=server.url, profile="oracle", searches=["recipient:Group=7"], since="2027-01-01")
    async with aclosing(Connector(settings)) as connector:
        intake = await connector.pull(NOW)
    read = [(m.text, m.unreadable) for m in intake.messages]
    assert read == [("Short of breath", ()), ("", (ReviewReason.MISSING_CONTENT,))]
    assert parse_qs(server.seen[0].path.partition("?")[2]).keys() == {"recipient:Group", "received", "_count"}
    assert {warning.code for warning in intake.warnings} == {"FETCH_FAILED"}
    assert other.seen == []
