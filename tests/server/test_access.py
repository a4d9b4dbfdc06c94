# ruff: noqa: F811
import asyncio
import re
import ssl
from datetime import UTC, datetime

import grpc
import httpx
import pytest
from google.protobuf import descriptor_pool
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from tests.helpers import run
from tests.programs import free_port
from tests.server.secured import REFILL, SORT, bearer, certificates, keys, reason, running  # noqa: F401
from tests.triton import Triton

from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.inbox.marks import ThreadKey
from inbox_triage.server.access.tls import check_exposure
from inbox_triage.server.settings import load_settings
from inbox_triage_client import AsyncTriageClient, PlainMessage, ServiceError, SortInboxRequest

REQUEST = SortInboxRequest(messages=[PlainMessage(text="Please renew my statin.")])
SCRAPE_TOKEN = "s" * 32


async def grpc_methods(channel, key):
    """Every method that the server says it has."""
    asking = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo(
        [reflection_pb2.ServerReflectionRequest(list_services="")], metadata=tuple(bearer(key).items())
    )
    names = [service.name async for answer in asking for service in answer.list_services_response.service]
    services = map(descriptor_pool.Default().FindServiceByName, names)
    return [f"/{service.full_name}/{method.name}" for service in services for method in service.methods]


async def test_without_credentials_only_health_answers(keys):
    oidc = {"issuer": f"http://127.0.0.1:{free_port()}", "client_id": "portal", "portal_url": "http://localhost"}
    async with (
        running(portal=True, auth=keys.auth, oidc=oidc | {"session_secret": "s" * 32}) as server,
        grpc.aio.insecure_channel(server.grpc_address) as channel,
    ):
        methods = [name for name in await grpc_methods(channel, keys.admin) if "grpc.health" not in name]
        assert "/inbox_triage.v1.TriageService/SortInbox" in methods
        for credentials in ({}, bearer("itk_wrong"), bearer("wrong"), {"cookie": "triage-session=wrong"}):
            for method in methods:
                call = channel.stream_stream(method)(iter([b""]), metadata=tuple(credentials.items()))
                assert await call.code() is grpc.StatusCode.UNAUTHENTICATED, method
            answered = {
                route.path
                for route in server.routes
                for verb in route.methods
                if (await server.web.request(verb, re.sub(r"{.*?}", "x", route.path), headers=credentials)).status_code
                != 401
            }
            assert {"/", "/auth/callback"} <= {route.path for route in server.routes}
            assert answered == {"/healthz", "/readyz"}
        health = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health.SERVING


async def test_a_key_opens_only_its_roles_and_only_until_revoked_or_expired(keys):
    async with running(auth=keys.auth) as server:

        async def sort(key):
            return await server.web.post(SORT, json=REFILL, headers=bearer(key))

        assert (await sort(keys.integration)).status_code == 200
        assert reason(await sort(keys.admin)) == "ROLE_NEEDED"
        assert (await server.web.get("/who", headers=bearer(keys.integration))).status_code == 403
        assert (await server.web.get("/who", headers=bearer(keys.clinician))).text == "clinician of default"
        keys.file.revoke("integration", "default")
        assert reason(await sort(keys.integration)) == "INVALID_KEY"
        assert reason(await sort(keys.file.add("old", "default", Role, datetime.now(UTC)))) == "INVALID_KEY"
        assert (await sort(keys.file.add("new", "default", Role))).status_code == 200
    assert keys.clinician not in keys.auth["keys_file"].read_text()
    assert keys.auth["keys_file"].stat().st_mode & 0o777 == 0o600


async def test_tenants_share_no_votes_scores_or_audit(keys):
    north, south = (bearer(keys.file.add("ehr", tenant, Role)) for tenant in ("north", "south"))
    vote = {"votes": [{"requestId": "1", "leftModel": "a", "rightModel": "b", "outcome": "VOTE_OUTCOME_LEFT"}]}
    async with running(auth=keys.auth) as server:
        (await server.web.post("/v1/votes:stream", json=vote, headers=north)).raise_for_status()
        boards = [(await server.web.post("/v1/leaderboard:get", headers=who)).json() for who in (north, south)]
        assert [len(board["entries"]) for board in boards] == [2, 0]
        for who in (north, north, south):
            (await server.web.post(SORT, json=REFILL, headers=who)).raise_for_status()
        assert (server.metric("cache_misses_total"), server.metric("cache_hits_total")) == (2, 1)
        sorts = [server.audit(tenant, action="SortInbox") for tenant in ("north", "south")]
    assert [len(each) for each in sorts] == [2, 1]
    assert sorts[0][0].input_hash == sorts[0][1].input_hash != sorts[1][0].input_hash


async def test_an_override_bears_the_callers_name_and_holds_only_in_their_tenant(keys):
    north, south = (bearer(keys.file.add("dr-lee", tenant, [Role.CLINICIAN])) for tenant in ("north", "south"))
    async with running(auth=keys.auth) as server:

        async def item(who):
            return (await server.web.post(SORT, json=REFILL, headers=who)).json()["items"][0]

        seen = await item(north)
        thread = {name: seen[name] for name in ("source", "patient", "id", "fingerprints")}
        override = {"thread": thread, "level": 1, "reason": "Known aneurysm."}
        await server.web.post("/v1/threads:override", json=override | {"clinician": "dr-ito"}, headers=north)
        assert (await item(north))["overriddenBy"] != "dr-ito"
        (await server.web.post("/v1/threads:override", json=override, headers=north)).raise_for_status()
        assert [(await item(who))["overriddenBy"] for who in (north, south)] == ["dr-lee", ""]
        key = ThreadKey(seen["source"], seen["patient"], seen["id"])
        assert {(event.subject, event.action) for event in server.audit("north", thread=key)} == {
            ("dr-lee", "OverrideLevel")
        }


async def test_metrics_take_the_scrape_token_or_their_own_listener(keys):
    as_pod = {"host": "10.1.2.3:8080"}
    async with running(auth=keys.auth | {"metrics_token": SCRAPE_TOKEN}) as server:
        assert (await server.web.get("/metrics", headers=bearer(keys.admin))).status_code == 401
        assert (await server.web.get("/metrics", headers=bearer(SCRAPE_TOKEN) | as_pod)).status_code == 200
    async with running(auth=keys.auth, ops_port=0) as server:
        for path in ("/metrics", "/readyz", "/healthz"):
            assert (await server.web.get(server.ops_url + path, headers=as_pod)).status_code == 200
        assert (await server.web.post(server.ops_url + SORT, headers=bearer(keys.integration))).status_code == 404


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"host": "0.0.0.0"}, {"TLS__CERT_FILE", "AUTH__KEYS_FILE"}),
        ({"host": "0.0.0.0", "auth": {"keys_file": "keys.json"}}, {"TLS__CERT_FILE"}),
        ({"tls": {"behind_proxy": True}}, {"AUTH__KEYS_FILE"}),
    ],
)
async def test_it_refuses_to_face_a_network_unsecured_and_says_what_to_set(settings, named):
    with pytest.raises(InvalidInputError) as refusal:
        async with running(**settings):
            pass
    assert set(re.findall("TLS__CERT_FILE|AUTH__KEYS_FILE", str(refusal.value))) == named
    check_exposure(load_settings(host="0.0.0.0", tls={"behind_proxy": True}, auth={"keys_file": "keys.json"}))


async def test_a_missing_keys_file_or_a_misspelt_setting_stops_the_start(tmp_path, monkeypatch):
    with pytest.raises(UnavailableError, match="keys file"):
        async with running(auth={"keys_file": tmp_path / "none.json"}):
            pass
    monkeypatch.setenv("INBOX_TRIAGE_AUTH__KEY_FILE", "keys.json")
    with pytest.raises(InvalidInputError, match="AUTH__KEY_FILE: not a setting"):
        load_settings()


async def test_mutual_tls_guards_both_ports_and_the_command_line_gets_in(keys, certificates, monkeypatch, tmp_path):
    tls = {"cert_file": certificates.cert_file, "key_file": certificates.key_file}
    anonymous, known = (ssl.create_default_context(cafile=certificates.ca_file) for _ in range(2))
    known.load_cert_chain(*tls.values())
    async with running(verify=known, auth=keys.auth, tls=tls | {"client_ca_file": certificates.ca_file}) as server:
        assert (await server.web.post(SORT, json=REFILL, headers=bearer(keys.integration))).status_code == 200
        with pytest.raises((httpx.TransportError, ssl.SSLError)):
            async with httpx.AsyncClient(verify=anonymous) as web:
                await web.get(f"{server.http_url}/healthz")
        for credentials in (None, grpc.ssl_channel_credentials(certificates.ca_file.read_bytes())):
            async with AsyncTriageClient(
                server.grpc_address, token=keys.integration, credentials=credentials
            ) as client:
                with pytest.raises(ServiceError) as refusal:
                    await client.sort_inbox(REQUEST)
                assert refusal.value.reason == "UNAVAILABLE"
        for name, value in {"token": keys.integration, **vars(certificates)}.items():
            monkeypatch.setenv(f"INBOX_TRIAGE_CLIENT__{name.upper()}", str(value))
        (tmp_path / "inbox.csv").write_text("id,text\nm1,Please renew my statin.\n")
        result = await asyncio.to_thread(run, "sort", tmp_path / "inbox.csv", "--server", server.grpc_address)
    assert result.returncode == 0, result.stderr
    assert "statin" in result.stdout


async def test_the_link_to_triton_takes_mutual_tls(certificates):
    files = {
        "server-cert": certificates.cert_file,
        "server-key": certificates.key_file,
        "root-cert": certificates.ca_file,
    }
    flags = ["--grpc-use-ssl=true", "--grpc-use-ssl-mutual=true", *(f"--grpc-{n}={file}" for n, file in files.items())]
    with Triton(flags=flags) as triton:
        for link, degraded in ((vars(certificates), False), ({"ca_file": certificates.ca_file}, True)):
            async with running(triton={"address": triton.address, **link}) as server:
                assert (await server.web.post(SORT, json=REFILL)).json()["degraded"] is degraded
    assert load_settings(triton={"address": "triton:8001"}).triton.uses_tls
