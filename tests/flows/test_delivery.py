"""The delivered files, as independent readers see them."""

import csv
import hashlib
import json
from itertools import accumulate, pairwise
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import opentimelineio as otio
import pycmx
import pyloudnorm
import pytest
import soundfile
from wavinfo import WavInfoReader

from hitpoint.schema.provenance import verify
from hitpoint.timeline.timecode import RATES
from support import (
    LEAD,
    REAL_SOUNDS,
    burst,
    clips_at_their_stamps,
    needs_real_sounds,
    read,
    save,
    sheet_of,
    stamp,
    true_peak_db,
)

STEP = 2**-23
ALL_MARKERS = ["edl", "resolve_markers", "wav_cues"]


def edits(path):
    with Path(path).open(encoding="utf-8") as file:
        edl = pycmx.parse_cmx3600(file)
    assert [statement.content for statement in edl.unrecognized_statements if statement.content.strip()] == []
    return [event.edits[0] for event in edl.events]


@pytest.mark.parametrize(
    ("fps", "rate", "track_stamp", "hit"),
    [
        ("23.976", 48000, 172_972_800, 110_110),
        ("24", 44100, 158_760_000, 101_063),
        ("25", 96000, 345_600_000, 218_880),
        ("29.97", 48000, 172_972_800, 107_307),
        ("29.97df", 48000, 172_799_827, 107_307),
        ("30", 88200, 317_520_000, 196_980),
        ("48", 48000, 172_800_000, 103_000),
        ("50", 192000, 691_200_000, 410_880),
        ("59.94", 44100, 158_918_760, 93_438),
        ("59.94df", 48000, 172_799_827, 101_702),
        ("60", 48000, 172_800_000, 101_600),
    ],
)
def test_the_hit_is_on_the_sample_worked_out_on_paper(render, tmp_path, fps, rate, track_stamp, hit):
    sound = burst(rate=rate)
    cue = {"at_timecode": "01:00:02:07", "audio_path": save(tmp_path / "hit.wav", sound, rate)}
    result = render(sheet_of(cue, timeline={"fps": fps, "sample_rate": rate, "duration_seconds": 3}, markers=["edl"]))
    track, clip = read(result.track.path), result.cues[0].clip
    assert (len(track), stamp(result.track.path)) == (3 * rate, track_stamp)
    assert np.flatnonzero(track[:, 0])[0] == hit == result.cues[0].hit_sample
    assert np.abs(track[hit - LEAD :][: len(sound)] - sound).max() <= STEP / 2
    assert np.flatnonzero(read(clip.path)[:, 0])[0] == clip.hit_offset_samples == hit + track_stamp - stamp(clip.path)
    source_in = RATES[fps].frame(edits(result.files.edl)[0].source_in)
    assert abs(source_in * rate / RATES[fps].fps - stamp(clip.path)) <= 0.5
    speed = WavInfoReader(clip.path).ixml.raw_xml.find("SPEED")
    assert speed.findtext("TIMECODE_FLAG") == ("DF" if "df" in fps else "NDF")
    assert speed.findtext("TIMECODE_RATE") == "{}/{}".format(*RATES[fps].fps.as_integer_ratio())


def test_a_late_stamp_needs_more_than_32_bits(render, hit_file):
    timeline = {"start_timecode": "23:00:00:00", "sample_rate": 96000}
    info = WavInfoReader(render(sheet_of({"at_seconds": 1, "audio_path": hit_file}, timeline=timeline)).track.path)
    high, low = (int(info.ixml.raw_xml.findtext(f"SPEED/TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_{x}")) for x in ("HI", "LO"))
    assert info.bext.time_reference == high * 2**32 + low == 23 * 3600 * 96000


@pytest.fixture
def crowd(hit_file):
    """Three sounds at once, two of them on one frame, and one by itself; loud enough to be turned down."""
    cues = [{"id": f"Same long id {n}", "at_frame": frame} for n, frame in enumerate([100, 30, 30, 33])]
    cues = [cue | {"name": "Hit", "audio_path": hit_file, "gain_db": 8} for cue in cues]
    return sheet_of(*cues, timeline={"fps": "29.97df", "start_timecode": "02:00:00;00"}, markers=ALL_MARKERS)


def test_the_edl_has_every_overlapping_clip_from_the_start_timecode(render, crowd):
    result = render(crowd)
    found = edits(result.files.edl)
    assert Path(result.files.edl).read_bytes().startswith(b"TITLE: Reel\r\nFCM: DROP FRAME\r\n")
    assert [edit.record_in for edit in found] == ["02:00:00;27", "02:00:00;27", "02:00:01;00", "02:00:03;07"]
    assert [sorted(edit.channels.channels) for edit in found] == [[1, 2]] * 4
    assert len({edit.source for edit in found}) == 4
    for edit in found:
        clip = WavInfoReader(str(Path(result.folder, "Clips", edit.clip_name)))
        assert (len(edit.source), edit.source, edit.source_in) == (8, clip.ixml.tape, edit.record_in)
        frames = RATES["29.97df"].frame(edit.source_out) - RATES["29.97df"].frame(edit.source_in)
        assert abs(frames * 1601.6 - clip.data.frame_count) <= 1


def test_the_otio_timeline_has_the_clips_on_separate_tracks(render, crowd):
    result = render(crowd)
    timeline = otio.adapters.read_from_file(result.files.otio)
    assert timeline.global_start_time.to_timecode() == "02:00:00;00"
    starts = [[clip.range_in_parent().start_time.value for clip in track.find_clips()] for track in timeline.tracks]
    assert starts == [[27, 97], [27], [30]]
    assert {track.kind for track in timeline.tracks} == {"Audio"}
    urls = {url2pathname(urlparse(clip.media_reference.target_url).path) for clip in timeline.find_clips()}
    assert urls == {cue.clip.path for cue in result.cues}
    assert [marker.marked_range.start_time.value for marker in timeline.tracks.markers] == [30, 30, 33, 100]


def test_markers_and_cue_points_name_every_hit(render, crowd):
    result = render(crowd)
    lines = Path(result.files.resolve_markers).read_text().splitlines()
    assert lines[3:5] == [
        "001  001      V     C        02:00:01;00 02:00:01;01 02:00:01;00 02:00:01;01",
        " |C:ResolveColorRed |M:Same long id 1 Hit + Same long id 2 Hit |D:1",
    ]
    assert sum("|M:" in line for line in lines) == 3
    cues = WavInfoReader(result.track.path).cues
    points = [(sample, cues.label_and_note(number)[0]) for number, sample in cues.each_cue()]
    assert points == [(at, f"Same long id {n} Hit") for at, n in [(48048, 1), (48048, 2), (52853, 3), (160160, 0)]]


@pytest.mark.parametrize("stems", ["clips", "full_length"])
@pytest.mark.parametrize(("depth", "error"), [("24", 2 * STEP), ("32f", 2e-7), ("16", 6 * 2**-15)])
def test_the_clips_null_against_a_track_that_was_turned_down(render, crowd, stems, depth, error):
    result = render(crowd | {"stems": stems, "markers": [], "output": {"bit_depth": depth, "ceiling_db": -3}})
    track = read(result.track.path)
    assert result.track.gain_db < -3
    assert np.abs(clips_at_their_stamps(result) - track).max() <= error
    assert -3.02 <= result.track.true_peak_dbtp <= -3
    assert true_peak_db(track) == pytest.approx(-3, abs=0.1)
    assert result.track.loudness_lufs == pytest.approx(pyloudnorm.Meter(48000).integrated_loudness(track), abs=0.1)
    assert {cue.placement_check for cue in result.cues} == {"ok"}


def test_clips_that_cancel_in_the_track_are_not_clipped(render, tmp_path):
    files = [save(tmp_path / f"{sign}.wav", sign * burst(level=0.9)) for sign in (1, -0.9)]
    result = render(sheet_of(*({"at_seconds": 1, "audio_path": path, "gain_db": 6} for path in files)))
    assert np.abs(clips_at_their_stamps(result) - read(result.track.path)).max() <= 2 * STEP


def test_without_normalize_levels_stay_and_clipping_is_said(render, crowd):
    result = render(crowd | {"output": {"normalize": "none"}})
    assert (result.track.gain_db, [warning.code for warning in result.warnings]) == (0, ["clipped"])
    assert read(result.track.path).max() == 1 - STEP
    assert {cue.placement_check for cue in result.cues} == {"ok"}


@pytest.mark.parametrize("audio_format", ["AIFF", "FLAC"])
@pytest.mark.parametrize("depth", ["16", "24"])
def test_every_format_holds_the_same_samples(render, crowd, audio_format, depth):
    wav = render(crowd | {"output": {"bit_depth": depth}})
    other = render(crowd | {"markers": [], "output": {"format": audio_format, "bit_depth": depth}})
    info = soundfile.info(other.track.path)
    assert (info.format, info.subtype) == (audio_format, f"PCM_{depth}")
    assert np.array_equal(read(wav.track.path), read(other.track.path))
    assert np.array_equal(read(wav.cues[0].clip.path), read(other.cues[0].clip.path))


def test_a_sheet_with_no_frame_rate_and_no_stems(render, hit_file):
    sheet = {"timeline": {"duration_samples": 50_001}, "cues": [{"at_samples": 9999, "audio_path": hit_file}]}
    assert render(sheet).cues[0].clip.start_sample == 9999 - LEAD
    result = render(sheet | {"stems": "none"})
    assert (result.cues[0].clip, result.cues[0].hit_timecode, len(read(result.track.path))) == (None, None, 50_001)
    assert otio.adapters.read_from_file(result.files.otio).duration().to_seconds() == 50_001 / 48000


def test_users_text_stays_text(render, tmp_path):
    names = ["=1+1", "../x", "two\r\n002  lines", "Tür 爆発 <b>&|", "{name}", "x" * 200]
    (tmp_path / "sons é").mkdir()
    path = save(tmp_path / "sons é" / "爆発.wav", burst())
    cues = [{"id": name[:9], "name": name, "at_seconds": n / 2 + 1, "audio_path": path} for n, name in enumerate(names)]
    result = render(sheet_of(*cues, name="../Ré\n{el}", markers=ALL_MARKERS), out=tmp_path / "sortie é")
    clips = sorted((tmp_path / "sortie é" / "Clips").glob("*.wav"))
    assert {str(clip) for clip in clips} == {cue.clip.path for cue in result.cues}
    assert Path(result.track.path) == tmp_path / "sortie é" / "_Ré {el}.wav"
    assert Path(result.cues[0].clip.path).name == "=1+1 01000021 =1+1.wav"
    assert sorted(edit.clip_name for edit in edits(result.files.edl)) == [clip.name for clip in clips]
    assert len(Path(result.files.resolve_markers).read_text("utf-8").splitlines()) == 2 + 3 * len(names)
    with Path(result.files.report_csv).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == ["'=1+1", *names[1:]]
    assert not any(cell.startswith(("=", "+", "@")) for row in rows for cell in row.values())
    assert [cue["name"] for cue in json.loads(Path(result.files.report_json).read_bytes())["cues"]] == names
    assert WavInfoReader(result.cues[3].clip.path).ixml.raw_xml.findtext("NOTE").endswith(names[3])
    assert WavInfoReader(result.track.path, info_encoding="utf-8").cues.label_and_note(4)[0].endswith(names[3])


def test_a_second_delivery_to_one_destination_overwrites_nothing(render, crowd, home):
    first = render(crowd | {"destination": "Project X/Reel 1"})
    before = {path: path.read_bytes() for path in Path(first.folder).rglob("*.*")}
    second = render(crowd | {"destination": "Project X/Reel 1"})
    assert second.manifest == str(home / "exports" / "Project X" / "Reel 1" / "result 2.json")
    assert {path: path.read_bytes() for path in before} == before
    assert len(list(Path(first.folder).rglob("*.*"))) == 2 * len(before)
    assert {edit.clip_name for edit in edits(second.files.edl)} == {Path(cue.clip.path).name for cue in second.cues}
    assert json.loads(Path(second.manifest).read_bytes()) == second.model_dump(mode="json")


@needs_real_sounds
def test_a_sheet_of_real_files(render):
    files = [path for kind in ("wav", "flac", "ogg", "mp3") for path in sorted(REAL_SOUNDS.rglob(f"*.{kind}"))[:40:4]]
    cues = [{"at_frame": 100 + 17 * n, "audio_path": str(path)} for n, path in enumerate(files)]
    result = render(sheet_of(*cues, timeline={"duration_seconds": 40, "tail": "extend"}, markers=ALL_MARKERS))
    assert [cue.hit_sample for cue in result.cues] == [2000 * cue["at_frame"] for cue in cues]
    assert {cue.placement_check for cue in result.cues} == {"ok"}
    assert len(edits(result.files.edl)) == len(files) > 30
    assert np.abs(clips_at_their_stamps(result) - read(result.track.path)).max() <= 16 * STEP


@pytest.mark.parametrize("kind", ["WAV", "FLAC"])
def test_a_digest_is_what_the_manual_says_for_new_and_for_copied_passages(render, hit_file, kind):
    for moved in (0, 1):
        cues = ({"at_seconds": at + moved, "audio_path": hit_file} for at in (1, 1.2, 4))
        result = render(sheet_of(*cues, output={"format": kind}))
        for file in (result.track, *(cue.clip for cue in result.cues)):
            about, content = json.loads(Path(file.provenance).read_text())["file"], Path(file.path).read_bytes()
            edges = list(accumulate(about["parts"], initial=0))
            hashes = b"".join(hashlib.sha256(content[start:stop]).digest() for start, stop in pairwise(edges))
            assert (edges[-1], hashlib.sha256(hashes).hexdigest()) == (len(content), about["digest"])
            assert file.digest == about["digest"]


def test_no_table_or_timeline_keeps_control_characters_from_a_name(render, hit_file):
    name = "\0=a\x1b[2Jb\u202ec\x9b"
    cue = {"id": name, "name": name, "at_seconds": 1, "audio_path": hit_file}
    result = render(sheet_of(cue, name=name, markers=[*ALL_MARKERS, "reaper"]))
    texts = [path for path in Path(result.folder).rglob("*") if path.is_file() and path.suffix != ".wav"]
    assert len(texts) == 9
    assert json.loads(Path(result.manifest).read_bytes())["cues"][0]["name"] == name
    assert verify(Path(result.cues[0].clip.path))["signer"]
    for path in texts:
        assert not set(path.name + path.read_text("utf-8")) & set("\0\x1b\u202e\x9b"), path.name
    timeline = otio.adapters.read_from_file(result.files.otio)
    items = [timeline, *timeline.find_children(), *timeline.tracks.markers]
    assert all(item.name.isprintable() for item in items)
    assert (timeline.name, timeline.tracks.markers[0].name) == ("=a [2Jb c", "=a [2Jb c =a [2Jb c")
    with Path(result.files.report_csv).open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["name"] == "' =a [2Jb c "
