"""The dashboard's player by itself in a page."""

from pathlib import Path

from browsers import until
from counted_movies import BITS

RIG = Path(__file__).with_suffix(".js").read_text().partition("\n")[2]
PROXY_S = 120


def mount(page, source, fps="24", start="01:00:00:00", seconds=60, job=None):
    page.goto("about:blank")
    page.goto(f"{page.context.url}#/reels")
    until(page, "!!document.querySelector('.view') && !document.querySelector('.view > [aria-busy]')")
    page.evaluate(RIG, {"source": source, "fps": fps, "start": start, "seconds": seconds, "job": job, "bits": BITS})


def go_to(page, timecode):
    page.get_by_label("Playhead").fill(timecode)
    page.keyboard.press("Enter")


def shows(page, frame):
    page.locator("#rig video").wait_for(state="attached", timeout=1000 * PROXY_S)
    until(page, f"rig.shown() === {frame}")
