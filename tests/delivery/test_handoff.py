"""The AAF and the Reaper project, as independent readers see them."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import aaf2
import numpy as np
import opentimelineio as otio
import pytest
import rpp
import soundfile

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.sheets.describing import describe_plan
from hitpoint.store.progress import MONITOR, Monitor
from support import burst, read, save, sheet_of

BOTH = ["aaf", "reaper"]
NAMES = {
    'The "door"\r\n>\n<TRACK': 'C001 The "door" > <TRACK',
    'It\'s a "Tür" 爆発 💥': 'C002 It\'s a "Tür" 爆発 💥',
    "`a` 'b' \"c\"\0": "C003 `a` 'b' \"c\"",
}


def aaf_mix(path, rate, tmp_path):
    """Every clip's embedded samples, laid where the composition says and on the side that it is panned to."""
    with aaf2.open(path) as file:
        (composition,) = file.content.toplevel()
        slots = [slot for slot in composition.slots if slot.media_kind == "Sound"]
        unit = rate / Fraction(slots[0].edit_rate)
        mix = np.zeros((int(slots[0].length * unit), 2))
        for number, slot in enumerate(slots):
            (pan,), (sequence,), start = slot.segment.parameters, slot.segment.segments, 0
            assert slot.name.endswith(f".{'LR'[number % 2]}") and pan.value == number % 2
            for part in sequence.components:
                assert part.length > 0
                if isinstance(part, aaf2.components.SourceClip):
                    part.slot.segment.mob.export_audio(str(tmp_path / "essence.wav"))
                    mono, essence_rate = soundfile.read(tmp_path / "essence.wav")
                    assert (mono.shape, essence_rate, part.start) == ((part.length * unit,), rate, 0)
                    mix[int(start * unit) :, int(pan.value)][: len(mono)] += mono
                start += part.length
            assert start == slot.length
        return mix


def aaf_markers(path, rate):
    with aaf2.open(path) as file:
        (slot,) = (slot for slot in next(file.content.toplevel()).slots if isinstance(slot, aaf2.mobslots.EventMobSlot))
        unit = rate / Fraction(slot["EditRate"].value)
        return [(marker["Position"].value * unit, marker["Comment"].value) for marker in slot.segment.components]


def samples(seconds, rate):
    exact = Fraction(seconds) * rate
    assert abs(exact - round(exact)) < 1e-6
    return round(exact)


def reaper_mix(path, rate, length):
    mix = np.zeros((length, 2))
    for track in rpp.loads(path.read_text("utf-8")).findall("TRACK"):
        end = 0
        for item in track.findall("ITEM"):
            source = item.find("SOURCE")
            audio = read(path.parent / source.find("FILE")[1])
            assert (source.attrib == ["FLAC"]) == source.find("FILE")[1].endswith(".flac")
            start, size = (samples(item.find(key)[1], rate) for key in ("POSITION", "LENGTH"))
            assert start >= end
            end = start + size
            mix[start:end] += audio
    return mix


def three_cues(tmp_path, rate=48000):
    """Out of order. The first in time loses its lead, two overlap, and the last runs off the end."""
    sound = save(tmp_path / "hit.wav", burst(rate=rate, seconds=0.8), rate)
    return [{"at_frame": frame, "audio_path": sound} for frame in (44, 1, 13)]


@pytest.mark.parametrize(
    ("fps", "rate", "output", "stems", "frame", "edit_rate", "ruler"),
    [
        ("23.976", 48000, {}, "clips", 86400, Fraction(24000, 1001), "0 24 2"),
        ("29.97df", 48000, {}, "clips", 107892, 48000, "3 30 1"),
        ("24", 44100, {"format": "FLAC", "bit_depth": "16"}, "full_length", 86400, 24, "1 24 0"),
        ("25", 96000, {"format": "AIFF"}, "none", 90000, 25, "2 25 0"),
    ],
)
def test_the_clips_in_place_sum_to_the_track(render, tmp_path, fps, rate, output, stems, frame, edit_rate, ruler):
    timeline = {"fps": fps, "sample_rate": rate, "duration_seconds": 2.01}
    sheet = sheet_of(*three_cues(tmp_path, rate), timeline=timeline, output=output, stems=stems, markers=BOTH)
    result = render(sheet)
    track, hits = read(result.track.path), sorted(cue.hit_sample for cue in result.cues)
    rounding = 6 * 2.0 ** (1 - int(result.track.bit_depth))
    exact_fps = Fraction(round(float(fps[:5])) * 1000, 1001 if "." in fps else 1000)

    mix = aaf_mix(result.files.aaf, rate, tmp_path)
    assert np.abs(mix - np.pad(track, ((0, len(mix) - len(track)), (0, 0)))).max() <= rounding
    assert [sample for sample, _ in aaf_markers(result.files.aaf, rate)] == hits
    with aaf2.open(result.files.aaf) as file:
        clock, sound, *_ = next(file.content.toplevel()).slots
        assert (clock.edit_rate, sound.edit_rate) == (exact_fps, edit_rate)
        assert (clock.segment.start, clock.segment.fps, clock.segment.drop) == (frame, round(exact_fps), "df" in fps)
    without = describe_plan(check_sheet(sheet | {"markers": []})[0]).estimate_bytes
    allowed = describe_plan(check_sheet(sheet)[0]).estimate_bytes - without
    assert allowed / 2 < Path(result.files.aaf).stat().st_size <= allowed

    moved = Path(result.folder).rename(tmp_path / "elsewhere") / Path(result.files.reaper).name
    assert np.array_equal(reaper_mix(moved, rate, len(track)), mix[: len(track)])
    project = rpp.loads(moved.read_text("utf-8"))
    assert [samples(marker[2], rate) for marker in project.findall("MARKER")] == hits
    assert float(project.find("PROJOFFS")[1]) == pytest.approx(frame / exact_fps, abs=1e-9)
    assert [project.find("TIMEMODE")[field] for field in (2, 4, 5)] == ruler.split()


def test_text_stays_text_and_a_hit_between_frames_keeps_its_sample(render, hit_file):
    places = [48_001, 50_000, 200_000]
    cues = [{"at_samples": at, "name": name, "audio_path": hit_file} for at, name in zip(places, NAMES, strict=True)]
    result = render(sheet_of(*cues, name="Rolle\n1 «ü»", markers=BOTH))
    assert aaf_markers(result.files.aaf, 48000) == list(zip(places, NAMES.values(), strict=True))

    timeline = otio.adapters.read_from_file(result.files.aaf)
    assert (timeline.name, timeline.global_start_time.to_timecode()) == ("Rolle 1 «ü»", "01:00:00:00")
    assert [len(track.find_clips()) for track in timeline.audio_tracks()] == [2, 2, 1, 1]
    found = [
        (clip.name, clip.transformed_time(clip.source_range.start_time, timeline.tracks), clip.source_range.start_time)
        for clip in timeline.find_clips()
    ]
    assert sorted((name, at.to_frames(48000), source.to_frames(48000)) for name, at, source in found) == [
        (Path(cue.clip.path).stem, cue.clip.start_sample, cue.clip.time_reference) for cue in result.cues for _ in "LR"
    ]

    project = rpp.loads(Path(result.files.reaper).read_text("utf-8"))
    labels = [label.replace("`", "'") for label in NAMES.values()]
    assert [marker[3] for marker in project.findall("MARKER")] == labels
    snap_points = {
        item.find("NAME")[1]: samples(item.find("POSITION")[1], 48000) + samples(item.find("SNAPOFFS")[1], 48000)
        for item in project.findall("TRACK/ITEM")
    }
    assert snap_points == dict(zip(labels, places, strict=True))


@pytest.mark.parametrize("timeline", [{"fps": "29.97df"}, {"fps": None, "start_timecode": None}])
def test_the_otio_file_is_what_the_library_would_write(render, hit_file, timeline):
    cues = [{"at_seconds": 1 + at / 20, "name": name, "audio_path": hit_file} for at, name in enumerate(NAMES)]
    text = Path(render(sheet_of(*cues, timeline=timeline, markers=[])).files.otio).read_text("utf-8")
    loaded = otio.core.deserialize_json_from_string(text)
    assert len(loaded.find_clips()) == len(NAMES)
    assert otio.core.serialize_json_to_string(loaded, indent=1) == text


def test_reaper_takes_floats_and_needs_no_frame_rate(render, hit_file):
    cues = [{"at_samples": at, "audio_path": hit_file} for at in (7, 9001)]
    sheet = {"timeline": {"duration_seconds": 1}, "cues": cues, "output": {"bit_depth": "32f"}, "markers": ["reaper"]}
    result = render(sheet)
    assert np.abs(reaper_mix(Path(result.files.reaper), 48000, 48000) - read(result.track.path)).max() < 1e-6


@pytest.mark.parametrize(
    ("change", "field", "hint"),
    [
        ({"output": {"bit_depth": "32f"}}, "/markers/1", "bit_depth: 24"),
        ({"timeline": {"duration_seconds": 6}}, "/timeline/fps", "timeline.fps"),
        ({"timeline": {"fps": 24, "duration_seconds": 3600}, "stems": "full_length"}, "/markers/1", "aaf_linked"),
    ],
)
def test_an_aaf_that_cannot_be_made_is_refused_in_the_plan(hit_file, change, field, hint):
    cue = {"at_seconds": 1, "audio_path": hit_file}
    with pytest.raises(HitpointError) as refusal:
        check_sheet(sheet_of(cue, cue, markers=["reaper", "aaf"]) | change)
    assert [(fault.field, hint in fault.hint) for fault in refusal.value.faults] == [(field, True)]


def test_a_job_stopped_inside_the_aaf_leaves_nothing(render, hit_file, tmp_path):
    from prefect.exceptions import CancelledRun

    seen = []

    def stop_in_the_aaf(progress):
        if progress.stage == "Writing the AAF":
            seen.append(progress.done / progress.total)
            monitor.stop.set()

    monitor, out = Monitor(on_progress=stop_in_the_aaf), tmp_path / "out"
    out.mkdir()
    token = MONITOR.set(monitor)
    try:
        with pytest.raises(CancelledRun):
            render(sheet_of({"at_seconds": 1, "audio_path": hit_file}, stems="none", markers=["aaf"]), out)
    finally:
        MONITOR.reset(token)
    assert len(seen) == 1 and 0 < seen[0] < 1
    assert list(out.iterdir()) == []


def test_pyaaf2_loads_only_to_write_an_aaf():
    code = "import sys, hitpoint.tasks.write; sys.exit('aaf2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
