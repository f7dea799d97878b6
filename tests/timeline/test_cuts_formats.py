"""One edit, written by hand in each format that has tracks, and files that are no cut."""

import json
from fractions import Fraction

import aaf2
import opentimelineio as otio
import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.timeline.cuts import build, is_cut, read_cut
from hitpoint.timeline.timecode import RATES

HOUR, FPS = 86400, 24000 / 1001
# `a` dissolves over frames 44 to 52 to `b` at double speed, then `c` runs backwards. `d` lies over `a`.
SHOTS = [
    ("a", 0, 10, 1024, 1, 0),
    ("d", 10, 20, 1005, 1, 0),
    ("a", 20, 44, 1044, 1, 8),
    ("b", 44, 72, 1092, 2, 0),
    ("c", 72, 96, 1099, -1, 0),
]
RATE = "<rate><timebase>24</timebase><ntsc>TRUE</ntsc></rate>"


def item(name, start, end, first, more=""):
    file = (
        f"<file id='{name}'><pathurl>file:///m/{name}%201.mov</pathurl><timecode><frame>1000</frame></timecode></file>"
    )
    times = f"<start>{start}</start><end>{end}</end><in>{first}</in><duration>200</duration>"
    return f"<clipitem><name>{name}</name>{times}{more if '<sequence' in more else file + more}</clipitem>"


def remap(speed, reverse):
    values = {"speed": speed, "reverse": reverse}.items()
    values = "".join(f"<parameter><parameterid>{k}</parameterid><value>{v}</value></parameter>" for k, v in values)
    return f"<filter><effect><effectid>timeremap</effectid>{values}</effect></filter>"


def sequence(*tracks, more="", name="s"):
    tracks = "".join(f"<track>{track}</track>" for track in tracks)
    return f"<sequence id='{name}'><name>{name}</name>{RATE}{more}<media><video>{tracks}</video></media></sequence>"


FCP7 = "<?xml version='1.0' encoding='UTF-8'?>\n<!DOCTYPE xmeml>\n<xmeml>{}</xmeml>".format(
    sequence(
        item("a", 0, -1, 24, "<marker><name>trimmed</name><in>3</in></marker>")
        + "<transitionitem><start>44</start><end>52</end><alignment>center</alignment></transitionitem>"
        + item("b", -1, 72, 46, remap(200, "FALSE") + "<marker><name>hit</name><in>55</in></marker>")
        + item("c", 72, 96, 100, remap(100, "TRUE")),
        item("nest", 10, 20, 2, sequence(item("d", 0, 50, 3), name="nest"))
        + item("e", 30, 40, 0, "<enabled>FALSE</enabled>"),
        more="<timecode><string>01:00:00:00</string></timecode>",
    )
)


def s(frames):
    return f"{frames * 1001}/24000s"


def asset_clip(name, offset, start, length, inside="", more=""):
    times = f"offset='{s(offset)}' start='{s(start)}' duration='{s(length)}'"
    return f"<asset-clip ref='{name}' name='{name}' {times} {more}>{inside}</asset-clip>"


def time_map(*points):
    return "<timeMap>" + "".join(f"<timept time='{s(at)}' value='{s(to)}'/>" for at, to in points) + "</timeMap>"


def project(spine, resources=""):
    assets = "".join(f"<asset id='{n}' hasVideo='1' format='f' src='file:///m/{n}%201.mov'/>" for n in "abcde")
    return (
        f"<fcpxml><resources><format id='f' frameDuration='{s(1)}'/>{assets}{resources}</resources><project name='s'>"
        f"<sequence format='f' tcStart='{s(HOUR)}'><spine>{spine}</spine></sequence></project></fcpxml>"
    )


def compound(name, spine):
    return f"<media id='{name}'><sequence format='f'><spine>{spine}</spine></sequence></media>"


CONNECTED = (
    f"<ref-clip ref='nest' lane='1' offset='{s(1034)}' start='{s(2)}' duration='{s(10)}'/>"
    + asset_clip("e", 1054, 0, 10, more="lane='2' enabled='0'")
    + f"<marker start='{s(1003)}' value='trimmed'/>"
)
DOUBLED = time_map((1000, 1000), (1100, 1200)) + f"<marker start='{s(1055)}' value='hit'/>"
FCPXML = project(
    asset_clip("a", HOUR, 1024, 48, CONNECTED)
    + f"<transition offset='{s(HOUR + 44)}' duration='{s(8)}'/>"
    + asset_clip("b", HOUR + 48, 1050, 24, DOUBLED)
    + asset_clip("c", HOUR + 72, 1100, 24, time_map((1000, 1200), (1200, 1000))),
    compound("nest", asset_clip("d", 0, 1003, 50)),
)


def frames(first, length=0):
    return otio.opentime.TimeRange(otio.opentime.RationalTime(first, FPS), otio.opentime.RationalTime(length, FPS))


def clip(name, first, length, speed=1, marker=None, enabled=True):
    made = otio.schema.Clip(name, otio.schema.ExternalReference(f"file:///m/{name}%201.mov"), frames(first, length))
    made.effects.append(otio.schema.LinearTimeWarp(time_scalar=speed))
    made.markers.extend([otio.schema.Marker(marker[0], frames(marker[1]))] if marker else [])
    made.enabled = enabled
    return made


def otio_text(*tracks, start=None):
    tracks = [otio.schema.Track(children=track) for track in tracks]
    return otio.core.serialize_json_to_string(otio.schema.Timeline("s", tracks, start or frames(HOUR).start_time))


OTIO = otio_text(
    [
        clip("a", 1024, 48, marker=("trimmed", 1003)),
        otio.schema.Transition(in_offset=frames(4).start_time, out_offset=frames(4).start_time),
        clip("b", 1100, 24, 2, ("hit", 1110)),
        clip("c", 1099, 24, -1),
    ],
    [
        otio.schema.Gap(source_range=frames(0, 10)),
        otio.schema.Stack(children=[clip("d", 1003, 50)], source_range=frames(2, 10)),
        clip("e", 0, 10, enabled=False),
    ],
)


@pytest.fixture
def read(tmp_path):
    def read(text, name="cut.xml", encoding="utf-8", rate=None):
        (tmp_path / name).write_text(text, encoding)
        return read_cut(tmp_path / name, RATES.get(rate))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", [FCP7, FCPXML, OTIO, OTIO.replace("Marker.2", "Marker.3")], ids=["fcp7", "fcpxml", "otio", "marker.3"]
)
def test_one_edit_in_every_format(read, text, encoding):
    cut = read(text, encoding=encoding, rate="25")
    assert (cut.name, cut.rate.name, cut.start, cut.stop) == ("s", "23.976", HOUR, HOUR + 96)
    assert [(x.name, x.start - HOUR, x.stop - HOUR, x.source_in, x.speed, x.tail) for x in cut.shots] == SHOTS
    assert [(x.file, x.start - HOUR, x.stop - HOUR, x.source_in) for x in cut.covered] == [("a 1.mov", 10, 20, 1034)]
    assert [(marker.frame - HOUR, marker.name) for marker in cut.markers] == [(53, "hit")]
    assert cut.notes == ["Markers on parts of clips that are trimmed away are left out: 'trimmed'."]


def test_an_aaf_keeps_drop_frame_and_its_markers(tmp_path):
    with aaf2.open(str(tmp_path / "cut.aaf"), "w") as file:
        tape, master, edit = file.create.SourceMob(), file.create.MasterMob("a"), file.create.CompositionMob("s")
        tape.descriptor, edit.usage = file.create.TapeDescriptor(), "Usage_TopLevel"
        for mob in (tape, master, edit):
            file.content.mobs.append(mob)
        source = tape.create_empty_slot("30000/1001", "picture", 1)
        source.segment.length = 500
        master.create_timeline_slot("30000/1001", 1).segment = tape.create_source_clip(1, 0, 500)
        edit.create_picture_slot("30000/1001").segment.components.append(master.create_source_clip(1, 40, 60))
        clock = edit.create_timeline_slot("30000/1001")
        clock.segment, clock["PhysicalTrackNumber"].value = file.create.Timecode(30, True, 60), 1
        clock.segment.start = 107892
        marker, events = file.create.DescriptiveMarker(), file.create.EventMobSlot(slot_id=99)
        marker["Position"].value, marker["Comment"].value, marker["DescribedSlots"].value = 7, "hit", {1}
        events.edit_rate, events.segment = "30000/1001", file.create.Sequence("DescriptiveMetadata")
        events.segment.components.append(marker)
        events["PhysicalTrackNumber"].value = 1
        edit.slots.append(events)
    cut = read_cut(tmp_path / "cut.aaf", None)
    assert (cut.rate.name, [(m.frame, m.name) for m in cut.markers]) == ("29.97df", [(107899, "hit")])
    assert [(shot.name, shot.start, shot.stop, shot.source_in) for shot in cut.shots] == [("a", 107892, 107952, 40)]


def test_a_ramp_is_not_exact(read):
    cut = read(project(asset_clip("a", HOUR, 0, 20, time_map((0, 0), (10, 10), (20, 50)))))
    assert (cut.shots[0].speed, cut.shots[0].exact) == (Fraction(5, 2), False)
    assert "speed varies" in cut.notes[0]


def test_a_nest_that_runs_backwards_or_is_frozen(read):
    def nest(first, speed):
        warp = otio.schema.LinearTimeWarp(time_scalar=speed)
        inside = [clip("a", 100, 10), clip("b", 200, 10)]
        made = otio.schema.Track(children=inside, source_range=frames(first, 12))
        made.effects.append(warp)
        return made

    cut = read(otio_text([nest(14, -1), nest(12, 0)]))
    shots = [(x.name, x.start - HOUR, x.stop - HOUR, x.source_in, x.speed) for x in cut.shots]
    assert shots == [("b", 0, 5, 204, -1), ("a", 5, 12, 109, -1), ("b", 12, 24, 202, 0)]


@pytest.mark.parametrize(
    ("start", "given", "rate"), [(107892, None, "29.97df"), (108000, None, "29.97"), (0, "29.97df", "29.97df")]
)
def test_otio_cannot_say_drop_frame(read, start, given, rate):
    cut = read(otio_text([clip("a", 0, 9)], start=otio.opentime.RationalTime(start, 29.97)), rate=given)
    assert (cut.rate.name, cut.start, len(cut.notes)) == (rate, start, 0 if given else 1)


def test_of_several_sequences_the_fullest_is_read(read):
    short, full = sequence(item("a", 0, 5, 0), name="x"), sequence(item("a", 0, 5, 0) + item("b", 5, 9, 0), name="y")
    cut = read(f"<xmeml><bin>{short}{full}</bin></xmeml>")
    assert (cut.name, cut.stop) == ("y", 9)
    assert "2 sequences" in cut.notes[0]


def test_a_bundle_is_a_cut_and_other_files_are_not(tmp_path):
    (tmp_path / "a.fcpxmld").mkdir()
    files = {"a.fcpxmld/Info.fcpxml": FCPXML, "b.xml": FCP7, "c.xml": "<html/>", "d.txt": "1\t01:00:00:00\thit"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert sorted(path.name for path in tmp_path.iterdir() if is_cut(path)) == ["a.fcpxmld", "b.xml"]
    assert len(read_cut(tmp_path / "a.fcpxmld", None).shots) == 5


def uses(name, times=1):
    return f"<ref-clip ref='{name}' duration='1s'/>" * times


REFUSED = {
    "entities": ("<!DOCTYPE xmeml [<!ENTITY a 'b'>]><xmeml>&a;</xmeml>", "entities"),
    "cut-short.xml": (FCP7[:-20], "Line 3: .* not well-formed"),
    "itself.xml": ("<xmeml>" + sequence(item("a", 0, 5, 0, "<sequence id='s'/>")) + "</xmeml>", "contains itself"),
    "itself.fcpxml": (project(uses("m"), compound("m", uses("m"))), "contains itself"),
    "unfolds.fcpxml": (project(uses(0), "".join(compound(n, uses(n + 1, 9)) for n in range(12))), "unfolds"),
    "number.xml": (FCP7.replace("<in>24", "<in>1e999999999"), "where a number belongs"),
    "ntsc.xml": (FCP7.replace("<ntsc>TRUE", "<ntsc>yes"), "TRUE or FALSE"),
    "rate.xml": (FCP7.replace(">24</timebase", ">15</timebase"), "14.985 fps"),
    "deep.otio": ("[" * 500 + "]" * 500, "too deeply"),
    "deeper.otio": ("[" * 100_000, "too deeply"),
    "clip.otio": (otio.core.serialize_json_to_string(clip("a", 0, 1)), "no sequence"),
    "damaged.otio": (json.dumps({"OTIO_SCHEMA": "Timeline.1", "tracks": 3}), "damaged"),
    "text.aaf": ("hello", "not an AAF"),
    "notes.txt": ("hello", "not a cut"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_file_and_the_cause(read, tmp_path, monkeypatch, name):
    monkeypatch.setattr(build, "MOST_ITEMS", 500)
    with pytest.raises(HitpointError, match=f"invalid_request: {name}: .*{REFUSED[name][1]}") as caught:
        read(REFUSED[name][0], name)
    assert caught.value.hint and tmp_path.name not in caught.value.message


def test_a_missing_file_and_a_huge_one(tmp_path):
    with pytest.raises(HitpointError, match=r"not_found: cut\.edl: "):
        read_cut(tmp_path / "cut.edl", None)
    with (tmp_path / "cut.edl").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(HitpointError, match="larger than 100 MB"):
        read_cut(tmp_path / "cut.edl", RATES["24"])


def test_a_track_added_to_an_imported_edl_starts_with_the_others(read):
    edit = otio.schema.Track(children=[clip("a", 0, 48)], source_range=frames(-HOUR, 48))
    timeline = otio.schema.Timeline("s", [edit, otio.schema.Track(children=[clip("matte", 0, 48)])])
    cut = read(otio.core.serialize_json_to_string(timeline))
    assert [(each.name, each.start, each.track) for each in cut.clips] == [("a", HOUR, 1), ("matte", HOUR, 2)]
