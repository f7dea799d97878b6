"""Handles, trimmed tails and the 2-pop, in the files as they are written."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import opentimelineio as otio
import pycmx
import pytest
import rpp
import soundfile
from flash_and_click import FLASH, click_after_flash_ms, flash_movie, sound, timecode

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.sheets.describing import describe_plan
from hitpoint.timeline.timecode import RATES
from movies import ffmpeg
from support import burst, read, save, sheet_of, sine, stamp

STEP = 2.0**-23
CLOCKS = [("24", 48000), ("29.97", 48000), ("29.97df", 44100), ("23.976", 44100)]


@pytest.fixture
def strike(tmp_path):
    """A cue whose attack is its first sample."""
    return {"audio_path": save(tmp_path / "strike.wav", burst(lead=0)), "sync": "start"}


def planned(sheet):
    return describe_plan(check_sheet(sheet)[0])


def codes(result):
    return [(warning.cue, warning.code) for warning in result.warnings]


def spotted(result):
    """Every file in the folder of clips, at its stamp."""
    total = np.zeros((result.track.duration_samples, result.track.channels))
    for path in Path(result.folder, "Clips").glob("*.wav"):
        clip = read(path)
        start = stamp(path) - stamp(result.track.path)
        assert start >= 0
        total[start : start + len(clip)] += clip
    return total


@pytest.mark.slow
@pytest.mark.parametrize(("fps", "rate"), CLOCKS)
@pytest.mark.parametrize("start", ["01:00:00:00", "23:59:58:00"])
def test_handles_widen_each_clip_in_every_timeline_and_leave_the_track_alone(
    render, strike, tmp_path, fps, rate, start
):
    cues = [strike | {"at_frame": frame} for frame in (31, 49, 62)]
    sheet = sheet_of(*cues, timeline={"fps": fps, "sample_rate": rate, "start_timecode": start})
    plain = render(sheet, tmp_path / "plain")
    wide = render(sheet | {"output": {"handles_frames": 4}, "markers": ["edl", "reaper"]}, tmp_path / "wide")
    assert np.array_equal(read(wide.track.path), read(plain.track.path))
    assert wide.track.reel == plain.track.reel
    assert abs(spotted(wide) - read(wide.track.path)).max() <= 2 * STEP
    assert codes(wide) == [("C002", "track_changed")]  # Its handle now overlaps that of the cue before it.

    frames = RATES[fps]
    timeline = otio.adapters.read_from_file(wide.files.otio)
    in_otio = {clip.name: clip for clip in timeline.find_clips()}
    items = {Path(item.find("SOURCE").find("FILE")[1]).name: item for item in reaper_items(wide)}
    edits = {edit.clip_name: edit for edit in edl_edits(wide)}
    for before, cue in zip(plain.cues, wide.cues, strict=True):
        clip = cue.clip
        name = Path(clip.path).name
        into_track = (frames.frame(before.clip.start_timecode) - frames.frame(start)) % frames.frames_per_day - 4
        first = frames.frame(start) + into_track
        assert (cue.placement_check, cue.hit_sample) == ("ok", before.hit_sample)
        assert clip.start_timecode == frames.label(first) == edits[name].record_in == edits[name].source_in
        assert clip.start_timecode.replace(":", "").replace(";", "") in name
        assert stamp(clip.path) == int(first * rate / frames.fps + Fraction(1, 2))
        assert abs(clip.duration_samples - before.clip.duration_samples - 8 * rate / frames.fps) <= 2
        assert clip.start_sample + clip.hit_offset_samples == cue.hit_sample
        assert np.flatnonzero(read(clip.path)[:, 0])[0] == clip.hit_offset_samples
        assert in_otio[name].range_in_parent().start_time.value == into_track
        assert abs(in_otio[name].duration().to_seconds() * rate - clip.duration_samples) <= 1
        assert round(float(items[name].find("POSITION")[1]) * rate) == clip.start_sample
        assert round(float(items[name].find("LENGTH")[1]) * rate) == clip.duration_samples
        assert round(float(items[name].find("SNAPOFFS")[1]) * rate) == clip.hit_offset_samples
    if fps == "24":
        assert len({read(cue.clip.path).tobytes() for cue in wide.cues}) == 1


def reaper_items(result):
    tracks = rpp.loads(Path(result.files.reaper).read_text("utf-8")).findall("TRACK")
    return [item for track in tracks for item in track.findall("ITEM")]


def edl_edits(result):
    with Path(result.files.edl).open(encoding="utf-8") as file:
        return [edit for event in pycmx.parse_cmx3600(file).events for edit in event.edits]


def test_a_handle_stops_at_the_tracks_ends_and_warns_only_where_the_sound_is_there(render, strike, tmp_path):
    tone = {"audio_path": save(tmp_path / "tone.wav", sine(440, 0.1)), "sync": "end"}
    cues = [
        strike | {"id": "first", "at_frame": 0},
        strike | {"id": "second", "at_frame": 1},
        {"id": "quiet", "audio_path": save(tmp_path / "late.wav", burst()), "sync": "start", "at_frame": 0},
        tone | {"id": "last", "at_seconds": 6},
    ]
    timeline = {"fps": None, "start_timecode": None}
    sheet = sheet_of(*cues, output={"handles_frames": 3}, timeline={"start_timecode": "00:00:00:00"})
    result = render(sheet, tmp_path / "out")
    assert codes(result) == [("first", "no_handle"), ("last", "no_handle")]
    assert [stamp(cue.clip.path) for cue in result.cues] == [0, 0, 0, 5 * 48000 - 6000]
    assert abs(spotted(result) - read(result.track.path)).max() <= 2 * STEP

    sheet = sheet_of(strike | {"at_seconds": 1.00001}, output={"handles_frames": 3}, timeline=timeline)
    clip = render(sheet, tmp_path / "no fps").cues[0].clip
    assert (clip.hit_offset_samples, clip.duration_samples) == (4800, 24000 + 2 * 4800)


@pytest.mark.slow
def test_the_estimate_covers_the_handles(render, strike, tmp_path):
    sheet = sheet_of(strike | {"at_seconds": 12}, output={"handles_frames": 240}, timeline={"duration_seconds": 25})
    written = sum(path.stat().st_size for path in Path(render(sheet, tmp_path / "out").folder).rglob("*.wav"))
    assert written <= planned(sheet).estimate_bytes < 1.1 * written


@pytest.mark.slow
@pytest.mark.parametrize("channels", ["stereo", "5.1"])
def test_trimmed_clips_lose_only_what_is_60_db_down_and_sum_to_the_track(render, tmp_path, channels):
    age = np.arange(4 * 48000)[:, None] / 48000
    ringing = {"audio_path": save(tmp_path / "ring.wav", 0.3 * np.cos(2 * np.pi * 500 * age) * 10 ** (-3 * age))}
    cues = [
        ringing | {"id": "plain", "at_seconds": 1, "sync": "start"},
        ringing | {"id": "quieter", "at_seconds": 7, "sync": "start", "gain_db": -20},
        ringing | {"id": "ends", "at_seconds": 6, "sync": "end"},
        ringing | {"id": "late", "at_seconds": 4, "sync_at_s": 3},
        ringing
        | {
            "id": "pattern",
            "at_seconds": 2,
            "sync": "start",
            "repeat": {"every_seconds": 2, "times": 2},
        },
    ]
    sheet = sheet_of(*cues, timeline={"duration_seconds": 12}, output={"channels": channels, "normalize": "none"})
    whole = render(sheet, tmp_path / "whole")
    sheet["output"]["trim_tails"] = True
    sheet["timeline"]["duration_seconds"] = 9
    trimmed = render(sheet, tmp_path / "trimmed")
    assert not trimmed.warnings
    assert abs(spotted(trimmed) - read(trimmed.track.path)).max() <= 3 * STEP
    seconds = [cue.clip.duration_samples / 48000 for cue in trimmed.cues]
    assert seconds == pytest.approx([1.07, 1.07, 4, 3.07, 3.07], abs=0.05)
    assert seconds[0] == seconds[1]
    for before, cue in zip(whole.cues, trimmed.cues, strict=True):
        assert (cue.placement_check, cue.hit_sample) == ("ok", before.hit_sample)
        dropped = read(before.clip.path)
        peak = abs(dropped).max()
        dropped[: cue.clip.duration_samples] -= read(cue.clip.path)
        assert abs(dropped).max() <= peak / 1000 + STEP


@pytest.mark.parametrize(
    ("fps", "start", "asked", "track_start", "pop"),
    [
        ("24", "01:00:00:00", True, "00:59:58:00", "00:59:58:00"),
        ("24", "00:59:50:00", True, "00:59:50:00", "00:59:58:00"),
        ("25", "09:59:59:00", "true", "09:59:58:00", "09:59:58:00"),
        ("25", "01:10:00:05", True, "01:09:58:05", "01:09:58:05"),
        ("25", "00:59:00:00", True, "00:58:58:00", "00:58:58:00"),
        ("29.97df", "01:00:00;00", True, "00:59:58;00", "00:59:58;00"),
        ("24", "23:59:52:00", True, "23:59:52:00", "23:59:58:00"),
        ("24", "01:00:00:00", "01:00:06:00", "01:00:00:00", "01:00:06:00"),
        ("24", "01:00:08:00", "01:00:00:00", "01:00:00:00", "01:00:00:00"),
    ],
)
def test_where_the_pop_falls(strike, fps, start, asked, track_start, pop):
    sheet = sheet_of(
        strike | {"at_seconds": 15}, timeline={"fps": fps, "start_timecode": start, "duration_seconds": 20}
    )
    plain = planned(sheet)
    plan = planned(sheet | {"output": {"two_pop": asked}})
    assert (plan.track.start_timecode, plan.track.two_pop_timecode) == (track_start, pop)
    assert plan.track.end_timecode == plain.track.end_timecode
    assert plan.cues[0].target_timecode == plain.cues[0].target_timecode


@pytest.mark.parametrize("fps", ["23.976", "29.97", "29.97df", "59.94"])
def test_every_cue_keeps_its_timecode_where_the_head_is_no_whole_number_of_samples(strike, fps):
    cues = [strike | {"at_frame": frame} for frame in range(0, 100, 3)]
    sheet = sheet_of(*cues, timeline={"fps": fps, "sample_rate": 44100})
    plain = planned(sheet)
    popped = planned(sheet | {"output": {"two_pop": True}})
    assert [cue.target_timecode for cue in popped.cues] == [cue.target_timecode for cue in plain.cues]


@pytest.mark.parametrize(
    ("timeline", "asked", "cause"),
    [
        ({"start_timecode": "00:00:00:00"}, True, "before midnight"),
        ({"start_timecode": None, "fps": None}, True, "needs a frame rate"),
        ({}, "01:00:06:00", "too far"),
        ({}, "00:50:00:00", "too far"),
        ({}, "00:59:58:24", "does not exist"),
        ({}, "soon", "not a timecode"),
        ({}, "", "not a timecode"),
    ],
)
def test_a_pop_that_has_no_place_is_refused(strike, timeline, asked, cause):
    with pytest.raises(HitpointError, match=cause):
        planned(sheet_of(strike | {"at_seconds": 1}, timeline=timeline, output={"two_pop": asked}))


def assert_is_pop(audio, rate, fps, silent=()):
    """`audio` is the two seconds from the pop's first sample."""
    frame = round(rate / RATES[fps].fps)
    tone = 0.1 * np.sin(2 * np.pi * 1000 * np.arange(frame - rate // 2000 - 1) / rate)
    for channel, samples in enumerate(audio.T):
        assert abs(samples[: len(tone)] - tone * (channel not in silent)).max() <= STEP
    assert not audio[frame + 1 :].any()


@pytest.mark.slow
@pytest.mark.parametrize(("fps", "rate"), CLOCKS)
def test_a_pop_goes_ahead_of_the_track_and_changes_nothing_in_it(render, strike, hit_file, tmp_path, fps, rate):
    cues = [strike | {"at_frame": 37, "gain_db": 12}, {"audio_path": hit_file, "at_frame": 1}]
    sheet = sheet_of(*cues, timeline={"fps": fps, "sample_rate": rate}, markers=["edl", "reaper", "aaf"])
    plain = render(sheet, tmp_path / "plain")
    popped = render(sheet | {"output": {"two_pop": True}}, tmp_path / "popped")
    track = read(popped.track.path)
    head = stamp(plain.track.path) - stamp(popped.track.path)
    assert abs(head - 2 * RATES[fps].base * rate / RATES[fps].fps) < 1
    assert_is_pop(track[:head], rate, fps)
    assert np.array_equal(track[head:], read(plain.track.path))
    assert popped.track.gain_db == plain.track.gain_db < 0
    graph = "volume=0:enable='lt(t,1)',ebur128=metadata=1,ametadata=print:key=lavfi.r128.I:file=-"
    without_pop = ffmpeg("-i", popped.track.path, "-af", graph, "-f", "null", "-").rpartition(b"=")[2]
    assert popped.track.loudness_lufs == pytest.approx(float(without_pop), abs=0.1)
    assert (popped.cue_count, codes(popped)) == (2, codes(plain))
    for before, cue in zip(plain.cues, popped.cues, strict=True):
        assert (cue.placement_check, cue.hit_timecode) == ("ok", before.hit_timecode)
        assert cue.clip.digest == before.clip.digest
    assert abs(spotted(popped) - track).max() <= 2 * STEP
    name = Path(popped.two_pop.path).name
    assert [edit.record_in for edit in edl_edits(popped) if edit.clip_name == name] == [popped.track.start_timecode]
    assert len(reaper_items(popped)) == len(list(otio.adapters.read_from_file(popped.files.otio).find_clips())) == 3


@pytest.mark.slow
def test_every_track_long_file_has_the_pop_in_every_channel_but_the_lfe(render, strike, tmp_path):
    cues = [strike | {"at_frame": 0, "group": "A"}, strike | {"at_frame": 30, "group": "B"}]
    output = {"two_pop": True, "channels": "5.1", "handles_frames": 2, "group_stems": True, "split_mono": True}
    result = render(sheet_of(*cues, stems="full_length", output=output), tmp_path / "out")
    track = read(result.track.path)
    stems = [read(cue.clip.path) for cue in result.cues]
    groups = [read(path) for path in result.files.group_stems.values()]
    mono = np.hstack([read(path) for path in result.files.split_mono.values()])
    for audio in (track, mono, *stems, *groups):
        assert_is_pop(audio[:96000], 48000, "24", silent=[3])
    assert_is_pop(read(result.files.fold_down)[:96000], 48000, "24")
    for parts in (stems, groups):
        assert abs(sum(parts) - track)[2000:].max() <= 2 * STEP
    assert (result.two_pop, result.warnings) == (None, [])
    assert soundfile.info(result.track.path).frames == 8 * 48000


@pytest.mark.slow
@pytest.mark.parametrize("stems", ["clips", "full_length"])
def test_a_cue_over_the_pop_is_checked_and_warned_of(render, strike, tmp_path, stems):
    sheet = sheet_of(strike | {"at_frame": 48}, stems=stems, output={"two_pop": "01:00:02:00"})
    result = render(sheet, tmp_path / "out")
    assert (result.cues[0].placement_check, codes(result)) == ("ok", [("C001", "before_two_pop")])


@pytest.mark.slow
@pytest.mark.parametrize("first", ["01:00:00:00", None, "00:59:59:00"])
def test_the_reference_movie_stays_in_sync_with_a_pop(render, tmp_path, first):
    """The picture starts with the sheet, has no timecode, or starts between the pop and the sheet."""
    picture = flash_movie(tmp_path / "flash.mov", "23.976", first)
    click = save(tmp_path / "click.wav", np.pad(np.full((1, 2), 0.5), ((0, 999), (0, 0))))
    cue = {"at_frame": FLASH - 24 * (first == "00:59:59:00"), "audio_path": click, "sync": "start"}
    sheet = sheet_of(cue, timeline={"fps": "23.976"}, picture=str(picture), markers=["movie"], output={"two_pop": True})
    movie = render(sheet, tmp_path / "out").files.movie
    assert abs(click_after_flash_ms(movie)) < 0.01
    assert timecode(movie) == {first or "01:00:00:00"}
    assert np.count_nonzero(sound(movie)) == 2
