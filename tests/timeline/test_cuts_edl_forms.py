from fractions import Fraction

import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.timeline.cuts import read_cut
from hitpoint.timeline.timecode import RATES

HOUR = 86400


@pytest.fixture
def read(tmp_path):
    def read(text, rate="24"):
        (tmp_path / "cut.txt").write_text(text, "utf-8")
        return read_cut(tmp_path / "cut.txt", RATES[rate])

    return read


def spans(cut):
    return [(shot.start, shot.stop, shot.source_in, shot.speed, shot.tail) for shot in cut.shots]


def marks(cut):
    return [(marker.frame - HOUR, marker.name, marker.note) for marker in cut.markers]


def test_a_list_that_adds_up_only_at_25_is_refused_at_24(read):
    text = "001 A V C 01:00:00:00 01:00:01:24 00:00:17:22 00:00:19:21"
    with pytest.raises(HitpointError, match="add up at 25"):
        read(text)
    assert read(text, "25").shots[0].length == 49


@pytest.mark.parametrize("rate", ["24", "29.97df"])
def test_frame_numbers(read, rate):
    text = (
        "1 A V C 7 1807 0 1800\n2 A V C 1807 1807 1800 1800\n2 B V D 12 10 106 1800 1848\nM2 B 0 10\n* LOC: 1810 RED x"
    )
    cut = read(text, rate)
    assert spans(cut) == [(0, 1800, 7, 1, 12), (1800, 1848, 10, 0, 0)]
    assert ([marker.frame for marker in cut.markers], cut.notes) == ([1810], [])


def test_eight_digits_are_a_timecode(read):
    assert spans(read("001 A V C 00000100 00000300 01000000 01000200")) == [(HOUR, HOUR + 48, 24, 1, 0)]


def test_a_source_at_twice_the_rate_counts_at_the_lists(read):
    cut = read(
        "001 A V C 00:00:01:40 00:00:02:10 00:00:00:00 00:00:00:10\nM2 A 050.0 00:00:01:40\n"
        "002 B V C 00:00:00:10 00:00:01:10 00:00:00:10 00:00:01:10\n"
        "003 A V C 00:00:05:11 00:00:06:11 00:00:01:10 00:00:02:10\n",
        "25",
    )
    assert [(shot.source_in, shot.speed, shot.exact) for shot in cut.shots] == [
        (45, 1, False),
        (10, 1, True),
        (Fraction(261, 2), 1, False),
    ]
    assert cut.notes == ["The source timecode has a higher rate, which is assumed, in event 001, 003."]


def test_a_dissolve_written_as_three_events_is_one_edit(read):
    cut = read(
        "=== track ===\n"
        "001 A AA/V C 00:00:00:00 00:00:02:00 00:00:00:00 00:00:02:00\n* FROM CLIP NAME: a\n"
        "002 A AA/V C 00:00:02:00 00:00:02:01 00:00:02:00 00:00:02:01\n* FROM CLIP NAME: a\n"
        "002 B AA/V D 012 00:00:00:00 00:00:00:12 00:00:02:01 00:00:02:13\n* FROM CLIP NAME: b\n"
        "003 B AA/V C 00:00:00:12 00:00:02:00 00:00:02:13 00:00:04:01\n* FROM CLIP NAME: b\n"
        "004 B AA/V C 00:00:02:00 00:00:03:00 00:00:04:01 00:00:05:01\n* FROM CLIP NAME: b\n"
    )
    # The last cut runs on in the same source too, as all do in a list of the cuts found in a finished film.
    assert spans(cut) == [(0, 49, 0, 1, 12), (49, 97, 0, 1, 0), (97, 121, 48, 1, 0)]
    assert ([shot.name for shot in cut.shots], cut.notes) == (["a", "b", "b"], [])


def test_a_resolve_note_may_have_any_lines(read):
    cut = read(
        "001 001 V C 01:00:00:03 01:00:00:04 01:00:00:03 01:00:00:04\n"
        "2 doors\nTITLE: late\n\n* oak | iron |C:ResolveColorRed |M:Slam |D:1\n\n"
        "002 001 C V 01:00:01:00 01:00:01:00 01:00:01:00 01:00:01:00\n"
        "@Kim, May 2\nglass |C:ResolveColorPurple |M:Kim |D:0\n"
    )
    assert marks(cut) == [(3, "Slam", "2 doors TITLE: late * oak | iron"), (24, "", "glass")]
    assert (cut.shots, cut.notes) == ([], [])


def test_avids_marker_table_adds_what_no_locator_says(read):
    cut = read(
        "001 A V C 00:00:00:00 00:00:09:00 01:00:00:00 01:00:09:00\n* LOC: 01:00:01:00 RED     DOOR\n"
        "* Marker Metadata\n"
        "* Number  Color   Marker\u00a0Name  Start TC    End TC      Duration    Track  Part  Comment\n"
        "*      1  Red     kim          01:00:01:00                         V1           Door\n"
        "*      2  Green   kim lee      01:00:02:00 01:00:03:00 1:00        TC1          Red car V2\n"
        "*      3  Blue    boom         01:00:04:00                         A6\n"
        "*      4  Blue    kim          12+03                               V1           Lost\n"
        "* SOURCE FILE: other\n"
    )
    assert marks(cut) == [(24, "DOOR", ""), (48, "Red car V2", ""), (96, "boom", "")]
    assert [note[:19] for note in cut.notes] == ["Line 8 is a locator"]
    assert cut.shots[0].file == ""
