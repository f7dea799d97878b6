"""The player, in real browsers: what it shows is read from its pixels, and what it plays from its samples."""

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from browsers import MARKUP, until
from counted_movies import LEVEL_PER_S, SOUND_RATE, write_numbered
from player_rig import go_to, mount, shows

pytestmark = pytest.mark.slow


def proxy_jobs(user, name):
    jobs = user.call("list_jobs", limit=200)["jobs"]
    return [job for job in jobs if (job["tool"], job["label"]) == ("make_proxy", name)]


COUNT_READINGS = """() => {
  const { get } = Object.getOwnPropertyDescriptor(AudioContext.prototype, "outputLatency");
  const { getOutputTimestamp } = AudioContext.prototype;
  const counted = (read) => function () { return window.readings++, read.call(this); };
  window.readings = 0;
  Object.defineProperty(AudioContext.prototype, "outputLatency", { get: counted(get) });
  AudioContext.prototype.getOutputTimestamp = counted(getOutputTimestamp);
}"""


@pytest.mark.parametrize("any_page", ["firefox"], indirect=True)
def test_firefox_is_never_asked_for_its_latency_because_that_can_freeze_it(any_page, tmp_path):
    mount(any_page, {"path": str(write_numbered(tmp_path / "latency.mov", 120))})
    shows(any_page, 0)
    any_page.evaluate(COUNT_READINGS)
    any_page.keyboard.press("Space")
    until(any_page, "rig.transport.seconds > 2")
    assert any_page.evaluate("readings") == 0


def test_keys_shuttle_and_step_to_exact_frames_across_midnight(any_page, tmp_path):
    page = any_page
    movie = write_numbered(tmp_path / "midnight.mov", 240, "24", "23:59:58:00", "h264")
    mount(page, {"path": str(movie)}, start="23:59:50:00")
    counter, speed, press = page.get_by_label("Playhead"), page.get_by_label("Speed"), page.keyboard.press
    expect(page.locator(".outside")).to_contain_text("before the movie, which runs from 23:59:58:00 to 00:00:07:23")
    go_to(page, "00:00:05:00")
    shows(page, 168)
    expect(page.locator(".outside")).to_have_count(0)
    for key, frame in [("ArrowRight", 169), ("Shift+ArrowLeft", 145), ("ArrowLeft", 144), ("ArrowLeft", 143)]:
        press(key)
        shows(page, frame)
    page.keyboard.down("k")
    for key, frame in [("l", 144), ("l", 145), ("j", 144)]:
        press(key)
        shows(page, frame)
    page.keyboard.up("k")
    expect(counter).to_have_value("00:00:04:00")

    press("j")
    expect(speed).to_have_text("−1×")
    until(page, "rig.shown() > 0 && rig.shown() < 140")
    press("J")
    press("j")
    expect(counter).to_have_value("23:59:50:00")
    expect(page.get_by_label("Play or stop")).to_have_attribute("aria-pressed", "false")
    for _ in range(5):
        press("l")
    expect(speed).to_have_text("8×")
    press("k")
    go_to(page, "00:00:07:23")
    shows(page, 239)
    press("ArrowRight")
    expect(page.locator(".outside")).to_contain_text("after the movie")
    go_to(page, "00:00:49:12")
    press("Space")
    expect(page.get_by_label("Play or stop")).to_have_attribute("aria-pressed", "false")
    expect(counter).to_have_value("00:00:49:23")
    go_to(page, "00:00:50:00")
    expect(page.locator("#message")).to_have_text("The track runs from 23:59:50:00 to 00:00:49:23.")
    press("Home")
    expect(counter).to_have_value("23:59:50:00")


def test_the_playhead_runs_while_the_audio_context_does_not(page, tmp_path):
    mount(page, {"path": str(write_numbered(tmp_path / "untimed.mov", 400))})
    expect(page.locator(".player")).to_contain_text("no timecode: starts with the track")
    shows(page, 0)
    page.evaluate("async () => { rig.audioContext().resume = async () => {}; await rig.audioContext().suspend(); }")
    page.keyboard.press("Space")
    until(page, "rig.shown() > 12 && rig.audioContext().state === 'suspended'")
    page.evaluate("AudioContext.prototype.resume.call(rig.audioContext())")
    assert until(page, "rig.level() > 0 && rig.transport.seconds") > 0.5


def test_the_panel_explains_its_movie_and_remembers_the_guide_level(page, user, tmp_path):
    name = MARKUP.translate(str.maketrans("<>", "[]")) + "&amp;.mov"
    movie = write_numbered(tmp_path / name, 60, "24", "01:00:01:00")
    timeline = {"fps": "23.976", "start_timecode": "01:00:00:00", "duration_frames": 240}
    user.call("create_reel", reel="Player panel", sheet={"timeline": timeline, "cues": [], "picture": str(movie)})
    mount(page, {"reel": "Player panel"}, "23.976")
    panel = page.locator(".player")
    expect(panel).to_contain_text(name)
    expect(panel).to_contain_text("The movie is at 24 fps, and the sheet at 23.976. They are matched frame for frame.")
    go_to(page, "01:00:03:05")
    shows(page, 53)
    page.get_by_label("Guide level").fill("-20")
    page.press_button("Guide")
    expect(panel.locator(".level")).to_have_text("off")
    assert user.call("get_guide_level") == {"level_db": -20, "muted": True}

    mount(page, {"reel": "Player panel"}, "25")
    expect(panel).to_contain_text("Its frames do not line up with the sheet's.")
    page.press_button("Guide")
    expect(panel.locator(".level")).to_have_text("−20 dB")
    go_to(page, "01:00:01:00")
    shows(page, 0)
    page.keyboard.press("Space")
    heard = [one for one in page.evaluate("rig.watch(2)") if one["playhead"] > 2]
    gains = [one["level"] / LEVEL_PER_S / (one["playhead"] + one["latency"] - 1) for one in heard]
    assert np.median(gains) == pytest.approx(0.1, rel=0.05)
    user.call("set_guide_level")

    movie.write_bytes(b"\0" * 5000)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(panel.locator(".failed")).to_contain_text(name)
    movie.unlink()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(panel.locator(".failed")).to_contain_text("There is no movie at")


@pytest.mark.parametrize(("kind", "rate"), [("WAV", 48_000), ("FLAC", 44_100)])
def test_a_delivered_track_plays_on_the_transport_s_clock(page, user, tmp_path, kind, rate):
    ramp = np.arange(10 * SOUND_RATE) / SOUND_RATE * LEVEL_PER_S
    soundfile.write(tmp_path / "ramp.wav", ramp, SOUND_RATE, "FLOAT")
    cue = {"at_seconds": 0, "audio_path": str(tmp_path / "ramp.wav"), "sync": "start"}
    timeline = {"fps": "24", "duration_frames": 240, "sample_rate": rate}
    job = user.finished("render_cue_sheet", timeline=timeline, cues=[cue], output={"format": kind})
    track, _ = soundfile.read(job["result"]["track"]["path"])
    mount(page, {"job_id": job["job_id"]}, seconds=10, job=job["job_id"])
    expect(page.locator(".player")).to_have_text("No picture")
    assert not [request for request in page.asked if "/sound" in request.url]
    go_to(page, "01:00:01:12")
    page.keyboard.press("Space")
    page.evaluate("rig.watch(1)")
    seen = page.evaluate("rig.watch(2)")
    times = np.arange(rate, 9 * rate) / rate
    played = np.interp([one["level"] for one in seen], track[rate : 9 * rate].mean(1), times)
    assert abs(np.median(played - [one["playhead"] + one["latency"] for one in seen])) < 0.5 / 24
    page.keyboard.press("Space")
    until(page, "rig.level() === 0")


def test_eight_tabs_share_one_proxy_job_and_hold_no_connection(any_page, user, tmp_path):
    name = f"tabs in {any_page.browser_name}.mov"
    movie = write_numbered(tmp_path / name, 1500, codec="h264", sides=(), grain=110)
    tabs = [any_page, *(any_page.context.new_page() for _ in range(7))]
    try:
        for tab in tabs:
            mount(tab, {"path": str(movie)})
        [job] = proxy_jobs(user, name)
        while job["state"] == "running" or "result" not in job:
            job = user.call("wait_for_job", job_id=job["job_id"])
        assert job["result"]["bytes"] > 15_000_000, "A browser would take it in at once."
        for number, tab in enumerate(tabs):
            tab.bring_to_front()
            go_to(tab, f"01:00:{3 * number:02}:05")
            shows(tab, 72 * number + 5)
        assert len(proxy_jobs(user, name)) == 1
    finally:
        for tab in tabs[1:]:
            tab.close()


def test_a_cancelled_proxy_waits_to_be_asked_for(page, user, tmp_path):
    movie = write_numbered(tmp_path / "cancelled.mov", 1400, codec="h264", sides=(), grain=110)
    mount(page, {"path": str(movie)})
    page.press_button("Cancel proxy")
    expect(page.get_by_role("button", name="Make proxy")).to_be_visible()
    mount(page, {"path": str(movie)})
    expect(page.get_by_role("button", name="Make proxy")).to_be_visible()
    assert [job["state"] for job in proxy_jobs(user, movie.name)] == ["stopped"]
    page.press_button("Make proxy")
    expect(page.get_by_label("Proxy", exact=True)).to_be_visible()
    user.call("wait_for_job", job_id=proxy_jobs(user, movie.name)[0]["job_id"])
    shows(page, 0)
