"""Servers with locks on them, and the means to get in."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx
import pytest
import trustme
from starlette.responses import PlainTextResponse

from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.marks import ThreadKey
from inbox_triage.portal.app import serving_with_portal
from inbox_triage.server.access.keys import KeyFile
from inbox_triage.server.app import serving
from inbox_triage.server.pages import page
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import load_settings
from inbox_triage.store.audit import AuditTrail, Search

SORT = "/v1/inbox:sort"
REFILL = {"messages": [{"id": "m1", "text": "Please renew my statin."}]}
THREAD = ThreadKey("ehr", "patient-1", "m1")


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def reason(reply):
    return reply.json()["error"]["details"][0]["reason"]


def who_page(parts):
    async def who(request, caller):
        request.state.threads = [THREAD]
        return PlainTextResponse(f"{caller.subject} of {caller.tenant}")

    return [page(parts, "Who", "/who", who, Role.CLINICIAN)]


@asynccontextmanager
async def running(portal=False, verify=True, **settings):
    parts = Parts(load_settings(**{"grpc_port": 0, "http_port": 0, **settings}))
    async with (
        serving_with_portal(parts, None) if portal else serving(parts, who_page(parts)) as listening,
        httpx.AsyncClient(base_url=listening.http_url, timeout=60, verify=verify) as web,
    ):

        def audit(tenant="default", **search):
            return list(AuditTrail(parts.db).find(Search(tenant, **search), 1000))

        def metric(name, **labels):
            return parts.metrics.registry.get_sample_value(f"inbox_triage_{name}", labels)

        yield SimpleNamespace(**vars(listening), parts=parts, web=web, audit=audit, metric=metric)


async def eventually(check):
    """`check` is a function, plain or async, that comes true."""
    async with asyncio.timeout(60):
        while not (await result if asyncio.iscoroutine(result := check()) else result):
            await asyncio.sleep(0.05)


@pytest.fixture
def keys(tmp_path):
    file = KeyFile(tmp_path / "keys.json")
    secrets = {role.value: file.add(role.value, "default", [role]) for role in Role}
    return SimpleNamespace(file=file, auth={"keys_file": tmp_path / "keys.json"}, **secrets)


@pytest.fixture
def certificates(tmp_path):
    authority = trustme.CA()
    files = {name: tmp_path / f"{name}.pem" for name in ("ca_file", "cert_file", "key_file")}
    issued = authority.issue_cert("localhost", "127.0.0.1")
    for pem, file in zip(
        (authority.cert_pem, *issued.cert_chain_pems, issued.private_key_pem), files.values(), strict=True
    ):
        pem.write_to_path(file)
    return SimpleNamespace(**files)
