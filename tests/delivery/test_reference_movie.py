import json
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from edit_lists import with_cuts
from flash_and_click import (
    FLASH,
    H264,
    click_after_flash_ms,
    decoded,
    flash_movie,
    packets,
    pictures,
    sound,
    sound_start_s,
    streams,
    timecode,
    times,
    with_edits,
)
from prefect.exceptions import CancelledRun
from scipy.signal import correlate

from hitpoint.clients.verify_verb import verify_paths
from hitpoint.flows import plan_cue_sheet
from hitpoint.picture.movie import open_movie
from hitpoint.schema.errors import HitpointError
from hitpoint.store.progress import MONITOR, JobStopped, Monitor
from hitpoint.timeline.timecode import RATES
from movies import ffmpeg, shot, write_movie
from support import SHARED, read, save, sheet_of, true_peak_db

BOTH = ["movie", "review_movie"]
REAL = SHARED / "data" / "picture"
TONE = "0.5*sin(2*PI*1000*t)"
TICK = f"0.5*eq(n,{FLASH * 2000})"
"""A guide with a click on the flash, at 24 fps."""


@pytest.fixture
def sheet(tmp_path):
    """Its one cue is a click on the flash of a movie that starts at `first`."""
    click = save(tmp_path / "click.wav", np.pad(np.full((1, 2), 0.5), ((0, 999), (0, 0))))

    def sheet(picture, fps="24", first="01:00:00:00", start=None, flash=FLASH, timeline=(), **fields):
        rate = RATES[fps]
        cue = {"id": "K", "at_timecode": rate.label(rate.frame(first) + flash), "audio_path": click, "sync": "start"}
        timeline = {"fps": fps, "start_timecode": start or first, **dict(timeline)}
        return sheet_of(cue, timeline=timeline, **{"picture": str(picture), "markers": ["movie"]} | fields)

    return sheet


@pytest.fixture
def small(tmp_path):
    return write_movie(tmp_path / "small.mov", shot(0, 48, (32, 18)), timecode="01:00:00:00")


def codes(result):
    return [warning.code for warning in result.warnings]


def is_same_picture(source, copy):
    hashes = [decoded(path, "v", "-fps_mode", "passthrough", "-f", "md5") for path in (source, copy)]
    keys = ("codec_name", "profile", "width", "height", "pix_fmt", "sample_aspect_ratio")
    keys += ("color_space", "color_transfer", "color_primaries")
    untagged = {"sample_aspect_ratio": "1:1"}
    before, after = ({key: (untagged | streams(path)["video"]).get(key) for key in keys} for path in (source, copy))
    assert {key: after[key] for key in keys if before[key]} == {key: before[key] for key in keys if before[key]}
    return hashes[0] == hashes[1]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"fps": "23.976"}, "is at 24 fps, and the sheet is at 23.976"),
        ({"first": "01:00:02:00"}, "runs from 01:00:00:00 to 01:00:02:00, and the sheet from 01:00:02:00 to"),
        ({"first": "00:59:54:00"}, "do not overlap"),
    ],
)
def test_a_picture_that_would_not_be_in_sync_is_refused_in_the_dry_run(sheet, small, change, said):
    with pytest.raises(HitpointError, match=said) as refused:
        plan_cue_sheet(sheet(small, **change))
    assert refused.value.field == "/picture"
    assert plan_cue_sheet(sheet(small, **change, markers=[])).valid


def test_drop_frame_is_not_taken_for_its_twin(sheet, tmp_path):
    movie = write_movie(tmp_path / "a.mov", shot(0, 9, (32, 18)), "29.97", "01:00:00:00")
    with pytest.raises(HitpointError, match=r"at 29\.97 fps, and the sheet is at 29\.97df"):
        plan_cue_sheet(sheet(movie, "29.97df"))


def test_a_picture_is_needed_only_for_a_movie(sheet, hit_file, tmp_path):
    gone = sheet(tmp_path / "gone.mov")
    assert plan_cue_sheet(gone | {"markers": ["edl"]}).valid
    for picture, said in ((gone["picture"], "no movie at"), (None, "needs a picture"), (hit_file, "has no picture")):
        with pytest.raises(HitpointError, match=said):
            plan_cue_sheet(gone | {"picture": picture})


def test_the_dry_run_names_the_cues_that_the_movie_lacks(sheet, small):
    assert codes(plan_cue_sheet(sheet(small, flash=47))) == []
    assert plan_cue_sheet(sheet(small, flash=48)).warnings[0].text.endswith("the reference movie lacks K.")


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".mov", ".mp4"])
@pytest.mark.parametrize(
    ("fps", "first", "start"),
    [
        ("23.976", "00:59:59:01", "01:00:00:00"),
        ("25", "10:00:00:00", "09:59:58:07"),
        ("29.97df", "01:00:59;11", "01:00:58;00"),
    ],
)
def test_a_flash_and_a_click_stay_together(render, sheet, tmp_path, fps, first, start, suffix):
    source = flash_movie(tmp_path / f"cut{suffix}", fps, first)
    asked = sheet(source, fps, first, start, markers=BOTH)
    result = render(asked)
    copy, review = Path(result.files.movie), Path(result.files.review_movie)
    assert (copy.suffix, codes(result)) == (suffix, [])
    assert streams(copy)["audio"]["codec_name"] == {".mov": "pcm_s24le", ".mp4": "aac"}[suffix]
    assert packets(copy) == packets(source)
    shot_as = open_movie(source)
    for movie in (copy, review):
        assert abs(click_after_flash_ms(movie)) < 0.05
        assert times(movie, "v") == pytest.approx(np.arange(60) / float(RATES[fps].fps), abs=1e-5)
        assert timecode(movie) == {first}
        assert replace(open_movie(movie), path=source, picture=None, has_sound=False) == replace(shot_as, picture=None)
    without = plan_cue_sheet(asked | {"markers": []}).estimate_bytes
    assert plan_cue_sheet(asked).estimate_bytes - without > copy.stat().st_size + review.stat().st_size


TAGS = "-color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc"
CODED = {
    "prores.mov": (f"-c:v prores_ks -profile:v 1 {TAGS} -c:a pcm_s16le", ".mov"),
    "dnxhr.mxf": ("-c:v dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p -c:a pcm_s24le", ".mov"),
    "mpeg2.mxf": ("-c:v mpeg2video -bf 2 -c:a pcm_s16le", ".mov"),
    "hevc.mp4": (
        f"-c:v libx265 -preset ultrafast -x265-params log-level=0 -pix_fmt yuv420p10le {TAGS} -tag:v hvc1",
        ".mp4",
    ),
    "wide.mkv": (f"{H264} -aspect 3 -c:a flac", ".mov"),
    "ffv1.mkv": ("-c:v ffv1 -c:a flac", ".mkv"),
    "vp9.webm": ("-c:v libvpx-vp9 -deadline realtime -c:a libopus", ".mp4"),
    "vp8.webm": ("-c:v libvpx -deadline realtime -c:a libopus", ".webm"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CODED)
def test_each_codec_is_copied_into_a_file_that_holds_it(render, sheet, tmp_path, name):
    options, suffix = CODED[name]
    source = flash_movie(tmp_path / name, "23.976", options=options, guide="0", size="256x128", frames=42)
    copy = Path(render(sheet(source, "23.976")).files.movie)
    assert (copy.suffix, timecode(copy)) == (suffix, {"01:00:00:00"})
    assert packets(copy) == packets(source)
    assert is_same_picture(source, copy)
    assert abs(click_after_flash_ms(copy)) < 1
    if source.suffix == suffix and suffix in (".mov", ".mp4"):
        assert streams(copy)["video"]["codec_tag"] == streams(source)["video"]["codec_tag"]


@pytest.mark.slow
def test_a_shape_that_cannot_be_kept_is_refused(sheet, tmp_path):
    with pytest.raises(HitpointError, match="ffv1 with pixels that are not square"):
        plan_cue_sheet(sheet(flash_movie(tmp_path / "wide.mkv", options="-c:v ffv1 -aspect 3")))


@pytest.mark.slow
def test_an_edit_list_still_hides_what_it_hid(render, sheet, tmp_path):
    """FFmpeg counts 512 ticks to a frame here, and B-frames delay the first by 1,024."""
    source = with_edits(flash_movie(tmp_path / "trimmed.mp4", timecode=None), (250, -1), (1500, 1024 + 512 * 10))
    result = render(sheet(source, flash=FLASH - 10, markers=BOTH))
    assert "no timecode" in result.warnings[-1].text
    assert packets(result.files.movie) == packets(source)
    assert is_same_picture(source, result.files.movie)
    for movie in (result.files.movie, result.files.review_movie):
        assert times(movie, "v") == pytest.approx(np.arange(36) / 24, abs=1e-5)
        assert abs(click_after_flash_ms(movie)) < 0.05
        assert timecode(movie) == {"01:00:00:00"}


@pytest.mark.slow
@pytest.mark.parametrize(("coding", "markers"), [(H264, ["review_movie"]), ("-c:v prores_ks", BOTH)])
def test_cuts_in_an_edit_list_are_followed_by_the_picture_and_the_guide(render, sheet, tmp_path, coding, markers):
    whole = flash_movie(tmp_path / "whole.mov", options=f"{coding} -c:a pcm_s16le", guide=TICK)
    source = with_cuts(whole, tmp_path / "cut.mov", (0, 0.25), (2.125, 0.25), (1.25, 0.5))
    flash = 12 + FLASH - 30
    if markers != BOTH:
        with pytest.raises(HitpointError, match="cuts in its edit list") as refused:
            plan_cue_sheet(sheet(source))
        assert "`review_movie`" in refused.value.hint
    files = render(sheet(source, flash=flash + 2, markers=markers, output={"guide_db": 0})).files
    for movie in filter(None, (files.movie, files.review_movie)):
        assert times(movie, "v") == pytest.approx(np.arange(24) / 24, abs=1e-5)
        assert pictures(movie).sum(1).argmax() == flash
        heard = abs(sound(movie)).sum(1)
        parting = (flash + 1) * 2000
        assert (heard[:parting].argmax(), heard[parting:].argmax()) == (flash * 2000, 2000)
    if files.movie:
        assert packets(files.movie) == [packets(whole)[n] for n in (*range(6), *range(51, 57), *range(30, 42))]


@pytest.mark.slow
def test_a_turned_picture_stays_turned_and_its_review_copy_is_upright(render, sheet, tmp_path):
    flat = flash_movie(tmp_path / "flat.mov", options="-c:v mjpeg", size="1280x360", frames=6)
    source = tmp_path / "turned %d: one.mov"
    ffmpeg("-i", flat, "-c", "copy", "-aspect", "16:9", "-metadata:s:v", "rotate=90", f"file:{source}")
    files = render(sheet(source, flash=1, markers=BOTH)).files
    assert streams(files.movie)["video"]["side_data_list"] == streams(source)["video"]["side_data_list"]
    assert is_same_picture(source, files.movie)
    review = streams(files.review_movie)["video"]
    assert (review["codec_name"], review["pix_fmt"], review["width"], review["height"]) == ("h264", "yuv420p", 540, 960)
    assert "side_data_list" not in review
    assert abs(pictures(files.review_movie) - pictures(source)).mean() < 3
    data = Path(files.review_movie).read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stems", "output", "rate"),
    [
        ("none", {"format": "FLAC", "bit_depth": 16}, 44100),
        ("full_length", {"format": "AIFF"}, 96000),
        ("clips", {"bit_depth": "32f"}, 192000),
    ],
)
def test_every_kind_of_track_goes_under_a_leader_that_starts_before_midnight(
    render, sheet, tmp_path, stems, output, rate
):
    source = flash_movie(tmp_path / "cut.mov", timecode="23:59:59:00")
    timeline = {"sample_rate": rate, "duration_seconds": 1}
    fields = {"markers": BOTH, "stems": stems, "output": output}
    result = render(sheet(source, first="23:59:59:00", start="00:00:00:00", timeline=timeline, **fields))
    assert abs(click_after_flash_ms(result.files.movie)) < 0.05
    assert abs(click_after_flash_ms(result.files.review_movie)) < 0.05
    under = np.frombuffer(decoded(result.files.movie, "a", "-f", "f32le"), np.float32).reshape(-1, 2)
    assert abs(under - np.pad(read(result.track.path), ((rate, rate // 2), (0, 0)))).max() < 2**-23


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "guide", "left_and_right"),
    [
        ("mono.mov", "-c:a pcm_s16le", TICK, [0.05, 0.05]),
        ("stereo.mov", "-c:a pcm_s16le", f"{TICK}|0", [0.05, 0]),
        (
            "two.mxf",
            "-filter_complex [1]channelsplit[l][r] -map 0 -map [l] -map [r] -c:a pcm_s16le",
            f"0|{TICK}",
            [0, 0.05],
        ),
        ("late.mkv", "-af atrim=start=0.25 -c:a flac", TICK, [0.05, 0.05]),
        ("gap.mkv", "-af aselect='not(between(t,0.5,1))' -c:a pcm_s16le", TICK, [0.05, 0.05]),
    ],
)
def test_the_guide_stays_in_sync_at_the_level_that_is_set(
    render, sheet, tmp_path, name, options, guide, left_and_right
):
    source = flash_movie(tmp_path / name, options=f"{H264} {options}", guide=guide)
    asked = sheet(source, output={"guide_db": -20}, defaults={"enabled": False})
    movie = render(asked).files.movie
    assert sound(movie).max(0) == pytest.approx(left_and_right, abs=1e-4)
    assert abs(click_after_flash_ms(movie)) < 1
    assert is_same_picture(source, movie)
    assert times(movie, "v") == pytest.approx(np.arange(60) / 24, abs=1e-5)


@pytest.mark.slow
def test_a_loud_guide_turns_the_movie_down_with_a_warning_and_leaves_the_track(render, sheet, tmp_path):
    source = flash_movie(tmp_path / "cut.mov", options=f"{H264} -c:a pcm_s24le", guide=TONE)
    off = render(sheet(source, output={"guide": False}))
    assert (np.count_nonzero(sound(off.files.movie)), codes(off)) == (2, [])
    for output, limit_db in (({"ceiling_db": -3}, -3), ({"normalize": "none"}, 0)):
        loud = render(sheet(source, output=output | {"guide_db": 12}))
        assert codes(loud) == ["movie_turned_down"]
        assert limit_db - 0.1 < true_peak_db(sound(loud.files.movie)) < limit_db + 0.02
        assert np.array_equal(read(loud.track.path), read(off.track.path))
    lossy = render(sheet(source, markers=["review_movie"], output={"normalize": "none", "guide_db": 12}))
    assert -2 < true_peak_db(sound(lossy.files.review_movie)) < 0
    assert render(sheet(source, markers=[])).track.reel == off.track.reel


@pytest.mark.slow
def test_the_movies_are_signed(render, sheet, small):
    result = render(sheet(small, markers=BOTH, stems="none"))
    folder = Path(result.folder)
    (folder / "their own.mov").write_bytes(small.read_bytes())
    record = json.loads(Path(f"{result.files.movie}.provenance.json").read_text())
    assert (record["picture"]["name"], record["track"]["digest"]) == ("small.mov", result.track.digest)
    with Path(result.files.movie).open("ab") as file:
        file.write(b"!")
    verdicts = {Path(verdict["path"]).name: verdict["ok"] for verdict in verify_paths([folder], None)}
    assert verdicts == {"Reel.wav": True, "Reel.mov": False, "Reel review.mp4": True}


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["Writing the movie", "Writing the review copy", "Signing the movie"])
def test_a_stopped_movie_leaves_nothing(render, sheet, small, tmp_path, stage):
    stop = threading.Event()
    token = MONITOR.set(Monitor(on_progress=lambda at: at.stage == stage and at.total and stop.set(), stop=stop))
    (out := tmp_path / "out").mkdir()
    try:
        with pytest.raises((JobStopped, CancelledRun)):
            render(sheet(small, markers=BOTH), out)
    finally:
        MONITOR.reset(token)
    assert list(out.iterdir()) == []


@pytest.mark.slow
def test_a_stored_reel_a_show_and_an_agent_get_their_movies(cli, agent, sheet, small):
    cli.call("create_reel", {"reel": "With picture", "sheet": sheet(small)})
    assert "Reel.mov" in cli.run("reel", "render", "With picture").stdout
    show = cli.call("render_show", {"reels": [{"reel": "With picture"}]})["result"]["reels"][0]["result"]
    for result in (show, agent.result("render_cue_sheet", sheet(small))):
        assert packets(result["files"]["movie"]) == packets(small)
    refusal = agent.refused("render_cue_sheet", sheet(small, fps="25"))
    assert (refusal["field"], refusal["message"][:22]) == ("/picture", "small.mov is at 24 fps")
    small.unlink()
    assert cli.call("render_preview", {"reel": "With picture"})["state"] == "complete"


@pytest.mark.slow
def test_a_disk_that_fills_under_the_movie_is_named_and_nothing_is_left(render, sheet, tmp_path):
    resource = pytest.importorskip("resource")
    source = write_movie(tmp_path / "long.mov", shot(0, 2, (32, 18))[[0, 1] * 240], timecode="01:00:00:00")
    (out := tmp_path / "out").mkdir()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, limits[1]))
    try:
        with pytest.raises(HitpointError, match="Cannot write to") as refused:
            render(sheet(source), out)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (refused.value.code, list(out.iterdir())) == ("insufficient_storage", [])


@pytest.mark.slow
@pytest.mark.skipif(not REAL.is_dir(), reason="../shared/data/picture is absent")
@pytest.mark.parametrize("name", ["sintel-trailer-smaller.mp4", "tears-of-steel-battle.webm"])
def test_real_movies_keep_their_picture_and_their_sound_keeps_its_place(render, sheet, name):
    source = REAL / name
    copy = render(sheet(source, output={"guide_db": 0}, defaults={"enabled": False})).files.movie
    assert packets(copy) == packets(source)
    before, after = (sound(path, "-t", 10)[:, 0] for path in (source, copy))
    lag = np.argmax(correlate(after, before)) - len(before) + 1
    leads_s = [sound_start_s(path) - float(streams(path)["video"]["start_time"]) for path in (source, copy)]
    assert abs(lag / 48000 + leads_s[1] - leads_s[0]) < 0.001
