"""What the page plays for a reel is what a render of it delivers."""

import numpy as np
import pytest
from playwright.sync_api import expect

from browsers import MARKUP
from hitpoint.dsp.resample import resample
from live_page import RATE, Recording, listen, settle
from support import burst, read, save, sheet_of, sine

pytestmark = pytest.mark.slow
NULL = 1e-5
EXACT = {"bit_depth": "32f", "normalize": "none"}


def rendered(user, reel, **given):
    job = user.finished("render_cue_sheet", reel=reel, **given)
    assert job["state"] == "complete", job
    return job["result"]


def track(user, reel, **given):
    return read(rendered(user, reel, **given)["track"]["path"])


def edit(page, user, reel, *ops):
    settle(page, user.call("apply_ops", reel=reel, ops=ops)["version"])


def patch(cue, **fields):
    return {"type": "cue.set", "cue": cue, "patch": fields}


def fetched(page):
    return [request.url for request in page.asked if "/audio/" in request.url or "make_cue_sounds" in request.url]


def assert_null(heard, wanted):
    assert abs(wanted).max() > 0.01
    assert abs(heard - wanted).max() < NULL


def test_every_kind_of_cue_nulls_against_a_render_that_makes_nothing_again(page, user, hit_file):
    file = {"audio_path": hit_file}
    cues = [
        {"id": "cut at the start", "at_frame": 3, "direction": "a short knock", "gain_db": -9},
        {"id": "finish", "at_frame": 31, "same_as": "cut at the start", "finish": {"max_tail_s": 0.4}, "gain_db": -12},
        {"id": "riser", "at_frame": 60, "kind": "riser", "starts": {"at_frame": 30}, "gain_db": -14},
        {"id": "layers", "at_seconds": 2.7003, "layers": [file, file | {"offset_ms": 40, "gain_db": -3}]},
        {"id": "repeat", "at_frame": 70, **file, "repeat": {"every_frames": 5, "times": 4}, "group": "Low"},
        {"id": "edit", "at_frame": 90, **file, "edit": {"reverse": True, "semitones": -3}, "pan": -0.6},
        {"id": "clip", "at_frame": 100, **file, "clip": {"out_s": 0.2, "fade_out_s": 0.1, "shift_s": 0.01}},
        {"id": "cut at the end", "at_frame": 117, **file},
        {"id": "off", "at_frame": 50, **file, "enabled": False},
    ]
    output = EXACT | {"trim_tails": True}
    sheet = sheet_of(*cues, timeline={"duration_seconds": 5}, output=output, groups={"Low": {"gain_db": -4}})
    user.call("create_reel", reel="Live kinds", sheet=sheet)
    listen(page, "Live kinds")
    recording = Recording(page, 5.5)
    start = recording.play(0)
    recording.run_to(5)
    heard = recording.audio()

    result = rendered(user, "Live kinds")
    assert result["generated"] == 0
    assert_null(heard, np.pad(read(result["track"]["path"]), ((start, RATE // 2 - start), (0, 0))))


@pytest.mark.parametrize("rate, channels", [(48_000, "5.1"), (44_100, "stereo")])
def test_a_seek_starts_in_mid_sound_at_any_rate_and_layout(any_page, user, tmp_path, rate, channels):
    reel = f"Live seek {rate} {any_page.browser_name}"
    noise = save(tmp_path / "long.wav", burst(rate=rate, lead=0, seconds=8), rate)
    cues = [{"id": f"N{at}", "at_seconds": at, "audio_path": noise, "sync": "start", "pan": 0.3} for at in (1, 2)]
    sheet = sheet_of(*cues, timeline={"sample_rate": rate}, output=EXACT | {"channels": channels})
    user.call("create_reel", reel=reel, sheet=sheet)
    listen(any_page, reel)
    recording = Recording(any_page, 1.4)
    start = recording.play(2)
    heard = recording.audio()

    result = rendered(user, reel)
    whole = read(result["track"]["path"] if channels == "stereo" else result["files"]["fold_down"])
    assert_null(heard[start:], resample(whole, rate, RATE)[2 * RATE :][: len(heard) - start])
    assert not heard[: start - RATE // 100].any()


def test_edits_mute_and_solo_are_heard_while_playing_with_no_click_job_or_download(page, user, tmp_path):
    tones = {hz: save(tmp_path / f"{hz}.wav", sine(hz, 0.2, seconds=12)) for hz in (101, 157)}
    cues = [{"id": f"T{hz}", "at_frame": 0, "audio_path": path, "group": str(hz)} for hz, path in tones.items()]
    sheet = sheet_of(*cues, defaults={"sync": "start"}, timeline={"duration_seconds": 12}, output=EXACT)
    user.call("create_reel", reel="Live edits", sheet=sheet)
    listen(page, "Live edits")
    recording = Recording(page, 5)
    start = recording.play(1)

    def change(*ops):
        edit(page, user, "Live edits", *ops)
        return track(user, "Live edits")

    def press(action):
        page.evaluate(f"live.audible.{action}")
        settle(page)

    states = [track(user, "Live edits")]
    recording.run_to(0.5)
    states.append(change(patch("T101", gain_db=-6)))
    recording.run_to(1)
    before = fetched(page)
    edit(page, user, "Live edits", patch("T101", gain_db=-3), {"type": "cue.move", "cue": "T157", "by_frames": 1})
    assert fetched(page) == before
    states.append(track(user, "Live edits"))
    recording.run_to(1.5)
    states.append(change(patch("T157", edit={"semitones": -2})))
    high = states[-1] - sine(101, 0.2, seconds=12) * 10 ** (-3 / 20)
    both = states[-1]
    for at, action, state in ((2, "toggleMute('101')", high), (2.5, "toggleMute('101')", both)):
        recording.run_to(at)
        press(action)
        states.append(state)
    recording.run_to(3)
    press("toggleSolo('101')")
    states.append(both - high)
    recording.run_to(3.5)
    recording.play(4, speed=2)
    heard = recording.audio()

    for number, state in enumerate(states):
        first, stop = round((number / 2 + 0.07) * RATE), (number + 1) * RATE // 2
        assert_null(heard[first:stop], state[first - start + RATE : stop - start + RATE])
    assert not heard[round(3.55 * RATE) :].any()
    # The two tones change by 0.007 a sample at most, and a crossfade adds 0.001.
    assert abs(np.diff(heard, axis=0)).max() < 0.008


def test_one_cue_plays_at_another_place_and_a_sum_that_would_clip_is_turned_down_whole(page, user, tmp_path):
    loud = burst(level=0.8)
    path = save(tmp_path / "loud.wav", loud)
    cues = [{"id": name, "at_seconds": 1, "audio_path": path} for name in "AB"]
    user.call("create_reel", reel="Live loud", sheet=sheet_of(*cues))
    listen(page, "Live loud")
    recording = Recording(page, 3)
    start = recording.play(0.5)
    expect(page.locator(".live-sound")).to_have_text("Turned down 4.3 dB")
    recording.run_to(1.5)
    page.evaluate("live.choice.set((sounds) => [live.movedTo(sounds.get('B'), 4.25)])")
    later = recording.play(4)
    heard = recording.audio()

    wanted = np.zeros_like(heard)
    wanted[start + round(0.4 * RATE) :][: len(loud)] = loud * 0.98 / 0.8
    wanted[later + round(0.15 * RATE) :][: len(loud)] = loud
    assert_null(heard, wanted)


def test_a_bad_cue_leaves_the_rest_and_a_pruned_cache_mends_itself(page, user, tmp_path):
    paths = {name: save(tmp_path / f"{n}.wav", burst(seed=n)) for n, name in enumerate(("good", "gone", "silent"))}
    cues = [{"id": name, "name": MARKUP, "at_seconds": 20, "audio_path": path} for name, path in paths.items()]
    user.call("create_reel", reel="Live faults", sheet=sheet_of(*cues, timeline={"duration_seconds": 30}))
    (tmp_path / "1.wav").unlink()
    save(tmp_path / "2.wav", burst() * np.nan)
    listen(page, "Live faults")
    expect(page.locator(".live-sound .fault")).to_contain_text("2 cues silent. gone: ")
    before = fetched(page)
    edit(page, user, "Live faults", {"type": "cue.move", "cue": "silent", "by_frames": 24})
    assert fetched(page) == before

    user.call("prune_cache", everything=True)
    recording = Recording(page, 1)
    page.evaluate("live.transport.seek(19.9)")
    settle(page)
    start = recording.play(19.9)
    assert_null(recording.audio()[start:][: len(burst())], burst())

    save(tmp_path / "1.wav", burst())
    save(tmp_path / "2.wav", burst())
    page.press_button("Try again")
    expect(page.locator(".live-sound")).to_have_text("")
