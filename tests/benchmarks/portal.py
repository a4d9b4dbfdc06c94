"""How soon a warm inbox of 1,000 threads is on the screen: python -m tests.benchmarks.portal."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.portal.helpers import CHEST_PAIN, FORM, REFILL, STROKE, chromium, row, running_portal, write

THREADS, LOADS = 1000, 9
MEASURES = ("Received", "Painted", "CPU of the server", "CPU of the page's main thread")
TIMINGS = """() => new Promise((done) => new PerformanceObserver((paints) => {
    const [page] = performance.getEntriesByType("navigation");
    done([page.responseEnd, paints.getEntries().at(-1).startTime]);
}).observe({type: "largest-contentful-paint", buffered: true}))"""


async def main():
    with tempfile.TemporaryDirectory() as folder:
        file, texts = Path(folder, "inbox.jsonl"), [STROKE, CHEST_PAIN, *[REFILL, FORM] * 24]
        write(file, [row(f"Patient {n}", texts[n % len(texts)], n / 10, pool=f"Pool {n % 4}") for n in range(THREADS)])
        settings = {"portal": {"inbox": file, "refresh_seconds": 10}, "store": {"data_dir": Path(folder, "data")}}
        async with running_portal(**settings) as server, chromium() as browser:
            page, runs = await browser.new_page(), []
            await page.goto(server.http_url)
            await page.locator("#count-all", has_text=f"{THREADS:,}").wait_for(timeout=300_000)
            meter = await page.context.new_cdp_session(page)
            await meter.send("Performance.enable", {"timeDomain": "threadTicks"})
            for _ in range(LOADS):
                start = time.process_time()
                await page.goto(server.http_url)
                received, painted = await page.evaluate(TIMINGS)
                spent = {
                    each["name"]: each["value"] for each in (await meter.send("Performance.getMetrics"))["metrics"]
                }
                runs.append((received, painted, 1000 * (time.process_time() - start), 1000 * spent["TaskDuration"]))
    print(f"| {THREADS:,} threads, {LOADS} loads | Median ms | Slowest ms |\n|---|---|---|")
    for name, times in zip(MEASURES, zip(*runs, strict=True), strict=True):
        print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} |")
    print(f"\nLoad average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


if __name__ == "__main__":
    asyncio.run(main())
