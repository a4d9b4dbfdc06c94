"""The pages' safety rules, over plain HTTP."""

import asyncio
import re
import signal
from contextlib import asynccontextmanager

import httpx
import pytest
from tests.fhir.helpers import message, patient
from tests.helpers import PROGRAM, run
from tests.portal.helpers import CHEST_PAIN, REFILL, STROKE, row, running_portal, seen_in, thread_links, write

from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.access.keys import KeyFile
from inbox_triage.server.settings import load_settings


def client(url, **headers):
    headers = {"Accept": "text/html", **headers}
    return httpx.AsyncClient(base_url=url, headers=headers, follow_redirects=True, trust_env=False, timeout=120)


async def once_it_says(http, words, path="/"):
    async with asyncio.timeout(120):
        while words not in (html := (await http.get(path)).text):
            await asyncio.sleep(0.2)
    return html


async def test_a_mark_covers_only_what_was_on_the_screen_and_survives_a_restart(file):
    first = [row("Ann", REFILL, 3), row("Bo", STROKE)]
    write(file, first)
    async with running_portal({"inbox": file}) as server, client(server.http_url) as http:
        links = thread_links(await once_it_says(http, "Ann"))
        seen = seen_in((await http.get(links["Ann"])).text)
        write(file, [*first, row("Ann", CHEST_PAIN, 0)])
        await once_it_says(http, "crushing")
        answer = await http.post(f"{links['Ann']}/override", data={"seen": seen, "level": 6, "reason": "A refill"})
        assert "wrote again" in answer.text
        assert 'patient at-1"' in answer.text
        answer = await http.post(f"{links['Ann']}/handle", data={"seen": seen})
        assert "still need you" in answer.text
        assert len(seen_in(answer.text)) == 1
        assert seen_in(answer.text) != seen
        await http.post(f"{links['Bo']}/handle", data={"seen": seen_in((await http.get(links["Bo"])).text)})
    async with running_portal({"inbox": file}) as server, client(server.http_url) as http:
        assert list(thread_links(await once_it_says(http, "Ann"))) == ["Ann"]
        assert "slurred" in (await http.get("/?show=handled")).text
        assert "no longer waits" in (await http.get(links["Bo"])).text


async def test_an_answered_emergency_is_followed_up_and_two_nurses_cannot_share_it(portal, file):
    write(file, [row("Bo", STROKE, 2), row("Bo", "Call 911 now.", 1, sender="staff"), row("Ann", REFILL)])
    url = (await portal({"inbox": file})).http_url
    async with client(url) as one, client(url) as other:
        assert list(thread_links(await once_it_says(one, "Ann"))) == ["Ann"]
        path = thread_links((await one.get("/?show=follow-up")).text)["Bo"].partition("?")[0]
        assert (await one.post(f"{path}/claim")).status_code == 400
        html = (await one.post(f"{path}/claim", data={"name": "Kim"})).text
        assert "Call 911 now." in html
        await other.post("/name", data={"name": "Lee"})
        for action in ("claim", "handle", "release"):
            assert (await other.post(f"{path}/{action}", data={"seen": seen_in(html)})).status_code == 409
        assert "ended by Lee" in (await other.post(f"{path}/claim", data={"take_over": 1})).text
        assert "Marked handled" in (await other.post(f"{path}/handle", data={"seen": seen_in(html)})).text
        assert thread_links((await one.get("/?show=follow-up")).text) == {}


async def test_the_inbox_is_its_own_tenants_and_marks_bear_the_signed_in_name(portal, file, tmp_path):
    write(file, [row("Bo", STROKE)])
    keys = KeyFile(tmp_path / "keys.json")
    ours, theirs = (f"Bearer {keys.add('kim', tenant, list(Role))}" for tenant in ("north", "south"))
    admin = f"Bearer {keys.add('root', 'north', [Role.ADMIN])}"
    url = (await portal({"inbox": file, "tenant": "north"}, auth={"keys_file": tmp_path / "keys.json"})).http_url
    async with client(url, Authorization=ours) as http:
        link = thread_links(await once_it_says(http, "slurred"))["Bo"]
        assert "<strong>kim</strong> claimed it" in (await http.post(f"{link}/claim", data={"name": "Lee"})).text
    for headers in ({"Authorization": theirs}, {"Authorization": admin}, {}):
        async with client(url, **headers) as http:
            for path in ("/", link, "/pulse", "/arena/messages", "/arena/inboxes", "/arena/sentences"):
                answer = await http.get(path)
                assert answer.status_code < 500
                assert not re.search("slurred|Emergency now", answer.text)
            assert (await http.post(f"{link}/release")).is_client_error


async def test_bad_forms_other_sites_and_other_hosts_are_refused(portal, file):
    write(file, [row("Bo", STROKE)])
    async with client((await portal({"inbox": file})).http_url) as http:
        link = thread_links(await once_it_says(http, "slurred"))["Bo"]
        seen = {"seen": seen_in((await http.get(link)).text)}
        answers = [
            (403, await http.post(f"{link}/handle", data=seen, headers={"Sec-Fetch-Site": "cross-site"})),
            (400, await http.get("/", headers={"Host": "other.example"})),
            (400, await http.post(f"{link}/handle")),
            (400, await http.post(f"{link}/override", data={**seen, "level": 6, "reason": " "})),
            (400, await http.post(f"{link}/override", data={**seen, "level": "low", "reason": "x"})),
            (413, await http.post("/try", data={"text": "x" * 600_000})),
            (404, await http.get("/static/app.py")),
            (200, await http.post("/name", data={"name": "Kim", "back": "//other.example"})),
        ]
        assert [answer.status_code for _, answer in answers] == [status for status, _ in answers]
        for _, answer in answers[2:]:
            assert answer.headers["content-security-policy"].startswith("default-src 'none'")
            assert answer.headers["cache-control"] == "no-store"
        assert thread_links(answers[-1][1].text) == {"Bo": link}


async def test_with_no_model_red_flags_still_lead_and_the_page_says_degraded(portal, file, tmp_path):
    write(file, [row("Ann", REFILL, 9), row("Bo", STROKE)])
    async with client((await portal({"inbox": file}, model={"folder": tmp_path})).http_url) as http:
        links = thread_links(html := await once_it_says(http, "Degraded: not scored"))
        assert list(links) == ["Bo", "Ann"]
        assert "read every message" in html
        assert "The model is down" in (await http.get(links["Bo"], params={"why": 1})).text
        assert "unavailable" in (await http.get("/about")).text


async def test_the_ehr_is_a_source(portal, ehr):
    ehr.seed(patient(), message(text=STROKE))
    sync = {"fhir_url": ehr.url, "token": "test-token", "interval_seconds": 1}
    async with client((await portal(sync=sync)).http_url) as http:
        assert "Emergency now" in await once_it_says(http, "slurred")
        ehr.save(message("m2", CHEST_PAIN))
        assert "From the EHR" in await once_it_says(http, "crushing")


@asynccontextmanager
async def program(*flags):
    ports = ("--grpc-port", "0", "--http-port", "0")
    process = await asyncio.create_subprocess_exec(PROGRAM, "serve", *ports, *flags, stdout=asyncio.subprocess.PIPE)
    try:
        await process.stdout.readline()
        yield re.search(r"portal at (\S+)/", (await process.stdout.readline()).decode())[1]
    finally:
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 0


async def test_the_sample_is_as_fresh_at_any_time_and_has_its_own_store(tmp_path):
    async with program("--sample", "--as-of", "2031-06-01T09:00Z") as url, client(url) as http:
        html = await once_it_says(http, "Signs of a stroke")
    assert "Clock stopped at Sun 1 Jun, 09:00" in html
    assert re.search(r"Waited </span>\d+ min", html)
    assert [each.name for each in (tmp_path / "data-home" / "inbox-triage").iterdir()] == ["sample"]


def test_a_file_that_cannot_be_read_stops_the_start(file):
    result = run("serve", "--inbox", file, "--grpc-port", 0, "--http-port", 0)
    assert result.returncode == 2
    assert "Cannot read" in result.stderr


@pytest.mark.parametrize("url", ["javascript:alert(1)", "https://{patient}.example/", "https://ehr.example/{name}"])
def test_the_ehr_link_is_a_web_address_with_known_blanks(url):
    with pytest.raises(InvalidInputError, match="EHR_URL"):
        load_settings(portal={"ehr_url": url})


async def test_with_the_database_down_threads_can_be_read_and_a_mark_is_refused(portal, file):
    write(file, [row("Bo", STROKE)])
    server = await portal({"inbox": file}, store={"url": f"sqlite:///{file}/no-such-folder/store.db"})
    async with client(server.http_url) as http:
        link = thread_links(await once_it_says(http, "The database is down"))["Bo"]
        seen = seen_in((await http.get(link)).text)
        assert (await http.post(f"{link}/handle", data={"seen": seen})).status_code == 503
