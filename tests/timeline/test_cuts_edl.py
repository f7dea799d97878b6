"""CMX3600 lists, with every expected frame worked out by hand."""

import cProfile
import random
from fractions import Fraction

import pytest

from hitpoint.schema.errors import HitpointError
from hitpoint.timeline.cut import Marker, Shot
from hitpoint.timeline.cuts import is_cut, read_cut
from hitpoint.timeline.timecode import RATES

HOUR = 86400
LIST = """TITLE: heist
FCM: NON-DROP FRAME
001  a001 V C     10:00:00:00 10:00:02:00 01:00:00:00 01:00:02:00
* FROM CLIP NAME: vault
* FROM FILE: d:\\media\\vault.mov
* LOC: 01:00:01:14 RED door slam
002  a001 V C     10:00:02:00 10:00:02:00 01:00:02:00 01:00:02:00
002  b002 V D 012 00:00:10:00 00:00:10:01 01:00:02:00 01:00:03:00
M2   b002 -048.0 00:00:10:00
* FROM CLIP NAME: vault
* TO CLIP NAME: alley
003  BL   V C     00:00:00:00 00:00:01:00 01:00:03:00 01:00:04:00
004  c003 AA/V C  00:00:01:00 00:00:01:01 01:00:04:00 01:00:05:00
M2   c003 000.0 00:00:01:00
005  song A2 C    00:00:00:00 00:00:06:47 01:00:00:00 01:00:06:00
*LOC: 01:00:05:00 BLUE downbeat
"""


@pytest.fixture
def read(tmp_path):
    def read(text, rate="24", name="cut.edl"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_cut(tmp_path / name, RATES.get(rate))

    return read


def event(number, reel, source, start, length, kind="C"):
    times = " ".join(map(RATES["24"].label, (source, source + length, start, start + length)))
    return f"{number:03} {reel} V {kind} {times}\n"


def spans(shots):
    return [(shot.reel, shot.start, shot.stop, shot.source_in) for shot in shots]


def test_dissolve_reverse_black_freeze_and_sound(read):
    cut = read(LIST)
    assert cut.shots == [
        Shot(HOUR, HOUR + 48, 10 * HOUR, 1, "vault", "a001", "vault.mov", tail=12),
        Shot(HOUR + 48, HOUR + 72, 240, -2, "alley", "b002"),
        Shot(HOUR + 96, HOUR + 120, 24, 0, "", "c003"),
    ]
    assert cut.markers == [Marker(HOUR + 38, "door slam"), Marker(HOUR + 120, "downbeat")]
    assert (cut.name, cut.start, cut.stop, cut.notes) == ("heist", HOUR, HOUR + 144, [])


@pytest.mark.parametrize(
    "saved",
    [
        LIST.encode("utf-8-sig"),
        LIST.encode("utf-16"),
        LIST.replace("\n", "\r"),
        LIST.replace("\n", " \t\r\n\r\n"),
        LIST.lower(),
        LIST.replace(" 01:00:", " 1:00:"),
        LIST.replace("048.0", "048,0"),
    ],
    ids=["bom", "utf-16", "cr", "blanks", "lower", "short-hours", "comma"],
)
def test_as_people_save_it(read, saved, tmp_path):
    assert read(saved, name="cut.txt") == read(LIST)
    assert is_cut(tmp_path / "cut.txt")


@pytest.mark.parametrize(
    ("mode", "mark", "given", "rate", "frame"),
    [
        ("FCM: DROP FRAME", ":", "29.97", "29.97df", 108_226),
        ("", ";", "29.97", "29.97df", 108_226),
        ("", ":", "29.97df", "29.97df", 108_226),
        ("FCM: NON-DROP FRAME\nFCM: DROP FRAME", ":", "29.97df", "29.97", 108_334),
    ],
)
def test_the_list_decides_drop_frame(read, mode, mark, given, rate, frame):
    cut = read(f"{mode}\n1 A V C " + "00:01:00:00 00:01:01:00 01:00:11:04 01:00:12:04".replace(":", mark), given)
    assert (cut.rate.name, cut.start, cut.shots[0].source_in) == (rate, frame, 1800)


def test_a_long_reel_stays_whole_and_a_locator_is_on_the_record_clock(read):
    reel = "C_0022C003_241016_092821_h1F4X"
    cut = read(event(1, reel, 500, HOUR - 48, 100) + "* LOC: 01:00:01:14 RED hit")
    assert (cut.shots[0].reel, cut.markers[0].frame - cut.shots[0].start) == (reel, 86)


def test_a_later_event_or_a_key_lies_over_an_earlier_one(read):
    cut = read(event(1, "A", 100, 0, 50, "K B") + event(1, "B", 0, 10, 10, "K 000") + event(2, "BL", 0, 40, 5))
    assert spans(cut.shots) == [("A", 0, 10, 100), ("B", 10, 20, 0), ("A", 20, 40, 120), ("A", 45, 50, 145)]
    assert spans(cut.covered) == [("A", 10, 20, 110), ("A", 40, 45, 140)]


def test_the_source_file_of_a_dissolve_is_the_outgoing_one(read):
    cut = read(event(1, "A", 0, 0, 9) + event(1, "B", 0, 9, 9, "W001 005") + "* TO CLIP NAME: b\n* SOURCE FILE: a.mxf")
    assert [(shot.name, shot.file, shot.tail) for shot in cut.shots] == [("", "a.mxf", 5), ("b", "", 0)]


def test_record_time_runs_on_past_midnight(read):
    assert spans(read(event(1, "A", 0, 24 * HOUR - 5, 10)).shots) == [("A", 24 * HOUR - 5, 24 * HOUR + 5, 0)]


def test_a_speed_that_is_only_implied_is_said_to_be_assumed(read):
    cut = read("7 A V C 00:00:00:00 00:00:02:00 01:00:00:00 01:00:01:00")
    assert (cut.shots[0].speed, cut.shots[0].exact) == (2, False)
    assert "assumed, in event 7" in cut.notes[0]


def test_a_marker_list_of_resolve_has_no_shots(read):
    cut = read(event(1, "001", 30, 30, 1) + "big one |C:ResolveColorRed |M:Boom: 2 |D:1")
    assert (cut.shots, cut.markers) == ([], [Marker(Fraction(30), "Boom: 2", "big one")])


def test_unreadable_lines_are_reported_and_name_no_other_shot(read):
    cut = read(event(1, "A", 0, 0, 9) + "002 B V C 00:00:00:00 oops\n* FROM CLIP NAME: b\nM2 A x\n* LOC: soon\nhello")
    assert [note.split()[1] for note in cut.notes] == ["2", "4", "5", "6"]
    assert "is an event that cannot be read" in cut.notes[0]
    assert cut.shots[0].name == ""


@pytest.mark.parametrize(
    ("text", "rate", "cause", "field"),
    [
        (LIST, None, "does not name its frame rate", "/fps"),
        (LIST.replace("01:00:01:14", "01:00:01:24"), "24", "Line 6: 01:00:01:24 does not exist at 24", "/fps"),
        (LIST.replace("NON-", ""), "25", "Line 2: The list is in drop-frame", "/fps"),
        ("TITLE: x\n001 A V C 1 2 3", "24", "no event or marker that can be read. Line 2", None),
    ],
    ids=["no rate", "frame", "drop", "empty"],
)
def test_refusals(read, tmp_path, text, rate, cause, field):
    with pytest.raises(HitpointError, match=f"cut.edl: .*{cause}") as caught:
        read(text, rate)
    assert (caught.value.code, caught.value.field) == ("invalid_request", field)
    assert caught.value.hint and tmp_path.name not in caught.value.message


@pytest.mark.slow
def test_long_lists_are_read_to_the_end_with_work_in_proportion(read):
    """`benchmarks/conform.py` has the times."""

    def calls(count):
        text = "".join(event(n, f"R{n}", 7 * n, 10 * n, 15) for n in range(count))
        with cProfile.Profile() as profile:
            cut = read(text)
        assert (len(cut.shots), cut.shots[-1].reel) == (count, f"R{count - 1}")
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(16000) < 5 * calls(4000)


def test_a_damaged_list_gives_a_sound_cut_or_a_refusal_with_its_cause(read):
    rng, outcomes = random.Random(0), set()
    for _ in range(600):
        text = list(LIST)
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(text))
            text[at : at + rng.choice((0, 1, 1, 9))] = rng.choice([*"0129:;- \n*VDK|\0²٣", ""])
        try:
            cut = read("".join(text), rng.choice(("24", "29.97df")))
        except HitpointError as error:
            assert "Line " in error.message
            outcomes.add("refused")
            continue
        edges = [cut.start, *(edge for shot in cut.shots for edge in (shot.start, shot.stop)), cut.stop]
        assert edges == sorted(edges)
        outcomes.add("noted" if cut.notes else "read")
    assert outcomes == {"refused", "noted", "read"}
