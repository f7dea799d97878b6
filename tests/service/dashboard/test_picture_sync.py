"""The picture on a screen against the sound that the page plays.

The picture is read from the screen, because a page's own reading of its video is of the screen's next refresh.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

from browsers import PATIENCE_S, launch_chromium, launch_firefox, logged_in, watched
from counted_movies import BITS, LEVEL_PER_S, write_numbered
from hitpoint.timeline.timecode import RATES
from player_rig import go_to, mount, shows
from support import wait_for
from virtual_screen import virtual_screen

pytestmark = pytest.mark.slow

MAGENTA = (255, 0, 255)
OUTLINE = f"""Object.assign(document.querySelector("#rig video").style,
  {{ objectFit: "fill", outline: "2px solid rgb{MAGENTA}", outlineOffset: "-2px" }})"""
SETTLING_S = 0.5
READINGS = 20
LOOK_EVERY_S = 0.002
TRIES = 4
"""A busy machine drops frames now and then. A fault in the player misses every time."""


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    with virtual_screen(tmp_path_factory.mktemp("screen")) as started:
        yield started


@pytest.fixture(scope="module", params=[launch_chromium, launch_firefox], ids=["chromium", "firefox"])
def window(request, playwright, screen, sound_card, cli):
    browser = request.param(playwright, headless=False, env=os.environ | sound_card | {"DISPLAY": screen.display})
    yield logged_in(browser.new_context(no_viewport=True), cli)
    browser.close()


@pytest.fixture
def page(window, user):
    user.call("set_guide_level", level_db=0)
    yield from watched(window)
    user.call("set_guide_level")


def find_bars(page, screen):
    """A function that gives the number of the frame on the screen."""
    page.evaluate(OUTLINE)
    rows, columns = wait_for(lambda: screen.box_of(MAGENTA), PATIENCE_S)
    middles = [columns[(2 * bit + 1) * len(columns) // (2 * BITS)] for bit in range(BITS)]
    greens = screen.pixels[rows[len(rows) // 2], :, 1]
    return lambda: int((greens[middles] > 128) @ (1 << np.arange(BITS)))


def frames_off(page, on_screen, rate):
    """For each look at the screen for a while, the middle of its frame less the moment that is heard."""
    page.evaluate(f"rig.watch({SETTLING_S})")
    looks = []
    done = Event()

    def look():
        while not done.wait(LOOK_EVERY_S):
            looks.append((time.time(), on_screen()))

    with ThreadPoolExecutor(1) as pool:
        looking = pool.submit(look)
        try:
            sound = page.evaluate(f"rig.watch(1.5, {READINGS})")
        finally:
            done.set()
        looking.result()
    assert len(sound) >= READINGS
    times, heard_s = np.array([(one["time"], one["level"] / LEVEL_PER_S - one["latency"]) for one in sound]).T
    at, frames = np.array([one for one in looks if times[0] <= one[0] <= times[-1]]).T
    return frames + 0.5 - np.interp(at, times, heard_s) * float(rate.fps)


@pytest.mark.parametrize(("fps", "codec"), [("23.976", "prores"), ("29.97df", "dnxhr")])
def test_picture_is_within_a_frame_of_sound_after_starts_and_seeks(page, screen, tmp_path, fps, codec):
    rate = RATES[fps]
    first = rate.frame("01:46:57:11")
    movie = write_numbered(tmp_path / "sync.mov", 18 * rate.base, fps, rate.label(first), codec)
    mount(page, {"path": str(movie)}, fps, rate.label(rate.frame("01:00:00:00")), 3600)
    go_to(page, rate.label(first))
    shows(page, 0)
    on_screen = find_bars(page, screen)

    def start_from_rest():
        page.keyboard.press("k")
        go_to(page, rate.label(first + 67))
        shows(page, 67)
        page.keyboard.press("Space")

    def roll_in():
        go_to(page, rate.label(first - 2))

    for begin in (start_from_rest, lambda: go_to(page, rate.label(first + 9 * rate.base)), roll_in):
        tries = []
        for _ in range(TRIES):
            begin()
            off = frames_off(page, on_screen, rate)
            tries.append(np.percentile(off, [5, 50, 95]).round(2))
            if len(off) >= READINGS and np.percentile(np.abs(off), 95) <= 1:
                break
        else:
            pytest.fail(f"The picture is more than a frame from the sound. Its 5th, 50th and 95th centiles: {tries}")
    page.keyboard.press("k")
    shows(page, rate.frame(page.get_by_label("Playhead").input_value()) - first)
