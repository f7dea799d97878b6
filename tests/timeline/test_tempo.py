"""The expected samples are worked out on paper, at 48 kHz."""

from copy import deepcopy

import pytest

from hitpoint import flows as api
from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.sheets.conform.sheet import conform
from hitpoint.sheets.conform.timed import time_sheet
from recut import HOUR, Use, cut_of
from support import sheet_of

# Bars 1 to 4 last 2 s each, bars 5 and 6 last 2 s, and bar 7 has three eighths of 1/3 s and four of 1/2 s.
MAP = [
    {"bar": 1, "bpm": 120},
    {"bar": 5, "bpm": 90, "meter": "3/4"},
    {"bar": 7, "meter": "7/8"},
    {"bar": 7, "beat": 4, "bpm": 60},
]
A, B, X = (Use(name, 1000 * n + 24_000, 48, reel=f"R{name}") for n, name in enumerate("ABX"))


def music(tempo, *cues, **timeline):
    cues = [cue if isinstance(cue, dict) else {"at_bar": cue} for cue in cues]
    timeline = {"tempo": tempo, "duration_seconds": 10_000} | timeline
    return sheet_of(*cues, timeline=timeline, defaults={"direction": "a thud"}, output={"format": "FLAC"})


def targets(sheet):
    return [cue.target for cue in check_sheet(sheet)[0].cues]


@pytest.mark.parametrize(
    ("tempo", "place", "sample"),
    [
        (120, 5, 384_000),
        ("120", "5|3", 432_000),
        (120, "5:3", 432_000),
        (120, "5|3|480", 444_000),
        (120, "5|3.5", 444_000),
        (120, "1|4.999", 95_976),
        ({"bpm": 120, "meter": "6/8"}, "2|4|240", 114_000),
        ({"bpm": 120, "at_timecode": "01:00:01:12"}, "2", 168_000),
        ({"bpm": 120, "at_timecode": "00:59:59:00"}, "2", 48_000),
        ({"bpm": 120, "at_seconds": -0.25}, "1|2", 12_000),
        (MAP, "6|3", 544_000),
        (MAP, "7|4", 624_000),
        (MAP, "7|3.5|360", 630_000),
        (MAP, "8|2", 744_000),
        (133, "5001", 433_082_707),  # 20,000 quarters of 60/133 s are 433,082,706.77 samples.
        (80, "1|1|1", 38),  # 37.5
        (80, {"at_bar": "1|1|1", "offset_ms": 0.0125}, 38),  # 37.5 + 0.6; rounding each would give 39.
    ],
)
def test_places(tempo, place, sample):
    assert targets(music(tempo, place)) == [sample]


@pytest.mark.parametrize(
    ("tempo", "place", "field", "said"),
    [
        (None, "5", "/cues/0/at_bar", "needs a tempo"),
        (MAP, "5|4", "/cues/0/at_bar", "Bar 5 is in 3/4, and has no beat 4"),
        (120, "1|0.5|480", "/cues/0/at_bar", "no beat 0.5"),
        (120, "0", "/cues/0/at_bar", "no bar 0"),
        (MAP, "7|3|480", "/cues/0/at_bar", "no tick 480"),
        (120, "5.3", "/cues/0/at_bar", "not a place"),
        (120, "9999", "/cues/0/at_bar", "outside the track"),
        (0, "1", "/timeline/tempo", "1 to 1000 bpm"),
        ([120, {"bpm": 0}], "1", "/timeline/tempo", "is a table"),
        ({"bpm": 0}, "1", "/timeline/tempo/bpm", "out of range"),
        ({"bmp": 90}, "1", "/timeline/tempo/bmp", "Unknown key"),
        ({"bpm": 90, "meter": "4/5"}, "1", "/timeline/tempo/meter", "not a meter"),
        ({"bpm": 90, "at_timecode": "x"}, "1", "/timeline/tempo/at_timecode", "timecode"),
        ([{"meter": "3/4"}], "1", "/timeline/tempo/0/bpm", "no tempo"),
        (MAP[1:], "1", "/timeline/tempo/0/bar", "start with bar 1"),
        ([*MAP, MAP[1]], "1", "/timeline/tempo/4/bar", "not after"),
        ([*MAP, {"bar": 9, "beat": 8, "bpm": 70}], "1", "/timeline/tempo/4/beat", "no beat 8"),
        ([*MAP, {"bar": 9, "beat": 2, "meter": "2/4"}], "1", "/timeline/tempo/4/meter", "inside a bar"),
    ],
)
def test_a_fault_is_reported_once_with_its_field_and_cause(tempo, place, field, said):
    with pytest.raises(HitpointError, match=said) as error:
        targets(music(tempo, place))
    assert [fault.field for fault in error.value.faults] == [field]


def test_ops_take_bars_and_a_new_tempo_moves_their_cues():
    reel = {"reel": "R"}
    api.create_reel(reel | {"sheet": music(120, {"id": "A", "at_seconds": 1}, {"id": "B", "at_bar": "3|1|1"})})
    ops = [{"type": "cue.move", "cue": "A", "at_bar": 2}, {"type": "timeline.set", "patch": {"tempo": 80}}]
    api.apply_ops(reel | {"ops": ops})
    assert targets(reel) == [144_000, 288_038]
    cues = api.apply_ops(reel | {"ops": [{"type": "time.insert", "at_bar": "2|2", "frames": 1}]}).sheet["cues"]
    assert (targets(reel), cues[0]["at_bar"], "at_bar" in cues[1]) == ([144_000, 290_038], "2", False)


def followed(sheet, old, new):
    before = deepcopy(sheet)
    plan = conform(time_sheet(sheet, 48000), old, new).plan
    assert sheet == before
    return plan


def test_in_a_conform_a_bar_stays_with_the_music_unless_it_has_an_anchor():
    cues = ["2|2", {"at_bar": "2|2|1", "anchor": "action"}, {"at_bar": "1|2", "anchor": "action"}]
    plan = followed(music(120, *cues, duration_seconds=4), cut_of([A, B]), cut_of([A, X, B]))
    assert [cue.status for cue in plan.cues] == ["unchanged", "moved", "unchanged"]
    assert [cue.get("at_bar") for cue in plan.sheet["cues"]] == ["2|2", None, "1|2"]
    assert targets(plan.sheet) == [120_000, 216_025, 24_000]


@pytest.mark.parametrize(
    "tempo", [120, {"bpm": 120, "at_seconds": 0}, [{"bpm": 120, "at_timecode": "01:00:00:00"}, {"bar": 9, "bpm": 1}]]
)
@pytest.mark.parametrize(("start", "sample"), [(HOUR - 48, 216_000), (2 * HOUR, 120_000), (2 * HOUR - 48, 216_000)])
def test_the_music_keeps_its_timecode_when_the_start_moves(tempo, start, sample):
    plan = followed(music(tempo, "2|2", duration_seconds=4), cut_of([A, B]), cut_of([X, A, B], start=start))
    assert (plan.sheet["cues"], targets(plan.sheet)) == ([{"at_bar": "2|2"}], [sample])
