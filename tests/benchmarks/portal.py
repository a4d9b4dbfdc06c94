"""How soon a warm inbox of 1,000 threads is on the screen: python -m tests.benchmarks.portal."""

import asyncio
import os
import statistics
import tempfile
from pathlib import Path

from tests.portal.helpers import CHEST_PAIN, FORM, REFILL, STROKE, chromium, row, running_portal, write

THREADS, LOADS = 1000, 9
TIMINGS = """() => new Promise((done) => new PerformanceObserver((paints) => {
    const [page] = performance.getEntriesByType("navigation");
    done([page.responseEnd, paints.getEntries().at(-1).startTime, page.loadEventEnd]);
}).observe({type: "largest-contentful-paint", buffered: true}))"""


async def main():
    with tempfile.TemporaryDirectory() as folder:
        file, texts = Path(folder, "inbox.jsonl"), [STROKE, CHEST_PAIN, *[REFILL, FORM] * 24]
        write(file, [row(f"Patient {n}", texts[n % len(texts)], n / 10, pool=f"Pool {n % 4}") for n in range(THREADS)])
        settings = {"portal": {"inbox": file, "refresh_seconds": 10}, "store": {"data_dir": Path(folder, "data")}}
        async with running_portal(**settings) as server, chromium() as browser:
            page, runs = await browser.new_page(), []
            await page.goto(server.http_url)
            await page.locator("a.row").nth(THREADS - 1).wait_for(timeout=300_000)
            for _ in range(LOADS):
                await page.goto("about:blank")
                await page.goto(server.http_url)
                runs.append(await page.evaluate(TIMINGS))
                assert await page.locator("a.row").count() == THREADS
    print(f"| {THREADS:,} threads, {LOADS} loads | Median ms | Slowest ms |\n|---|---|---|")
    for name, times in zip(("Received", "Painted", "All rows loaded"), zip(*runs, strict=True), strict=True):
        print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} |")
    print(f"\nLoad average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


if __name__ == "__main__":
    asyncio.run(main())
