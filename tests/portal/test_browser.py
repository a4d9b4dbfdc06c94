"""A nurse's work, in real Chromium."""

import html
import json
import os

import httpx
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect
from tests.portal.helpers import CHEST_PAIN, FORM, REFILL, STROKE, row, write

MARKUP = "<script>alert(1)</script> {{ 7 * 7 }}"


async def check_accessibility(page, *schemes):
    for scheme in schemes or ("light",):
        await page.emulate_media(color_scheme=scheme)
        found = (await Axe().run(page)).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []


async def press(page, key):
    async with page.expect_navigation():
        await page.keyboard.press(key)


async def test_a_nurse_spots_the_emergency_reads_why_overrides_and_handles(portal, page, file):
    ann, cy = row("Ann", REFILL, 90, pool="Pharmacy"), row("Cy", "", 5)
    write(file, [ann, row("Bo", STROKE, chart="warfarin 5 mg", pool="Nurses"), cy, row(MARKUP, html.escape(MARKUP), 2)])
    await page.goto((await portal({"inbox": file, "ehr_url": "https://ehr.example/chart/{patient}"})).http_url)
    rows = page.locator("a.row")
    await expect(rows.first).to_contain_text("Emergency now")
    await expect(rows.first.locator("b")).to_have_text("My face is drooping and my speech is slurred.")
    await expect(rows.filter(has_text="Ann")).to_contain_text("Overdue")
    await expect(rows.filter(has_text="Needs review")).to_contain_text("Cy")
    await expect(rows.locator(".who").filter(has_text=MARKUP)).to_be_visible()
    await expect(page.locator("main script")).to_have_count(0)
    await check_accessibility(page, "dark", "light")

    await page.keyboard.press("j")
    await press(page, "Enter")
    await expect(page.locator("#why")).to_contain_text("It is at level 1")
    await expect(page.locator(".message mark.flagged").first).to_be_visible()
    await expect(page.locator(".dated")).to_contain_text("warfarin 5 mg")
    await expect(page.get_by_role("link", name="Reply")).to_have_attribute("href", "https://ehr.example/chart/mrn-Bo")
    await page.get_by_label("Your name, for colleagues").fill("Nurse Ñ")
    await press(page, "Enter")
    await expect(page.locator(".patient")).to_contain_text("Claimed by you")

    await page.keyboard.press("o")
    await page.get_by_label("Within hours").check()
    await page.keyboard.press("h")
    await page.get_by_label("Reason").fill("Called; it has passed")
    await page.get_by_role("button", name="Save the level").click()
    await expect(page.locator(".history")).to_contain_text("Nurse Ñ set “Within hours”: Called; it has passed")
    await expect(page.locator("#why")).to_contain_text("A clinician set level 2")
    await check_accessibility(page, "dark", "light")

    await press(page, "h")
    await expect(rows).to_have_count(3)
    await press(page, "z")
    await expect(page.locator(".history")).to_contain_text("undone by Nurse Ñ")
    await press(page, "i")
    await expect(rows.first).to_be_focused()

    await page.get_by_label("Arrival order").check()
    await expect(rows.first).to_contain_text("Ann")
    await page.get_by_label("Recipient pool").select_option("Pharmacy")
    await expect(rows).to_have_count(1)
    await expect(page.locator("#list")).to_contain_text("1 emergency is waiting outside this view")
    await page.get_by_label("Recipient pool").select_option("")
    await page.get_by_label("Search").fill("WARFARIN")
    await expect(rows.locator(".who strong")).to_have_text(["Bo"])
    assert "WARFARIN" not in page.url


async def test_the_inbox_refreshes_under_the_reader_and_says_when_it_is_stale(portal, page, file):
    routine = [row(f"P{number}", REFILL, 2 + number) for number in range(4)]
    write(file, routine)
    url = (await portal({"inbox": file})).http_url
    await page.goto(url)
    reading = page.locator("a.row", has_text="P1")
    await reading.focus()
    await page.wait_for_function("() => sessionStorage.getItem('emergencies')")
    top = (await reading.bounding_box())["y"]

    write(file, [*routine, row("Eve", CHEST_PAIN, 0)])
    await expect(page.get_by_role("alert")).to_contain_text("New emergency: Emergency now")
    await expect(page.locator("a.row").first).to_contain_text("Eve")
    await expect(reading).to_be_focused()
    assert abs((await reading.bounding_box())["y"] - top) < 1.5

    await page.reload()
    await page.get_by_role("button", name="Dismiss").click()
    os.utime(file, (0, 0))
    await expect(page.locator("#list")).to_contain_text("The file has not changed since")
    await expect(page.get_by_role("alert")).to_be_empty()
    file.unlink()
    await expect(page.locator("#list")).to_contain_text("This list is stale")
    await expect(page.locator("a.row")).to_have_count(5)
    await page.context.set_offline(True)
    await expect(page.get_by_role("alert")).to_contain_text("This page is stale")
    await check_accessibility(page)


async def test_a_long_inbox_shows_its_top_and_searches_all_of_it(portal, page, file):
    write(file, [row(f"P{number}x", REFILL, 1 + number / 100) for number in range(130)])
    await page.goto((await portal({"inbox": file, "refresh_seconds": 10})).http_url)
    rows = page.locator("a.row")
    await expect(rows).to_have_count(100)
    await page.get_by_label("Search").fill("p0x")
    await expect(rows).to_have_count(1)
    await page.get_by_label("Search").fill("")
    await page.get_by_role("button", name="Show the other 30").click()
    await expect(rows).to_have_count(130)


async def test_a_nurse_votes_labels_and_reviews_with_one_key_each(portal, page, file, listen):
    answer = {"choices": [{"message": {"content": "Rest and fluids."}, "finish_reason": "stop"}]}
    models = {name: {"url": listen(lambda _: (200, answer)).url, "model": name} for name in ("one", "two")}
    write(file, [row("Ann", REFILL, 9), row("Di", FORM, 5), row("Bo", STROKE)])
    url = (await portal({"inbox": file}, arena={"language_models": models})).http_url
    await page.goto(url)
    await expect(page.locator("a.row")).to_have_count(3)

    await page.goto(f"{url}/arena/messages")
    await page.get_by_label("Reason").press("Enter")
    await page.keyboard.press("Escape")
    await press(page, "t")
    assert "voted=tie" in page.url
    await page.goto(f"{url}/arena/inboxes")
    await press(page, "a")
    await expect(page.get_by_role("status")).to_contain_text("arrival order")
    await check_accessibility(page)
    await page.goto(f"{url}/arena/answers")
    await page.get_by_label("Ask two").fill("What helps a cold?")
    await page.get_by_role("button", name="Ask").click()
    await expect(page.get_by_text("Rest and fluids.")).to_have_count(2)
    await page.wait_for_load_state()
    await press(page, "b")
    await expect(page.get_by_role("status")).to_contain_text("was two")

    await page.goto(f"{url}/arena/sentences")
    await page.keyboard.type("31")
    await check_accessibility(page)
    await press(page, "Enter")
    await expect(page.locator("main")).to_contain_text("Over 1 labelled message")

    await page.goto(f"{url}/arena/reviews")
    async with page.expect_navigation():
        await page.get_by_role("button", name="Draw the sample").click()
    for key in "hdh":
        await press(page, key)
    await page.get_by_role("link", name="See the report").click()
    await expect(page.locator("main")).to_contain_text("failed")

    votes = [{"leftModel": "one", "rightModel": "two", "outcome": f"VOTE_OUTCOME_{side}"} for side in ("LEFT", "RIGHT")]
    async with httpx.AsyncClient(trust_env=False) as http:
        (await http.post(f"{url}/v1/votes:stream", content=json.dumps({"votes": votes}))).raise_for_status()
    await page.goto(f"{url}/arena/leaderboard?kind=answers")
    await expect(page.locator(".plot circle")).to_have_count(2)
    await expect(page.locator(".heat tbody")).to_contain_text("67%")
    await check_accessibility(page, "dark")


async def test_without_a_source_a_message_can_still_be_tried(portal, page):
    url = (await portal()).http_url
    await page.goto(url)
    await expect(page.get_by_role("heading", level=1)).to_have_text("No inbox is connected")
    await page.goto(f"{url}/try")
    await page.get_by_label("Message").fill("I slipped and hit my head this morning.")
    await page.get_by_label("Chart facts").fill("hypertension\nwarfarin 5 mg")
    await page.get_by_role("button", name="Show the level").click()
    await expect(page.locator("#result .flags")).to_contain_text("warfarin")
    await check_accessibility(page)
    await page.goto(f"{url}/about")
    await expect(page.locator(".prose h2").first).to_be_visible()
    await check_accessibility(page)
