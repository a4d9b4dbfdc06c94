from contextlib import AsyncExitStack

import pytest
from playwright.async_api import expect
from tests.fhir.helpers import ehr, listen, medplum  # noqa: F401
from tests.portal.helpers import chromium, running_portal

PATIENCE_MS = 60_000


@pytest.fixture
def file(tmp_path):
    return tmp_path / "inbox.jsonl"


@pytest.fixture
async def portal():
    async with AsyncExitStack() as stack:
        yield lambda *args, **settings: stack.enter_async_context(running_portal(*args, **settings))


@pytest.fixture
async def page(portal):
    """A script error or a breach of the content security policy fails the test. It closes before the server does."""
    expect.set_options(timeout=PATIENCE_MS)
    async with chromium() as browser:
        opened, faults = await browser.new_page(), []
        opened.set_default_timeout(PATIENCE_MS)
        opened.on("pageerror", faults.append)
        opened.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield opened
    assert faults == []
