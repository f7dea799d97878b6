"""Each cue's track, and the tracks in the hand-offs as independent readers see them."""

from pathlib import Path

import opentimelineio as otio
import pycmx
import pytest
import rpp
from hypothesis import given
from hypothesis import strategies as st

from hitpoint.delivery.handoffs import write_handoffs
from hitpoint.delivery.session import Hit, Session
from hitpoint.delivery.tracks import Claim, KeptTrack, track_numbers
from hitpoint.flows import import_cues
from hitpoint.schema.handoffs import HANDOFFS
from hitpoint.schema.output import Output
from hitpoint.store.outputs.folder import open_delivery
from hitpoint.timeline.clock import Clock
from hitpoint.timeline.timecode import RATES
from support import sheet_of

SPANS = st.lists(st.tuples(st.integers(0, 50), st.integers(1, 20)), min_size=1, max_size=30)


def claim(cue, start, size, group="Hits"):
    return Claim(str(cue), group, (start, start + size), start, range(start, start + size))


def kept(claims, numbers):
    pairs = zip(claims, numbers, strict=True)
    return {one.cue: KeptTrack(f"{one.group} {number}", one.hit_sample, one.samples) for one, number in pairs}


def at_once(claims, numbers):
    pairs = list(zip(claims, numbers, strict=True))
    return [[number for one, number in pairs if now in one.samples] for now in range(70)]


def edits(path):
    with Path(path).open(encoding="utf-8") as file:
        edl = pycmx.parse_cmx3600(file)
    assert [statement.content for statement in edl.unrecognized_statements if statement.content.strip()] == []
    return [event.edits[0] for event in edl.events]


@given(SPANS)
def test_new_tracks_have_no_overlaps_and_are_as_few_as_can_be(spans):
    claims = [claim(cue, *span) for cue, span in enumerate(spans)]
    numbers = track_numbers(claims, {})
    assert all(len(set(used)) == len(used) for used in at_once(claims, numbers))
    assert max(numbers) == max(map(len, at_once(claims, numbers)))


@given(SPANS, SPANS, st.sets(st.integers(0, 29)))
def test_an_unchanged_cue_keeps_its_track_whatever_the_others_do(spans, others, removed):
    before = [claim(cue, *span) for cue, span in enumerate(spans)]
    earlier = kept(before, track_numbers(before, {}))
    changed = [claim(2 * index, *span) for index, span in enumerate(others) if index not in removed]
    unchanged = [one for one in before[1::2] if int(one.cue) not in removed]
    numbers = track_numbers(changed + unchanged, earlier)
    assert kept(unchanged, numbers[len(changed) :]).items() <= earlier.items()
    assert all(len(set(used)) == len(used) for used in at_once(changed + unchanged, numbers))


def test_a_cue_keeps_its_number_only_within_its_group():
    earlier = {"a": KeptTrack("Take 2 3"), "b": KeptTrack("Take 2 3"), "c": KeptTrack("Hits 4")}
    assert track_numbers([claim("a", 0, 5, "Take 2"), claim("b", 9, 5, "Take"), claim("c", 0, 5)], earlier) == [3, 1, 4]


@pytest.mark.parametrize(("channels", "count"), [("stereo", "2"), ("7.1", "8")])
def test_tracks_are_named_coloured_and_listed_by_group(render, hit_file, channels, count):
    odd = 'Tür/"2"'
    groups = {"zebra": 24, odd: 24, "hits": 24, "HITS": 25, "Whooshes": 24, "Hits": 100}
    cues = [{"at_frame": frame, "audio_path": hit_file, "group": group} for group, frame in groups.items()]
    settings = {"groups": {odd: {"color": "#0080FF"}, "Zebra": {"color": "green"}}, "output": {"channels": channels}}
    result = render(sheet_of(*cues, markers=["reaper", "edl"], **settings))
    colours = {
        "Hits 1": (204, 68, 68),
        "Hits 2": (204, 68, 68),
        "Whooshes 1": (56, 176, 192),
        f"{odd} 1": (0, 128, 255),
        "Zebra 1": (80, 168, 88),
    }
    assert [cue.track for cue in result.cues] == ["Zebra 1", f"{odd} 1", "Hits 1", "Hits 2", "Whooshes 1", "Hits 1"]
    rows = Path(result.files.report_csv).read_text("utf-8-sig").splitlines()
    assert (rows[0].split(",")[-2:], rows[1].split(",")[-2:]) == (["group", "track"], ["Zebra", "Zebra 1"])

    timeline = otio.adapters.read_from_file(result.files.otio)
    found = [
        (track.name, tuple(round(255 * getattr(track.color, part)) for part in "rgb")) for track in timeline.tracks
    ]
    assert found == list(colours.items())

    project = rpp.loads(Path(result.files.reaper).read_text("utf-8"))
    found = [[track.find(key)[1] for key in ("NAME", "PEAKCOL", "NCHAN")] for track in project.findall("TRACK")]
    assert found == [[name, str(2**24 + 65536 * b + 256 * g + r), count] for name, (r, g, b) in colours.items()]
    assert project.find("MASTER_NCH")[1] == count

    assert [sorted(edit.channels.channels) for edit in edits(result.files.edl)] == [[1, 2]] * len(cues)
    assert list(result.files.track_edls) == list(colours)
    for track, path in result.files.track_edls.items():
        clips = [(Path(cue.clip.path).name, cue.clip.start_timecode) for cue in result.cues if cue.track == track]
        assert [(edit.clip_name, edit.record_in) for edit in edits(path)] == clips
    assert ("edl_channels" in {warning.code for warning in result.warnings}) == (channels != "stereo")


def test_of_two_cues_that_now_overlap_the_one_that_moved_changes_track(render, hit_file):
    def sheet(**frames):
        cues = [{"id": cue, "at_frame": frame, "audio_path": hit_file} for cue, frame in frames.items()]
        return sheet_of(*cues, markers=["edl", "midi"])

    first = render(sheet(a=24, b=25, c=26, d=70, e=110))
    assert [cue.track for cue in first.cues] == ["Hits 1", "Hits 2", "Hits 3", "Hits 1", "Hits 1"]
    second = render(sheet(c=26, d=70, e=69) | {"since": first.folder})
    assert [cue.track for cue in second.cues] == ["Hits 3", "Hits 1", "Hits 2"]
    assert [warning.cue for warning in second.warnings if warning.code == "track_changed"] == ["e"]


def test_our_own_reader_finds_each_hit_in_the_edl(render, hit_file):
    cues = [{"at_frame": frame, "audio_path": hit_file} for frame in (24, 25, 90)]
    result = render(sheet_of(*cues, markers=["edl"]))
    for path, frames in (
        (result.files.edl, ["01:00", "01:01", "03:18"]),
        (result.files.track_edls["Hits 2"], ["01:01"]),
    ):
        found = import_cues({"path": path, "fps": "24"}).sheet["cues"]
        assert [cue["at_timecode"] for cue in found] == [f"01:00:{frame}" for frame in frames]


def test_every_writer_takes_a_delivery_with_no_clips(tmp_path):
    session = Session("Reel", Clock(48000, RATES["24"], 86400), 96000, Output(), [], [Hit("A", "A Door", 2000)])
    asked = [row.name for row in HANDOFFS.values() if row.writer]
    with open_delivery(tmp_path / "out") as folder:
        files = write_handoffs(asked, session, folder)
    assert Path(files["edl"]).read_bytes() == b"TITLE: Reel\r\nFCM: NON-DROP FRAME\r\n"
    assert files["track_edls"] is None
    assert list(otio.adapters.read_from_file(files["otio"]).tracks) == []
    assert rpp.loads(Path(files["reaper"]).read_text("utf-8")).findall("TRACK") == []
