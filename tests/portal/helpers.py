import json
import re
import shutil
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from playwright.async_api import async_playwright
from tests.programs import missing

from inbox_triage.portal.app import serving_with_portal
from inbox_triage.portal.sources import configured_source
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import load_settings

STROKE = "Hello. My face is drooping and my speech is slurred."
CHEST_PAIN = "I have crushing chest pain and I am short of breath."
REFILL = "Please refill my vitamin D. Thank you."
FORM = "Can you send my vaccine record to my new job?"


def row(name, text, hours=1, **fields):
    """A plain message in the patient's one thread."""
    sent = (datetime.now(UTC) - timedelta(hours=hours)).isoformat()
    return {"text": text, "sent_time": sent, "patient": f"mrn-{name}", "patient_name": name, "thread": name, **fields}


def write(file, rows):
    draft = file.with_suffix(".part")
    draft.write_text("\n".join(map(json.dumps, rows)))
    draft.replace(file)


@asynccontextmanager
async def running_portal(portal=None, **more):
    portal = {"refresh_seconds": 0.5, **(portal or {})}
    settings = load_settings(grpc_port=0, http_port=0, portal=portal, **{"model": {"workers": 1}, **more})
    async with serving_with_portal(Parts(settings), configured_source(settings)) as listening:
        yield listening


@asynccontextmanager
async def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        missing("chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        try:
            yield browser
        finally:
            await browser.close()


def thread_links(html):
    """Each listed patient's link, in the list's order."""
    found = re.findall(r'<a class="row[^"]*" href="([^"]+)">.*?<strong>(.*?)</strong>', html, re.DOTALL)
    return {name: link for link, name in found}


def seen_in(html):
    return sorted(set(re.findall(r'name="seen" value="(\w+)"', html)))
