import pytest

from hitpoint.schema.decoding import decoded
from hitpoint.sheets.conform.sheet import conform
from hitpoint.sheets.conform.timed import time_sheet
from hitpoint.timeline.cuts import read_cut
from hitpoint.timeline.cuts.common import file_name
from hitpoint.timeline.spotting.files import read_spotting
from hitpoint.timeline.timecode import RATES

EDL = """\
TITLE: t

001  AX V C 00:00:00:00 00:00:05:00 01:00:00:00 01:00:05:00
* FROM CLIP NAME: {}
002  AX V C 00:00:00:00 00:00:05:00 01:00:05:00 01:00:10:00
* FROM CLIP NAME: {}
"""
XML = """\
<?xml version="1.0" encoding="{}"?>
<xmeml><sequence><name>{}</name><rate><timebase>24</timebase></rate>
<marker><name>m</name><in>1</in></marker><media><video/></media></sequence></xmeml>
"""


def names(tmp_path, data):
    (tmp_path / "cut.edl").write_bytes(data)
    return [shot.name for shot in read_cut(tmp_path / "cut.edl", RATES["24"]).shots]


@pytest.mark.parametrize(
    ("encoding", "pair"),
    [
        ("cp1252", ["Tür – Café", "Fenêtre cassée"]),
        ("cp1251", ["Взрыв машины", "Стена падает"]),
        ("cp932", ["ドアが閉まる", "爆発のシーン"]),
        ("utf-8", ["Tür 💥", "§¶•" * 40]),
        ("utf-16", ["Дверь", "ドア"]),
    ],
)
def test_a_cut_in_a_code_page_has_its_names(tmp_path, encoding, pair):
    assert names(tmp_path, EDL.format(*pair).encode(encoding)) == pair


@pytest.mark.parametrize(
    ("encoding", "pair"),
    [("gbk", "炼钢 曲铁"), ("cp949", "문소리 벽소리"), ("cp1250", "Łódź Żółć"), ("mac_roman", "Tür Tör")],
)
def test_names_in_another_code_page_stay_apart(tmp_path, encoding, pair):
    assert len(set(names(tmp_path, EDL.format(*pair.split()).encode(encoding)))) == 2


@pytest.mark.parametrize(
    ("pair", "old_encoding", "new_encoding"),
    [
        ("Дверь Стена", "cp1251", "cp1251"),
        ("ДОМ СОН", "utf-8", "cp1251"),
        ("Łódź Żółć", "cp1250", "utf-8"),
        ("炼钢 曲铁", "gbk", "utf-16"),
    ],
)
def test_two_clips_swap_in_any_code_page(tmp_path, pair, old_encoding, new_encoding):
    (tmp_path / "old.edl").write_bytes(EDL.format(*pair.split()).encode(old_encoding))
    (tmp_path / "new.edl").write_bytes(EDL.format(*pair.split()[::-1]).encode(new_encoding))
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "duration_frames": 240}
    spots = time_sheet({"timeline": timeline, "cues": [{"at_frame": 24, "direction": "a thud"}]}, 48000)
    (cue,) = conform(spots, *(read_cut(tmp_path / name, RATES["24"]) for name in ("old.edl", "new.edl"))).plan.cues
    assert (cue.status, cue.new_timecode) == ("moved", "01:00:06:00")


def test_escapes_that_are_not_utf_8_stay_apart():
    urls = ["file:///m/T%FCr.mov", "file:///m/T%F6r.mov", "file:///m%5Cx/T%C3%BCr%20x.mov"]
    assert [*map(file_name, urls)] == ["T%fcr.mov", "T%f6r.mov", "Tür x.mov"]


@pytest.mark.parametrize(
    ("declared", "written", "name"),
    [
        ("Shift_JIS", "shift_jis", "ドア"),
        ("windows-1250", "cp1250", "Łódź"),
        ("ISO-8859-1", "latin-1", "Tür"),
        ("ISO-8859-1", "utf-8", "Tür"),
        ("UTF-8", "cp1252", "Tür im Café"),
    ],
)
def test_xml_is_read_in_the_code_page_that_it_declares_or_has(tmp_path, declared, written, name):
    (tmp_path / "cut.xml").write_bytes(XML.format(declared, name).encode(written))
    assert read_cut(tmp_path / "cut.xml", None).name == name


def test_a_list_from_excel_keeps_its_accents_and_says_how_it_was_read(tmp_path):
    (tmp_path / "list.csv").write_bytes("TC;Name;Notes\r\n01:00:02:00;Tür – Café;the door’s slam\r\n".encode("cp1252"))
    spotting = read_spotting(tmp_path / "list.csv", None, "markers")
    assert (spotting.spots[0].name, spotting.spots[0].note) == ("Tür – Café", "the door’s slam")
    assert "Windows-1252" in spotting.notes[0]


def test_utf_8_needs_no_note():
    assert decoded("\ufeffTür".encode()) == ("Tür", [])
    assert decoded(b"") == ("", [])
