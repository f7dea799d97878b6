"""Files that editing programs wrote, each against a count that shares no code with the readers."""

import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import opentimelineio as otio
import pytest
from otio_aaf_adapter.adapters.advanced_authoring_format import read_from_file

from hitpoint.timeline.cuts import is_cut, read_cut
from hitpoint.timeline.timecode import RATES
from support import SHARED

REAL = SHARED / "data" / "editorial"
pytestmark = pytest.mark.skipif(not REAL.is_dir(), reason="../shared/data/editorial is absent")
EDL_RATES = {"5994": "59.94", "pull001": "24", "genius": "29.97", "25|mismatch|pyedl|psf|resolve": "25", "": "24"}


def each(folder, *more):
    return pytest.mark.parametrize("path", [*sorted(REAL.glob(f"{folder}/*")), *more], ids=lambda path: path.name)


def read(path):
    assert is_cut(path)
    return read_cut(path, next(RATES[rate] for names, rate in EDL_RATES.items() if re.search(names, path.name)))


def frames(cut):
    return sum(shot.stop - shot.start for shot in cut.shots + cut.covered)


@each("edl", REAL / "markers" / "resolve__Timeline.edl")
def test_edl(path):
    cut, text = read(path), path.read_text("latin-1")
    rows = [line.split() for line in text.split("\n") if re.match(r"\d+ ", line)]
    pictures = [row for row in rows if row[2] == "V" and row[1] != "BL" and "|M:" not in text]
    black = re.findall(r" V +C .* (\S+) (\S+) *\n\* FROM CLIP NAME: +(?:Black Video|SLUG) *\n", text)
    expected = sum(cut.rate.frame(row[-1]) - cut.rate.frame(row[-2]) for row in pictures)
    assert frames(cut) == expected - sum(cut.rate.frame(stop) - cut.rate.frame(start) for start, stop in black)
    assert cut.stop == max(cut.rate.frame(row[-1]) for row in rows)
    assert len(cut.markers) == len(
        re.findall(r"\* ?LOC:|\|M:|\n\* +\d+  (?:White|Yellow|Red|Green|Blue|Cyan|Magenta|Black) ", text)
    )
    assert not [note for note in cut.notes if note.startswith("Line")]


def check_against_the_library(cut, timeline):
    tracks = [track for track in timeline.video_tracks() if track.enabled]
    clips = [clip for track in tracks for clip in track.find_clips() if clip.enabled]
    assert {shot.name for shot in cut.shots + cut.covered} == {clip.name.strip() for clip in clips}
    assert len(cut.shots + cut.covered) >= len(clips)
    assert cut.stop - cut.start == pytest.approx(timeline.duration().to_seconds() * cut.rate.fps, abs=0.99)
    assert len(cut.markers) == sum(len(getattr(x, "markers", ())) for x in (timeline.tracks, *timeline.find_children()))


@each("otio")
def test_otio(path):
    old = {"OTIO_SCHEMA": "Marker.2", "color": "RED"}
    tree = json.loads(path.read_bytes(), object_hook=lambda x: x | old if x.get("OTIO_SCHEMA") == "Marker.3" else x)
    check_against_the_library(read(path), otio.adapters.read_from_string(json.dumps(tree)))


def dissolves_away(clip):
    after = clip.parent().neighbors_of(clip)[1] if isinstance(clip.parent(), otio.schema.Track) else None
    return isinstance(after, otio.schema.Transition) and after.in_offset >= clip.duration()


@pytest.mark.slow
@each("aaf")
def test_aaf_has_the_clips_that_the_stock_adapter_finds(path):
    cut = read(path)
    stock = read_from_file(str(path), attach_markers=False)
    clips = [clip for track in stock.video_tracks() for clip in track.find_clips() if not dissolves_away(clip)]
    assert {shot.name for shot in cut.shots + cut.covered} == {clip.name.strip() for clip in clips}
    assert len(cut.shots + cut.covered) >= len(clips)
    assert cut.stop - cut.start == round(stock.duration().to_seconds() * cut.rate.fps)
    counts = {"over-transitions": 59, "multiple_markers": 10, "multitrack": 3, "utf8": 1, "": 0}
    assert len(cut.markers) == next(count for name, count in counts.items() if name in path.name)


@each("fcp7xml")
def test_fcp7(path):
    cut, expected = read(path), 0
    for track in ElementTree.parse(path).findall("sequence/media/video/track"):
        for index, item in enumerate(track):
            off = "FALSE" in (track.findtext("enabled"), item.findtext("enabled"))
            empty = item.findtext("name") in ("Black Video", "Transparent Video")
            if item.tag in ("clipitem", "generatoritem") and not off and not empty:
                start, end = int(item.findtext("start")), int(item.findtext("end"))
                start = int(track[index - 1].findtext("start")) if start < 0 else start
                end = int(track[index + 1].findtext("start")) if end < 0 else end
                if item.find("sequence") is None:
                    expected += end - start
                    assert cut.start + start in {shot.start for shot in cut.shots + cut.covered}
    nests = b"<sequence" in path.read_bytes().partition(b"<clipitem")[2]
    assert frames(cut) > expected if nests else frames(cut) == expected


@each("fcpxml")
def test_fcpxml(path):
    cut, root = read(path), ElementTree.parse(path)
    sequence = root.find(".//project/sequence")

    def count(element, key):
        return Fraction(element.get(key, "0s")[:-1]) * cut.rate.fps

    assert cut.start == count(sequence, "tcStart")
    assert 0 <= cut.stop - cut.start - count(sequence, "duration") < 1
    edges = {edge for shot in cut.shots + cut.covered for edge in (shot.start, shot.stop)}
    silent = {asset.get("id") for asset in root.iter("asset") if not asset.get("hasVideo")}
    spine = list(sequence.find("spine"))
    for before, clip in zip([sequence, *spine], spine, strict=False):
        if clip.tag in ("gap", "transition") or clip.get("enabled") == "0":
            continue
        if clip.get("ref") not in silent:
            assert count(before if before.tag == "transition" else clip, "offset") in edges
        for marker in clip.findall("marker") + clip.findall("chapter-marker"):
            into = count(marker, "start") - count(clip, "start")
            near = [m for m in cut.markers if abs(m.frame - count(clip, "offset") - into) <= into / 20]
            assert (marker.get("value") in {m.name for m in near}) == (0 <= into < count(clip, "duration"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("edl/otio__screening_example.edl", "otio/otio__screening_example.otio"),
        ("fcp7xml/otio__premiere_example.xml", "otio/otio__premiere_example.otio"),
    ],
)
def test_one_edit_in_two_formats(one, other):
    def shots(cut):
        return [(s.start, s.stop, s.source_in, s.speed, s.name, s.reel, s.tail) for s in cut.shots]

    one, other = read(REAL / one), read(REAL / other)
    assert shots(one) == shots(other) != []
    assert {(m.frame, m.name) for m in one.markers} >= {(m.frame, m.name) for m in other.markers} != set()
