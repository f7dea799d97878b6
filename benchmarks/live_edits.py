"""How long an edit takes to be scheduled for the speakers, while the Picture view plays. The target is one second."""

import json
import os
import shutil
import statistics
import sys
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright
from standard_reel import FPS, hitpoint, make_reel, scratch_home

RUNS = 5
TARGET_S = 1.0
AT_FRAME = 10 * FPS
WATCH = """async () => {
  const { Engine } = await import("/dashboard/live/engine.js");
  const { Voice } = await import("/dashboard/live/voice.js");
  const { play } = Engine.prototype;
  const { fill } = Voice.prototype;
  window.heard = new Set();
  Engine.prototype.play = function (sounds) {
    window.transport = this.transport;
    play.call(this, sounds);
  };
  Voice.prototype.fill = function (...given) {
    const grew = fill.apply(this, given);
    if (grew && !heard.has(this.clip.key)) window.onHeard?.(this.clip.key);
    if (grew) heard.add(this.clip.key);
    return grew;
  };
}"""
CALL = """async ([tool, given]) => {
  const { call } = await import("/dashboard/core/api.js");
  const start = performance.now();
  await call(tool, given);
  return (performance.now() - start) / 1000;
}"""
EDIT = """async ([reel, op, id, seconds]) => {
  const { inTurn } = await import("/dashboard/core/actions.js");
  const { call } = await import("/dashboard/core/api.js");
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  transport.seek(seconds - 1, 1);
  await sleep(1000);
  // However long the edit takes, the playhead stays within the cue.
  const looping = setInterval(() => transport.seek(seconds), 2000);
  const start = performance.now();
  const scheduled = new Promise((resolve) => (window.onHeard = (key) => key.startsWith(`${id},`) && resolve()));
  inTurn(() => call("apply_ops", { reel, ops: [op] }));
  await Promise.race([scheduled, sleep(30_000)]);
  clearInterval(looping);
  return (performance.now() - start) / 1000;
}"""


def edits(run: int) -> dict[str, tuple[str, dict[str, Any]]]:
    """By kind, the cue and the op. Each run asks for what no earlier one did."""
    new = {"id": f"new {run}", "at_frame": AT_FRAME, "direction": "a heavy metal door slam", "gain_db": -12}
    return {
        "move": ("hit", {"type": "cue.move", "cue": "hit", "by_frames": 1}),
        "gain": ("hit", {"type": "cue.set", "cue": "hit", "patch": {"gain_db": -1 - run}}),
        "finish": ("hit", {"type": "cue.set", "cue": "hit", "patch": {"finish": {"reverb": 0.2 + run / 10}}}),
        "new cue from words": (new["id"], {"type": "cue.add", "patch": new}),
    }


def measure(page: Page, folder: Path, cues: int) -> bool:
    reel = f"{cues} cues"
    sheet = json.loads((folder / "cut1.json").read_text())
    hit = {"id": "hit", "at_frame": AT_FRAME, "direction": "a deep trailer hit"}
    sheet["cues"] = [hit, *sheet["cues"][: cues - 1 - RUNS]]
    page.evaluate(CALL, ["create_reel", {"reel": reel, "sheet": sheet}])
    page.evaluate("(reel) => (location.hash = `#/picture/${reel}`)", reel)
    page.wait_for_timeout(1000)
    page.locator(".live-sound[data-state=ready]").wait_for(state="attached", timeout=300_000)
    page.wait_for_timeout(3000)
    times = {"reading the spans": [page.evaluate(CALL, ["get_cue_sounds", {"reel": reel}]) for _ in range(RUNS)]}
    for run in range(RUNS):
        for kind, (cue, op) in edits(run).items():
            times.setdefault(kind, []).append(page.evaluate(EDIT, [reel, op, cue, AT_FRAME / FPS]))
    for kind, runs in times.items():
        print(f"{reel}, {kind}: {statistics.median(runs):.2f} s ({min(runs):.2f} to {max(runs):.2f})", flush=True)
    return all(statistics.median(runs) < TARGET_S for runs in times.values())


def measure_alone(browser: Browser, cues: int) -> bool:
    """In a home and a page of its own, so that no sound is cached or already playing."""
    with scratch_home() as folder, browser.new_page() as page:
        make_reel(folder)
        page.goto(hitpoint("dashboard", "--no-open")["url"])
        page.wait_for_selector(".view")
        page.evaluate(WATCH)
        return measure(page, folder, cues)


def main() -> None:
    with sync_playwright() as playwright:
        chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--autoplay-policy=no-user-gesture-required"]
        )
        met = [measure_alone(browser, cues) for cues in (12, 500)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
