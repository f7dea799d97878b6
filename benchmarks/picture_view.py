"""How long the standard reel takes to open against its picture, and how smoothly one of its 500 cues is dragged."""

import json
import os
import shutil
import statistics
import sys
from pathlib import Path

import av
import numpy as np
from playwright.sync_api import BrowserContext, Page, sync_playwright
from standard_reel import FPS, hitpoint, make_reel, scratch_home

RUNS = 5
OPENING_TARGET_S = 1.0
FRAME_TARGET_MS = 34
"""For the 95th percentile: no more than one frame of a 60 Hz screen is missed."""
MOVES = 300
SHOWN = """() => new Promise((done, fail) => {
  const look = () => document.querySelector(".lanes[data-spans='500'] .mute")
    && document.querySelector("video")?.readyState >= 2
    ? requestAnimationFrame(() => done(performance.now() / 1000))
    : requestAnimationFrame(look);
  setTimeout(() => fail(new Error(`After five minutes, the page says: ${document.body.innerText}`)), 300_000);
  look();
})"""
COUNT_FRAMES = """() => {
  window.frameTimes = [];
  const note = (time) => (frameTimes.push(time), requestAnimationFrame(note));
  requestAnimationFrame(note);
}"""


def write_picture(path: Path, frames: int) -> None:
    """Small, so that it is quick to make: a pattern that slides, with a new colour every five seconds."""
    rng = np.random.default_rng(1)
    blocks = rng.integers(0, 128, (6, 10, 1), np.uint8).repeat(30, 0).repeat(32, 1)
    tints = rng.integers(0, 128, (frames // (5 * FPS) + 1, 3), np.uint8)
    with av.open(str(path), "w") as movie:
        video = movie.add_stream("libx264", FPS, {"preset": "ultrafast"})
        video.height, video.width = blocks.shape[:2]
        video.metadata["timecode"] = "01:00:00:00"
        for number in range(frames):
            pixels = np.roll(blocks, number, 1) + tints[number // (5 * FPS)]
            movie.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        movie.mux(video.encode())


def opening(context: BrowserContext, url: str) -> float:
    """Seconds, in a new tab, until the cues, their spans and the first frame show."""
    with context.new_page() as page:
        page.goto(url, wait_until="commit")
        return page.evaluate(SHOWN)


def dragging(page: Page) -> np.ndarray:
    """The milliseconds between the screen's frames while a cue is dragged across the whole reel."""
    strip = page.get_by_role("img", name="Timeline").bounding_box()
    lane = page.locator(".lanes .head").first.bounding_box()
    assert strip and lane
    x, y = strip["x"] + 20, lane["y"] + 12
    page.mouse.move(x, y)
    while page.evaluate("document.querySelector('.lanes canvas').style.cursor") != "grab":
        page.mouse.move(x := x + 2, y)
    page.mouse.down()
    page.evaluate(COUNT_FRAMES)
    page.mouse.move(strip["x"] + strip["width"] - 40, y, steps=MOVES)
    times = page.evaluate("frameTimes")
    assert page.locator(".lanes .readout").inner_text()
    page.keyboard.press("Escape")
    page.mouse.up()
    return np.diff(times)


def main() -> None:
    with scratch_home() as folder, sync_playwright() as playwright:
        make_reel(folder)
        sheet = json.loads((folder / "cut1.json").read_text()) | {"picture": str(folder / "cut1.mov")}
        write_picture(folder / "cut1.mov", sheet["timeline"]["duration_frames"])
        (folder / "cut1.json").write_text(json.dumps(sheet))
        hitpoint("reel", "create", "standard", folder / "cut1.json")
        chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        context = playwright.chromium.launch(executable_path=chromium).new_context()
        with context.new_page() as page:
            page.goto(hitpoint("dashboard", "--no-open")["url"])
            page.wait_for_selector(".view")
            url = f"{page.url.partition('#')[0]}#/picture/standard"
            page.goto(url)
            page.evaluate(SHOWN)
            page.wait_for_selector('#activity[data-state="idle"]', timeout=600_000)
            page.wait_for_timeout(4000)
            gaps = dragging(page)
        times = [opening(context, url) for _ in range(RUNS)]
    seconds, slow = statistics.median(times), np.percentile(gaps, 95)
    print(f"opening: {seconds:.2f} s ({min(times):.2f} to {max(times):.2f}); target {OPENING_TARGET_S:g} s")
    print(f"{len(gaps)} frames of a drag: median {np.median(gaps):.1f} ms, 95th percentile {slow:.1f} ms; ", end="")
    print(f"target {FRAME_TARGET_MS} ms")
    sys.exit(int(seconds >= OPENING_TARGET_S or slow > FRAME_TARGET_MS))


if __name__ == "__main__":
    main()
