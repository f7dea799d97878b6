"""Lists that could be read in more than one way, and the hints of those that are refused."""

import io
import re

import openpyxl
import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.schema.importing import Import
from hitpoint.sheets.importing import import_sheet
from support import SHARED


@pytest.fixture
def load(tmp_path):
    def load(content, **request):
        (tmp_path / "list.txt").write_bytes(content.encode() if isinstance(content, str) else content)
        return import_sheet(tmp_path / "list.txt", Import(**request))

    return load


def times(imported):
    return [value for cue in imported.sheet["cues"] for key, value in cue.items() if key.startswith("at_")]


def names(imported):
    return [cue.get("name") for cue in imported.sheet["cues"]]


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("Seconds\n00:00:02.5\n00:00:04.20", [2.5, 4.2], ""),
        ("Time\n00:00:02.5\n00:00:04.20", [2.5, 4.2], "as seconds"),
        ("Timecode\n00:00:04.20\n00.00.05.02", ["00:00:04:20", "00:00:05:02"], ""),
        ('Seconds\n"1,234"\n2.5', [1234, 2.5], "'1,234' was read as 1234"),
        ('Seconds\n"1,234"\n"2,5"', [1.234, 2.5], "'1,234' was read as 1.234"),
        ("Seconds;Name\n1,234;a", [1.234], "'1,234' was read as 1.234"),
        ('Seconds\n"1,234.5"\n"1,300"\n1.250', [1234.5, 1300, 1.25], "as 1300"),
        ("Seconds;Name\n1.234,5;a\n1 300;b\n1.500;c", [1234.5, 1300, 1500], "as 1500"),
        ('Seconds\n"0,234"', [0.234], ""),
        ('Frames\n"1,234"', [1234], "as 1234"),
        ('Samples\n"1,440,000"', [1_440_000], ""),
    ],
)
def test_points_and_commas(load, text, expected, note):
    imported = load(text, fps=24)
    assert times(imported) == expected
    assert note in " ".join(imported.notes)


@pytest.mark.parametrize(
    "text", ['Seconds\n"1,234"', 'Seconds,offset_ms\n1,"1,234"', "Seconds;Name\n1.234;a\n2,5;b", "Time\n0:00:04.20"]
)
def test_a_number_that_nothing_explains_is_refused(load, text):
    with pytest.raises(HitpointError, match=r"Row 2: .* may "):
        load(text, fps=24)


@pytest.mark.parametrize(
    "text",
    [
        "Seconds,Name,Gain\n1,Total,-1\n2,Total eclipse,-2\nTotal,,-3",
        "Name,Seconds\nTotal,1\nSubtotal,1\nTotal eclipse,2\nTOTAL:,3\n,,\nprinted on Monday",
        "Seconds,Name,Length\n1,Total,4\n2,Total eclipse,4\nTotal running time,,8",
        "Seconds;Name\n1;Total\n2;Total eclipse\nSumme;2",
        "1.0\t1.0\tTotal\n2.0\t2.0\tTotal eclipse\nTotal\t3.0\t",
    ],
)
def test_a_total_is_no_cue(load, text):
    imported = load(text)
    assert (times(imported), names(imported)) == ([1, 2], ["Total", "Total eclipse"])
    assert any("is a total and was left out" in note for note in imported.notes)


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig"])
def test_a_stray_byte_leaves_the_rest_of_a_utf_8_list_alone(load, encoding):
    imported = load("Seconds,Name\n1,Tür größe\n".encode(encoding) + b"2,caf\xc3\n3,caf\xc4\n")
    assert names(imported) == ["Tür größe", r"caf\xc3", r"caf\xc4"]
    assert "not UTF-8" in " ".join(imported.notes)


def test_a_row_with_a_time_and_a_sound_is_a_cue_whatever_its_name(load):
    imported = load("Seconds,Name,Sound\n1,Subtotal,cash ding\n2,Total,big boom\n3,Sum 41,metal hit")
    assert names(imported) == ["Subtotal", "Total", "Sum 41"]


def test_a_formatted_cell_far_down_a_workbook_is_no_row(load):
    book = openpyxl.Workbook()
    book.active.append(["Seconds", "Name"])
    book.active.append([1.234, "door"])
    book.active["A30000"] = 5
    book.active["B1048576"].number_format = "0.00"
    book.save(file := io.BytesIO())
    assert times(load(file.getvalue())) == [1.234, 5]


@pytest.mark.parametrize(
    "text",
    [
        "0:00 Intro\n0:53 Door, slam\n1:02:03 3 knocks",
        "Chapters:\n\n00:00 - Intro\n00:53 – Door, slam\n01:02:03 - 3 knocks",
        "1. [0:00] Intro\n2. (0:53-1:10) Door, slam\n3. 62:03: 3 knocks",
        "Intro 0:00\nDoor, slam - 0:53\n3 knocks (1:02:03)",
        "00:00:00.000\tIntro\n00:00:53.000\tDoor, slam\n01:02:03.000\t3 knocks",
        "My film\nFollow us\nfor more\nof this\n0:00 Intro\n0:53 Door, slam\n1:02:03 3 knocks",
    ],
)
def test_a_chapter_list(load, text):
    imported = load(text)
    assert (times(imported), names(imported)) == ([0, 53, 3723], ["Intro", "Door, slam", "3 knocks"])


@pytest.mark.parametrize(
    "text", ["1\n00:00:01,000 --> 00:00:02,000\nHello", "Dear Kim,\nsee you\nat 10:30", "0:53 a\n0:75 b"]
)
def test_other_text_with_times_is_no_chapter_list(load, text):
    with pytest.raises(HitpointError):
        load(text)


def test_a_clips_marker_in_resolves_edit_index_is_one_cue(load):
    imported = load(
        "V,Source In,Record In,Name,Notes\n"
        "A1,00:00:04:00,01:00:02:00,take3.mov,Marker 1\n"
        "V1,00:00:04:00,01:00:02:00,take3.mov,oak door\n"
        "V2,00:00:01:00,01:00:02:00,take4.mov,glass\n"
        "V1,00:00:09:00,01:00:07:00,take3.mov,oak door\n",
        fps=24,
    )
    assert [cue["direction"] for cue in imported.sheet["cues"]] == ["oak door", "glass", "oak door"]


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("File,Comment,Seconds\nreel1.mov,oak door,1", {"direction": "oak door"}),
        ("File,Commenter,Comment,Seconds\nmix.wav,Kim,oak door,1", {"direction": "oak door"}),
        ("Name,Note,Reply,Resolved,Seconds\nKim,oak door,,No,1", {"direction": "oak door"}),
        ("Audio,Name,Seconds\ndoor.mp2,oak door,1", {"audio_path": "door.mp2"}),
        ("File,Name,Seconds\ndoor.snd,oak door,1", {"audio_path": "door.snd"}),
        ("Audio,Seconds\noak door,1", {"direction": "oak door"}),
        ("File,Comment,Seconds\ndoor.WAV,oak door,1", {"audio_path": "door.WAV"}),
    ],
)
def test_only_a_column_of_sounds_is_played(load, text, cue):
    assert load(text).sheet["cues"] == [{"id": "oak-door", "name": "oak door", "at_seconds": 1, **cue}]


EVENT = "001 A V C 00:00:00:00 00:00:02:00 01:00:00:00 01:00:02:00\n"
REFUSED = {
    "non-drop": ("FCM: NON-DROP FRAME\n" + EVENT, {"fps": "29.97df", "points": "cuts"}),
    "drop": ("FCM: DROP FRAME\n" + EVENT, {"fps": "25"}),
    "drop at 29.97": ("FCM: DROP FRAME\n" + EVENT, {"fps": "29.97"}),
    "no rate, no markers": (EVENT, {}),
    "markers alone": (EVENT + "|C:ResolveColorRed |M:a |D:1", {"fps": "24", "points": "cuts"}),
    "a list has no cuts": ("TC\n01:00:02:00", {"points": "cuts"}),
    "its own rate": ("FPS: 25\nTC\n01:00:02:00", {"fps": "24"}),
    "drop-frame cells": ("TC\n01:00:02;00", {"fps": "29.97"}),
    "its own start": ("Start: 01:00:00:00\nSeconds\n2", {"fps": "24", "start_timecode": "00:00:00:00"}),
    "a start that is none": ("TC\n00:00:02:00", {"fps": "24", "start_timecode": "soon"}),
    "thousands": ('Seconds\n"1,234"', {}),
    "thousands among commas": ("Seconds;Name\n1.234;a\n2,5;b", {}),
    "hundredths": ("Time\n00:00:04.20", {}),
    "whole numbers": ("Time\n48", {}),
    "a clock under timecode": ("TC\n00:00:04.5", {"fps": "24"}),
}


def followed(error, text, request):
    """The file and the request after doing the first thing that the hint says."""
    hint, field = error.hint, error.field.lstrip("/")
    if found := re.match(r"Leave `(\w+)` out", hint):
        return text, request | {found[1]: None}
    if found := re.search(
        r"(?:Set `\w+` to (?:the picture's rate: )?|sequence, like |Write it like )([\w.:]*\w)", hint
    ):
        return text, request | {"fps" if "`fps`" in hint else field: found[1]}
    if found := re.search(r"[Hh]ead the column (\w+)", hint):
        return re.sub(r"^\w+", found[1], text), request
    found = re.fullmatch(r"Write \S+ or (\S+)\.", hint)
    assert found, hint
    return text.replace(error.message.split("'")[1], found[1]), request


@pytest.mark.parametrize("case", REFUSED)
def test_hints_lead_to_a_sheet(load, case):
    text, request = REFUSED[case]
    hints = []
    while True:
        try:
            imported = load(text, **{key: value for key, value in request.items() if value})
            break
        except HitpointError as error:
            assert error.hint not in hints
            hints.append(error.hint)
            text, request = followed(error, text, request)
    assert 1 <= len(hints) <= 2
    assert imported.sheet["cues"]


@pytest.mark.parametrize("points", ["markers", "cuts"])
def test_a_cut_with_sound_alone_does_not_suggest_the_other_points(load, points):
    with pytest.raises(HitpointError, match="neither markers nor picture") as caught:
        load(EVENT.replace(" V ", " A "), fps=24, points=points)
    assert "points" not in caught.value.hint


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
def test_a_marker_on_a_real_retimed_clip_is_on_its_frame():
    cues = import_sheet(SHARED / "data" / "editorial" / "fcpxml" / "dawkit__23.98.fcpxml", Import()).sheet["cues"]
    assert {cue["name"]: cue["at_timecode"] for cue in cues}["Shot_06"] == "00:02:07:13"
    assert not [cue for cue in cues if "offset_ms" in cue]
