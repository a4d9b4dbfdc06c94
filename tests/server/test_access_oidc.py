"""Against a real OpenID provider on loopback."""

import time
from datetime import timedelta

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from oidc_provider_mock import run_server_in_thread
from tests.programs import free_port
from tests.server.secured import REFILL, SORT, bearer, reason, running

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

USERS = {
    "dr-lee": {"realm": {"groups": ["nurses", "other"]}, "clinic": "north"},
    "porter": {"realm": {"groups": ["other", "admin"]}, "clinic": "north"},
    "visitor": {"realm": {"groups": ["nurses"]}},
}
CLAIMS = {"roles_claim": "realm.groups", "tenant_claim": "clinic", "role_names": {"nurses": "clinician"}}
PAGE = {"accept": "text/html"}


@pytest.fixture(scope="module")
def issuer():
    with run_server_in_thread(require_nonce=True) as provider:
        url = f"http://localhost:{provider.server_port}"
        for name, claims in USERS.items():
            httpx.put(f"{url}/users/{name}", json=claims).raise_for_status()
        yield url


def token_of(issuer, user, audience="api"):
    back = {"redirect_uri": "http://localhost/back"}
    query = {"client_id": audience, "response_type": "code", "scope": "openid", "nonce": time.time_ns(), **back}
    granted = httpx.post(f"{issuer}/oauth2/authorize", params=query, data={"sub": user})
    form = {"grant_type": "authorization_code", "code": httpx.URL(granted.headers["location"]).params["code"], **back}
    return httpx.post(f"{issuer}/oauth2/token", data=form, auth=(audience, "secret")).json()["id_token"]


async def test_a_token_gives_the_subject_tenant_and_roles(issuer):
    async with running(oidc={"issuer": issuer, "audience": "api", **CLAIMS}) as server:
        assert (await server.web.get("/who", headers=bearer(token_of(issuer, "dr-lee")))).text == "dr-lee of north"
        for user, refusal in (("porter", "ROLE_NEEDED"), ("visitor", "CLAIM_MISSING")):
            assert reason(await server.web.post(SORT, json=REFILL, headers=bearer(token_of(issuer, user)))) == refusal
        as_another = {"kind": "BATTLE_KIND_MESSAGES", "voterId": "dr-ito", "messages": [{"text": "a"}, {"text": "b"}]}
        reply = await server.web.post("/v1/battles:create", json=as_another, headers=bearer(token_of(issuer, "dr-lee")))
        assert reason(reply) == "NOT_YOUR_VOTE"


async def test_a_token_that_the_provider_did_not_make_for_this_api_is_refused(issuer):
    good = token_of(issuer, "dr-lee")
    claims, header = jwt.decode(good, options={"verify_signature": False}), jwt.get_unverified_header(good)
    same_key = {name: value for name, value in header.items() if name == "kid"}
    tokens = [
        token_of(issuer, "dr-lee", audience="another-api"),
        jwt.encode(claims, rsa.generate_private_key(65537, 2048), "RS256", same_key),
        jwt.encode(claims, "s" * 32, "HS256", same_key),
        jwt.encode(claims, None, "none", same_key),
        jwt.encode(claims, "s" * 32, "HS256", {"kid": "unknown"}),
        "not.a.token",
    ]
    async with running(oidc={"issuer": issuer, "audience": "api", **CLAIMS}) as server:
        for token in tokens:
            assert reason(await server.web.post(SORT, json=REFILL, headers=bearer(token))) == "INVALID_TOKEN"


async def test_an_expired_token_is_refused():
    with run_server_in_thread(access_token_max_age=timedelta(minutes=-5)) as provider:
        issuer = f"http://localhost:{provider.server_port}"
        async with running(oidc={"issuer": issuer, "audience": "api"}) as server:
            reply = await server.web.post(SORT, json=REFILL, headers=bearer(token_of(issuer, "dr-lee")))
    assert "ExpiredSignature" in reply.json()["error"]["message"]


async def test_the_portal_signs_a_clinician_in_and_out(issuer):
    port = free_port()
    portal = {"client_id": "portal", "client_secret": "secret", "portal_url": f"http://127.0.0.1:{port}"}
    async with running(
        http_port=port, oidc={"issuer": issuer, "session_secret": "s" * 32, **portal, **CLAIMS}
    ) as server:
        web = server.web
        assert (await web.get("/who")).status_code == 401
        provider = (await web.get("/who?pool=a", headers=PAGE)).headers["location"]
        assert "code_challenge=" in provider and "pool" not in provider
        back = (await web.post(provider, data={"sub": "dr-lee"})).headers["location"]
        async with httpx.AsyncClient() as another_browser:
            assert (await another_browser.get(back)).status_code == 401
        assert (await web.get(httpx.URL(back).copy_set_param("state", "other"))).status_code == 401

        landed = await web.get(back, follow_redirects=True)
        assert (landed.text, landed.url.query) == ("dr-lee of north", b"pool=a")
        assert "HttpOnly" in landed.history[0].headers["set-cookie"]
        assert (await web.post(SORT, json=REFILL)).status_code == 200
        assert (await web.post(SORT, json=REFILL, headers={"sec-fetch-site": "cross-site"})).status_code == 403
        await web.post("/auth/sign-out")
        assert (await web.get("/who")).status_code == 401
        assert [event.action for event in server.audit("north")] == ["SignOut", "SortInbox", "Who", "SignIn"]
