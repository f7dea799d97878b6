"""How long the standard reel's delivery takes to open in the dashboard, until its waveform and cues show."""

import os
import shutil
import statistics
import time

from playwright.sync_api import BrowserContext, sync_playwright
from standard_reel import hitpoint, make_reel, scratch_home

RUNS = 5
DRAWN = """() => new Promise((done) => {
  const rows = document.getElementsByTagName("tr");
  const look = () => document.querySelector(".strip[data-peaks]") && rows.length > 50
    ? requestAnimationFrame(() => done([performance.now() / 1000, performance.getEntriesByType("resource")
        .reduce((sum, entry) => sum + entry.transferSize, 0)]))
    : requestAnimationFrame(look);
  look();
})"""


def opening(context: BrowserContext, url: str) -> tuple[float, int]:
    """Seconds and bytes, in a new tab."""
    with context.new_page() as page:
        asked: list[str] = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(url, wait_until="commit")
        seconds, size = page.evaluate(DRAWN)
        assert not [address for address in asked if "/sound" in address or "/files/track" in address]
        return seconds, size


def main() -> None:
    with scratch_home() as folder, sync_playwright() as playwright:
        make_reel(folder)
        job_id = hitpoint("render", folder / "cut1.json", "--out", folder / "out")["job_id"]
        chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        context = playwright.chromium.launch(executable_path=chromium).new_context()
        with context.new_page() as page:
            page.goto(hitpoint("dashboard", "--no-open")["url"])
            page.wait_for_selector(".view")
            url = f"{page.url.partition('#')[0]}#/deliveries/{job_id}"
        time.sleep(4)
        for name, forget in (("peaks cached", False), ("peaks not cached", True)):
            runs = []
            for _ in range(RUNS):
                if forget:
                    shutil.rmtree(folder / "home" / "cache")
                runs.append(opening(context, url))
            times = [seconds for seconds, _ in runs]
            spread = f"{min(times):.2f} to {max(times):.2f}"
            print(f"{name}: {statistics.median(times):.2f} s ({spread}), {runs[0][1] / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
