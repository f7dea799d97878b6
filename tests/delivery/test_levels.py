import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from hitpoint.schema.output import Output
from support import true_peak_db

RATE = 48000


@pytest.fixture
def sheet(tmp_path):
    """Makes a sheet of steady tones, each `(seconds on the track, dBFS, more keys)`."""

    def make(*cues, seconds=10, length_s=4, **output):
        path = tmp_path / "tone.wav"
        wave = np.sin(2 * np.pi * 1000 / RATE * np.arange(round(length_s * RATE)))
        wave *= np.minimum(1, np.minimum(np.arange(len(wave)), np.arange(len(wave))[::-1]) / 480)
        soundfile.write(path, 0.1 * np.stack([wave, wave], 1), RATE, "FLOAT")
        soundfile.write(tmp_path / "upside_down.wav", -0.1 * np.stack([wave, wave], 1), RATE, "FLOAT")
        rows = [
            {"id": f"C{n}", "at_seconds": at, "audio_path": str(path), "sync": "start", "gain_db": db + 20}
            | dict(*more)
            for n, (at, db, *more) in enumerate(cues, 1)
        ]
        return {"timeline": {"duration_seconds": seconds}, "cues": rows, "markers": [], "output": output}

    return make


@pytest.fixture
def keeping(monkeypatch):
    def keep(gain_db):
        from hitpoint.tasks import place

        arrange = place.arrange
        monkeypatch.setattr(place, "arrange", lambda *a, **k: replace(arrange(*a, **k), kept_gain_db=gain_db))

    return keep


def warned(result):
    return {notice.code: notice.text for notice in result.warnings}


def peak_db(path):
    return true_peak_db(soundfile.read(path, dtype="float32")[0])


def ffmpeg_reads(path, filters=""):
    graph = f"{filters}ebur128=metadata=1,ametadata=print:file=-"
    command = ["ffmpeg", "-v", "error", "-i", path, "-af", graph, "-f", "null", "-"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {key: [float(x) for x in re.findall(rf"r128\.{key}=(\S+)", text)] for key in ("I", "M", "S", "LRA")}


needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


@pytest.mark.parametrize(
    ("spelling", "lufs", "ceiling"),
    [("EBU R 128", -23, -1), ("r128", -23, -1), ("ATSC A/85", -24, -2), ("a-85", -24, -2), ("Streaming", -14, -1)],
)
def test_a_preset_gives_a_target_and_a_ceiling(spelling, lufs, ceiling):
    output = Output(preset=spelling)
    assert (output.loudness_lufs, output.ceiling_db) == (lufs, ceiling)


def test_written_keys_win_over_a_preset_and_only_they_are_stored():
    output = Output(preset="atsc_a85", ceiling_db=-1)
    for dump in (output.model_dump(), output.model_dump(exclude_unset=True)):
        assert (Output(**dump).loudness_lufs, Output(**dump).ceiling_db) == (-24, -1)
    stored = Output(preset="atsc_a85").model_dump(exclude_unset=True)
    assert Output(**stored | {"preset": "streaming"}) == Output(preset="streaming")


@pytest.mark.slow
@pytest.mark.parametrize("level", [-40, -10])
def test_one_gain_brings_the_track_and_its_clips_to_the_target(render, sheet, level):
    result = render(sheet((1, level), preset="ebu_r128"))
    assert (result.track.loudness_lufs, result.track.target_missed_lu) == (pytest.approx(-23, abs=0.01), 0)
    assert result.track.gain_db == pytest.approx(-23 - level, abs=0.4)
    assert peak_db(result.cues[0].clip.path) == pytest.approx(level + result.track.gain_db, abs=0.02)
    assert set(warned(result)) == {"loudness_of_a_stem"}


@pytest.mark.slow
def test_the_ceiling_holds_against_the_target_and_the_miss_is_given(render, sheet):
    result = render(sheet((1, -30), (5.5, -24), loudness_lufs=-10, ceiling_db=-12.5))
    assert -12.52 <= peak_db(result.track.path) <= -12.49
    missed = result.track.target_missed_lu
    assert missed == pytest.approx(result.track.loudness_lufs + 10)
    assert re.search(rf"{-missed:.2f} LU under .* at cue C2", warned(result)["loudness_target_missed"])


@pytest.mark.slow
def test_a_boost_clips_neither_a_clip_nor_a_group_stem(render, sheet, tmp_path):
    against = {"audio_path": str(tmp_path / "upside_down.wav"), "group": "B"}
    cues = [(1, -20, {"group": "A"})] * 2 + [(1, -20.1, against)] * 2
    by_clip = render(sheet(*cues, loudness_lufs=-14))
    assert by_clip.track.gain_db == pytest.approx(20, abs=0.02)
    by_stem = render(sheet(*cues, loudness_lufs=-14, group_stems=True))
    assert by_stem.track.gain_db == pytest.approx(13.97, abs=0.02)
    assert "a group stem would peak" in warned(by_stem)["loudness_target_missed"]
    assert not by_stem.track.clipped


@pytest.mark.slow
def test_a_target_moves_neither_a_track_with_normalize_off_nor_one_with_no_loudness(render, sheet):
    off = render(sheet((1, -30), loudness_lufs=-23, normalize="none"))
    assert (off.track.gain_db, off.track.target_missed_lu) == (0, pytest.approx(-7.3, abs=0.2))
    for unmeasurable in (sheet((1, -75), preset="r128"), sheet((0, -20), seconds=0.3, length_s=0.2, preset="r128")):
        result = render(unmeasurable)
        assert (result.track.gain_db, result.track.target_missed_lu) == (0, None)
        assert "no loudness" in warned(result)["loudness_target_missed"]


@pytest.mark.slow
@pytest.mark.parametrize(("kept_db", "output"), [(-2.93, {}), (4.5, {"preset": "r128"}), (-3, {"normalize": "none"})])
def test_an_earlier_gain_is_kept_exactly(render, sheet, keeping, kept_db, output):
    keeping(kept_db)
    result = render(sheet((1, -12), **output))
    assert result.track.gain_db == kept_db
    assert peak_db(result.track.path) == pytest.approx(kept_db - 12, abs=0.02)
    assert "gain_not_kept" not in warned(result)
    assert ("loudness_target_missed" in warned(result)) == ("preset" in output)


@pytest.mark.slow
def test_a_gain_that_the_ceiling_forbids_changes_least_and_names_the_cue(render, sheet, keeping):
    keeping(12)
    result = render(sheet((1, -30), (5.5, -10), (5.5, -60)))
    assert result.track.gain_db == pytest.approx(8.97, abs=0.02)
    assert re.search(r"3\.0\d dB over the ceiling of -1 dBTP, at cue C2", warned(result)["gain_not_kept"])


@pytest.mark.slow
def test_each_group_has_its_own_figures_in_the_report(render, sheet):
    cues = (0.5, -20, {"group": "Doors"}), (5, -30, {"group": "Subs"}), (5, -30, {"group": "Subs"})
    result = render(sheet(*cues, ceiling_db=-20) | {"groups": {"Doors": {"gain_db": 3}}})
    groups = json.loads(Path(result.files.report_json).read_text())["groups"]
    assert [(name, one["cue_count"], one["gain_db"]) for name, one in groups.items()] == [
        ("Doors", 1, 3),
        ("Subs", 2, 0),
    ]
    for name, level in (("Doors", -20), ("Subs", -27)):
        for key in ("true_peak_dbtp", "max_momentary_lufs", "max_short_term_lufs"):
            assert groups[name][key] == pytest.approx(level, abs=0.05)


@needs_ffmpeg
@pytest.mark.slow
@pytest.mark.parametrize("channels", ["stereo", "5.1", "7.1"])
def test_ffmpeg_agrees_on_a_delivered_track(render, channels):
    words = ["huge cinematic boom in a hall", "metal door slam", "whoosh", "glass smash with debris", "braam"]
    cues = [{"at_seconds": 2 + 3.3 * n, "direction": text, "seed": n} for n, text in enumerate(words)]
    output = {"channels": channels, "preset": "ebu_r128"}
    track = render({"timeline": {"duration_seconds": 24}, "cues": cues, "markers": [], "output": output}).track
    theirs = ffmpeg_reads(track.path)
    assert track.loudness_lufs == pytest.approx(theirs["I"][-1], abs=0.1)
    assert track.loudness_range_lu == pytest.approx(theirs["LRA"][-1], abs=1)
    # FFmpeg looks every 100 ms, so it can miss the top of a hit.
    assert -0.1 <= track.max_momentary_lufs - max(theirs["M"]) <= 1
    assert -0.1 <= track.max_short_term_lufs - max(theirs["S"]) <= 0.3
