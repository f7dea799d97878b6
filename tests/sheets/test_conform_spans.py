"""Cues with a start and an end, a pattern or a tail, through a picture change. Each shot has 48 frames."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from rebalances import entries, scene
from rebalances import sheet as reel_sheet

from cut_files import label
from hitpoint.clients.sheet_text import changed_text
from hitpoint.reels.rebalancing import plan_conform_show
from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.sheet_file import read_sheet
from hitpoint.sheets.conform.sheet import conform
from hitpoint.sheets.conform.timed import time_sheet
from hitpoint.timeline.shot import Shot
from hitpoint.timeline.timecode import RATES
from recut import HOUR, Use, cut_of, random_spans, random_uses, recut, right_ends, right_places
from support import read

A, B, C, D, E, X = map(scene, ("Arrival", "Bridge", "Chase", "Dawn", "Escape", "Extra"))
SHORT = scene("Insert", 12)
BLACK = Use(None, 0, 48)
OLD = [A, B, C, D]


def at(frame):
    return {"at_frame": frame}


def spanned(start, frame, end, **keys):
    edges = {key: at(edge) if isinstance(edge, int) else edge for key, edge in (("starts", start), ("ends", end))}
    return at(frame) | {key: edge for key, edge in edges.items() if edge is not None} | keys


def sheet_for(uses, *cues, **timeline):
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "duration_frames": cut_of(uses).stop - HOUR} | timeline
    return {"timeline": timeline, "defaults": {"direction": "a thud"}, "cues": list(cues)}


def follow(sheet, old, new):
    old, new = (cut_of(cut) if isinstance(cut, list) else cut for cut in (old, new))
    return conform(time_sheet(sheet, 48000), old, new).plan


def there_and_back(sheet, old, new):
    """The new sheet must be playable, and the earlier cut must restore the old one."""
    plan = follow(sheet, old, new)
    check_sheet(plan.sheet)
    back = follow(plan.sheet, new, old)
    assert back.sheet == sheet
    assert back.counts["review"] == 0
    return plan


def frames_of(cue):
    return tuple(place and place["at_frame"] for place in (cue.get("starts"), cue, cue.get("ends")))


def tail(use, frames):
    return replace(use, frames=use.frames + frames)


def head(use, frames):
    return replace(use, first=use.first - frames, frames=use.frames + frames)


@pytest.mark.parametrize(
    ("new", "span", "status", "expected", "said"),
    [
        ([*OLD, X], (48, 96, 144), "unchanged", (48, 96, 144), ""),
        ([X, *OLD], (48, 96, 144), "moved", (96, 144, 192), ""),
        ([A, SHORT, B, C, D], (10, 96, None), "moved", (10, 108, None), "12 frames longer"),
        ([A, SHORT, B, C, D], (48, 96, None), "moved", (60, 108, None), ""),
        ([A, B, SHORT, C, D], (None, 10, 96), "unchanged", (None, 10, 96), ""),
        ([A, B, SHORT, C, D], (10, 96, 96), "moved", (10, 108, 108), "12 frames longer"),
        ([A, tail(B, -10), C, D], (None, 10, 96), "moved", (None, 10, 86), "10 frames shorter"),
        ([A, tail(B, 10), C, D], (None, 10, 96), "moved", (None, 10, 106), ""),
        ([A, tail(B, -24), C, D], (None, 48, 96), "moved", (None, 48, 72), ""),
        ([A, B, head(C, 10), D], (None, 10, 96), "unchanged", (None, 10, 96), ""),
        ([A, head(B, -10), C, D], (48, 144, None), "moved", (48, 134, None), ""),
        ([A, head(B, 10), C, D], (50, 144, None), "moved", (60, 154, None), ""),
        ([A, B, D], (None, 10, 96), "unchanged", (None, 10, 96), ""),
        ([A, B, D, C], (None, 10, 96), "unchanged", (None, 10, 96), ""),
        ([A, replace(B, first=5000), C, D], (None, 10, 96), "unchanged", (None, 10, 96), ""),
        ([A, tail(B, -16), C, D], (None, 10, 80), "unchanged", (None, 10, 80), ""),
        ([A, B, D], (None, 10, 144), "review", (None, 10, 96), "Its end has lost its frame. Chase was cut."),
        ([A, tail(B, -20), C, D], (None, 10, 90), "review", (None, 10, 76), "Its end has lost its frame"),
        ([A, C, D], (60, 150, None), "review", (48, 102, None), "Its start has lost its frame"),
        ([A, X, B, C, D], (10, 96, None), "review", (10, 144, None), "over a half, from 3.583 s to 5.583 s"),
        ([A, tail(B, -25), C, D], (None, 48, 96), "review", (None, 48, 71), "over a half"),
        ([A, C, B, D], (None, 50, 130), "review", (None, 98, 178), "Its end would now come at or before the cue"),
        ([C, A, B, D], (50, 100, None), "review", (0, 4, None), "Its start would now come at or after the cue"),
        ([A, B, C, tail(D, 10)], (None, 10, 192), "moved", (None, 10, 202), ""),
        ([*OLD, SHORT], (None, 10, 192), "review", (None, 10, 192), "goes on for 12 frames"),
        ([A, B, C, C, D], (None, 10, 144), "review", (None, 10, 144), "Its end is in doubt"),
    ],
)
def test_each_edge_follows_by_itself(new, span, status, expected, said):
    plan = there_and_back(sheet_for(OLD, spanned(*span)), OLD, new)
    (cue,) = plan.cues
    assert (cue.status, frames_of(plan.sheet["cues"][0])) == (status, expected)
    assert said in cue.reason
    assert status != "moved" or not plan.warnings
    reported = (cue.old_starts, cue.old_ends, cue.new_starts, cue.new_ends)
    assert reported == tuple(None if n is None else label(HOUR + n) for n in (*span[::2], *expected[::2]))


def test_an_end_follows_the_cut_out_of_black_and_doubts_a_new_dissolve():
    old = [A, BLACK, C]
    plan = there_and_back(sheet_for(old, spanned(None, 10, 96)), old, [A, tail(BLACK, 9), C])
    assert (plan.cues[0].status, plan.sheet["cues"][0]["ends"]) == ("moved", at(105))
    plan = there_and_back(sheet_for(old, spanned(None, 0, 96)), old, [A, C])
    assert (plan.cues[0].status, plan.sheet["cues"][0]["ends"]) == ("review", at(48))
    new = cut_of(OLD)
    new = replace(new, clips=[new.shots[0], replace(new.shots[1], tail=8), *new.shots[2:]])
    assert "The transition out of Bridge" in follow(sheet_for(OLD, spanned(None, 10, 96)), OLD, new).cues[0].reason


def test_an_end_follows_its_cut_under_a_matte_and_doubts_a_cutaway_over_it():
    def under(cut, start, stop):
        return replace(cut, clips=[*cut.clips, Shot(HOUR + start, HOUR + stop, Fraction(0), name="Over", track=2)])

    sheet = sheet_for(OLD, spanned(None, 10, 96))
    plan = there_and_back(sheet, under(cut_of(OLD), 0, 192), under(cut_of([A, tail(B, -10), C, D]), 0, 182))
    assert (plan.cues[0].status, plan.sheet["cues"][0]["ends"]) == ("moved", at(86))
    plan = there_and_back(sheet, OLD, under(cut_of(OLD), 90, 100))
    assert (plan.cues[0].status, plan.sheet["cues"][0]["ends"]) == ("review", at(96))


def test_an_edge_keeps_its_unit_and_a_rounded_time_still_closes_its_shot():
    rate = RATES["23.976"]
    ends = [{"at_timecode": "01:00:04:00"}, {"at_seconds": 4.0045}, {"at_samples": 192_192}, {"at_seconds": 4.02}]
    sheet = sheet_for(OLD, *(spanned(None, 0, end) for end in ends), fps="23.976")
    old, new = cut_of(OLD, rate=rate), cut_of([A, tail(B, 6), SHORT, C, D], rate=rate)
    assert [cue["ends"] for cue in there_and_back(sheet, old, new).sheet["cues"]] == [
        {"at_timecode": "01:00:04:06"},
        {"at_seconds": 4.25475},
        {"at_samples": 204_204},
        {"at_seconds": 4.77075},
    ]


def test_an_edge_on_its_cue_keeps_a_unit_of_its_own():
    rate = RATES["29.97"]
    cue = {"at_samples": 83_283, "starts": {"at_timecode": "01:00:01:22"}}
    old, new = (cut_of(uses, 108_000, rate) for uses in (OLD, [tail(A, 10), B, C, D]))
    plan = there_and_back(sheet_for(OLD, cue, fps="29.97"), old, new)
    assert (plan.cues[0].status, plan.sheet["cues"][0]["starts"]) == ("moved", {"at_timecode": "01:00:02:02"})


def test_the_music_and_fixed_cues_keep_their_edges():
    cues = [
        spanned(None, 50, {"at_bar": "4"}),
        spanned(10, 50, 144, anchor="fixed"),
        {"at_bar": "1|2", "ends": at(144)},
    ]
    plan = there_and_back(sheet_for(OLD, *cues, tempo=120), OLD, [SHORT, *OLD])
    assert plan.sheet["cues"] == [spanned(None, 62, {"at_bar": "4"}), cues[1], cues[2] | {"ends": at(156)}]
    assert [cue.status for cue in plan.cues] == ["moved", "unchanged", "moved"]
    past = there_and_back(sheet_for(OLD, spanned(None, 10, 180, anchor="fixed")), OLD, [A, B, C])
    assert "after the end of the picture" in past.cues[0].reason


def test_an_edge_that_names_a_cue_goes_with_it():
    sheet = sheet_for(OLD, spanned(None, 50, {"cue": "H"}), at(130) | {"id": "H"}, at(0), at(170))
    moved = there_and_back(sheet, OLD, [A, B, SHORT, C, D])
    assert (moved.cues[0].status, moved.cues[0].new_ends) == ("moved", label(HOUR + 142))
    assert moved.sheet["cues"][0] == sheet["cues"][0]
    gone = there_and_back(sheet, OLD, [A, B, D]).cues[0]
    assert (gone.status, "cue H, whose picture was cut" in gone.reason) == ("review", True)
    crossed = there_and_back(sheet, OLD, [A, C, B, D])
    assert (crossed.cues[0].status, crossed.sheet["cues"][0]["ends"]) == ("review", {"at_timecode": label(HOUR + 178)})


@pytest.mark.parametrize(
    ("cue", "longer", "expected", "said"),
    [
        (spanned(0, 700, None, direction="a riser"), 100, (100, 800, None), "the longest is 30 s"),
        (spanned(0, 700, None, layers=[{"direction": "a riser"}]), 100, (100, 800, None), "the longest is 30 s"),
        (spanned(645, 660, None, direction="a riser"), -5, (645, 655, None), "A riser needs 0.5 s"),
    ],
)
def test_a_span_past_its_limit_is_in_doubt_and_can_be_rendered(cue, longer, expected, said):
    old = [scene("Long", 660), scene("Next", 660)]
    plan = there_and_back(sheet_for(old, cue, at(1000)), old, [tail(old[0], longer), old[1]])
    assert (plan.cues[0].status, frames_of(plan.sheet["cues"][0])) == ("review", expected)
    assert said in plan.cues[0].reason


def test_a_doubt_lasts_and_an_edge_finds_its_way_back_over_two_cuts():
    sheet = sheet_for(OLD, spanned(None, 10, 130), at(60), at(170))
    second, third = [A, B, D], [SHORT, A, B, D]
    later = follow(follow(sheet, OLD, second).sheet, second, third)
    assert later.cues[0].reason.startswith("Not settled since an earlier conform: Its end has lost its frame.")
    assert follow(later.sheet, third, OLD).sheet == sheet


def test_a_cue_that_comes_back_in_another_cut_has_its_edges_reviewed():
    sheet = sheet_for(OLD, spanned(10, 100, None), at(60), at(170))
    gone = there_and_back(sheet, OLD, [A, B, D])
    assert (gone.cues[0].status, gone.cues[0].new_starts) == ("removed", None)
    back = follow(gone.sheet, [A, B, D], [SHORT, *OLD])
    assert (back.cues[0].status, frames_of(back.sheet["cues"][0])) == ("review", (22, 112, None))


def test_an_end_that_meets_a_cut_by_chance_goes_on_following_its_action():
    second = [A, tail(B, -16), C, D]
    plan = follow(sheet_for(OLD, spanned(None, 10, 80)), OLD, second)
    assert follow(plan.sheet, second, [A, tail(B, 5), C, D]).sheet["cues"][0]["ends"] == at(80)


BEDS = [
    {"direction": "a drone"},
    {"repeat": {"every_frames": 12}},
    {"sync": "start"},
    {"layers": [{"direction": "a drone"}]},
]


@pytest.mark.parametrize("bed", BEDS)
@pytest.mark.parametrize(
    ("new", "span", "expected"),
    [
        ([A, head(B, -4), C, D], (None, 50, 192), (None, 48, 188)),
        ([A, tail(B, -10), C, D], (None, 90, 192), (None, 86, 182)),
        ([A, C, D], (48, 48, 192), (48, 48, 144)),
        ([B, C, D], (None, 0, 192), (None, 0, 144)),
        ([A, SHORT, C, D], (None, 48, 192), (None, 48, 156)),
        ([A, C, D], (None, 48, 97), (None, 48, 49)),
    ],
)
def test_a_bed_that_loses_its_first_frame_starts_where_the_cut_closed(bed, new, span, expected):
    plan = there_and_back(sheet_for(OLD, spanned(*span, **bed)), OLD, new)
    (cue,) = plan.sheet["cues"]
    assert (plan.cues[0].status, frames_of(cue), cue.get("enabled"), plan.doubt) == ("review", expected, None, None)
    assert "starts where the cut closed" in plan.cues[0].reason


def test_a_bed_goes_with_all_of_its_picture_and_a_moment_goes_with_its_frame():
    cues = [
        *(spanned(None, 50, 96, **bed) for bed in BEDS),
        spanned(None, 50, 144),
        spanned(0, 50, 144, direction="a riser"),
    ]
    plan = there_and_back(sheet_for(OLD, *cues), OLD, [A, C, D])
    assert [cue.status for cue in plan.cues] == ["removed"] * len(cues)


@pytest.mark.parametrize("end", [96, {"cue": "S"}])
@pytest.mark.parametrize("direction", ["a riser", "a drone"])
def test_a_sound_that_stops_on_its_cue_is_never_left_with_no_time(direction, end):
    plan = there_and_back(sheet_for(OLD, spanned(48, 96, end, id="S", direction=direction)), OLD, [C, D])
    assert (plan.cues[0].status, plan.cues[0].new_ends) == ("review", label(HOUR + 1))


def test_a_pattern_fills_its_span_but_so_many_strokes_cannot():
    filled = spanned(None, 0, 144, repeat={"every_frames": 12})
    counted = [at(frame) | {"repeat": {"every_frames": 12, "times": 4}} for frame in (0, 24, 48)]
    plan = there_and_back(sheet_for(OLD, filled, *counted), OLD, [A, SHORT, B, C, D])
    assert [cue.status for cue in plan.cues] == ["moved", "unchanged", "review", "moved"]
    assert "stroke 3 of 4 is off its frame" in plan.cues[2].reason
    assert len(check_sheet(plan.sheet)[0].cues[0].shape.strokes) == 13


@pytest.mark.parametrize("given_by", ["the cue", "defaults", "same_as"])
def test_a_tail_that_ended_on_a_cut_and_now_spills_over_it_is_flagged(given_by):
    old, finish = [A, B, BLACK, C], {"finish": {"max_tail_s": 2}}
    own = {"the cue": finish, "defaults": {}, "same_as": {"same_as": "first"}}[given_by]
    sheet = sheet_for(old, at(48) | own, at(150) | {"id": "first"} | finish, at(50) | finish)
    sheet["defaults"] |= finish if given_by == "defaults" else {}
    plan = there_and_back(sheet, old, [A, tail(B, -24), BLACK, C])
    assert [cue.status for cue in plan.cues] == ["review", "moved", "unchanged"]
    assert "now plays 24 frames past it. Set it to 1, or give `ends`." in plan.cues[0].reason
    for harmless in ([A, tail(B, 24), BLACK, C], [X, *old], [A, B, X, BLACK, C]):
        assert follow(sheet, old, harmless).counts["review"] == 0


@pytest.mark.parametrize(
    ("cue", "mended"),
    [
        (at(48) | {"finish": {"max_tail_s": 2}}, {"finish": {"max_tail_s": 0.75}}),
        (at(48) | {"finish": {"max_tail_s": 2}}, {"ends": at(66)}),
        (spanned(None, 48, 90), {"ends": at(60)}),
    ],
)
def test_a_new_length_settles_a_doubt_about_the_length(cue, mended):
    new = [A, tail(B, -30), C, D]
    sheet = follow(sheet_for(OLD, cue), OLD, new).sheet
    for keys, is_open in (({"gain_db": -3}, True), (mended, False)):
        edited = sheet | {"cues": [sheet["cues"][0] | keys]}
        assert bool(check_sheet(edited)[0].cues[0].review) == is_open
        assert follow(edited, new, [X, *new]).counts["review"] == is_open


def test_a_new_end_does_not_settle_a_doubt_about_the_cue_itself():
    sheet = follow(sheet_for(OLD, spanned(None, 58, 144)), OLD, [A, replace(X, first=7000), C, D]).sheet
    assert check_sheet(sheet | {"cues": [sheet["cues"][0] | {"ends": at(140)}]})[0].cues[0].review


def test_a_rewritten_sheet_keeps_the_comments_on_its_edges_and_the_paths_of_its_layers(tmp_path, hit_file):
    text = """\
timeline: {fps: 24, start_timecode: 01:00:00:00, duration_frames: 192}
cues:
  - id: D
    at_frame: 10
    layers:
      - audio_path: sounds/hit.wav  # the door
    ends:
      at_timecode: 01:00:04:00  # on the cut
  - {id: R, at_frame: 144, direction: a riser, starts: &start {at_seconds: 4.5}}
  - {id: S, at_frame: 150, direction: a riser, starts: *start}  # with R
"""
    (path := tmp_path / "s.yaml").write_text(text)
    before = read_sheet(path).data
    after = follow(before, OLD, [A, tail(B, 12), C, D]).sheet
    written = changed_text(path, before, after, tmp_path / "new" / "s.yaml")
    for line in ("audio_path: ../sounds/hit.wav", "# the door", "at_timecode: 01:00:04:12  # on the cut", "# with R"):
        assert line in written
    assert written.count("{at_seconds: 5.0}") == 2


def rebalanced(folder, sheets, old, new):
    result = plan_conform_show({"reels": entries(folder, sheets, old, new), "dry_run": True})
    for reel in result.reels:
        check_sheet(reel.sheet)
    return result.reels


def test_edges_change_reel_with_their_cues_or_stay_in_the_reel_of_their_cue(tmp_path):
    old, new = [[A, B, C], [D, E]], [[A, B], [C, D, E]]
    first = [
        {"id": "parted", "at": 50, "ends": at(120)},
        {"id": "left", "at": 60, "ends": {"cue": "H"}},
        {"id": "goes", "at": 100, "starts": {"at_samples": 194_000}, "ends": {"cue": "H"}},
        {"id": "beats", "at": 98, "repeat": {"every_beats": 1, "times": 3}},
        {"id": "H", "at": 130},
    ]
    sheets = [
        reel_sheet("One", 1, old[0], *first, timeline={"tempo": 120}),
        reel_sheet("Two", 2, old[1], {"id": "H", "at": 5}, timeline={"sample_rate": 96000}),
    ]
    one, two = rebalanced(tmp_path, sheets, old, new)
    assert [(cue.status, cue.new_ends) for cue in one.cues] == [("review", "01:00:04:00")] * 2
    assert "Its end went to another reel" in one.cues[0].reason
    _, goes, beats, named = two.sheet["cues"]
    assert (goes["starts"], goes["ends"], named["id"]) == ({"at_samples": 4000}, {"cue": "H-2"}, "H-2")
    assert (two.cues[1].status, two.cues[1].new_ends) == ("moved", "02:00:01:10")
    assert (two.cues[2].status, beats["repeat"]) == ("review", {"every_seconds": 0.5, "times": 3})
    back = rebalanced(tmp_path, [one.sheet, two.sheet], new, old)[0]
    assert [cue.new_ends for cue in back.cues] == [label(HOUR + 120), *[label(HOUR + 130)] * 2, None, None]


def test_a_bed_that_loses_its_first_shot_goes_to_the_reel_that_has_the_rest(tmp_path):
    old, new = [[A, B, C], [D, E]], [[A], [C, D, E]]
    bed = {"id": "bed", "at": 50, "direction": "a drone", "ends": at(144)}
    sheets = [reel_sheet("One", 1, old[0], {"at": 5}, bed), reel_sheet("Two", 2, old[1], {"id": "H", "at": 5})]
    one, two = rebalanced(tmp_path, sheets, old, new)
    moved = next(cue for cue in two.cues if cue.id == "bed")
    assert (moved.status, moved.new_timecode, moved.new_ends) == ("review", "02:00:00:00", "02:00:02:00")
    back = rebalanced(tmp_path, [one.sheet, two.sheet], new, old)[0].cues[1]
    assert (back.status, back.new_timecode, back.new_ends) == ("moved", label(HOUR + 50), label(HOUR + 144))


def test_layers_edits_and_worded_lengths_sound_the_same_in_another_reel(tmp_path, hit_file):
    old, new = [[A, B, C], [D, E]], [[A, B], [C, D, E]]
    layers = [{"direction": "a braam", "offset_ms": 2000}, {"audio_path": hit_file}]
    first = [
        {"id": "owner", "at": 10, "audio_path": hit_file, "edit": {"reverse": True}, "layers": layers},
        {"id": "copy", "at": 100, "same_as": "owner", "edit": {"semitones": 2}},
        {"id": "H", "name": "stack", "at": 110, "layers": [{"direction": "a knock"}]},
        {"id": "riser", "at": 120, "direction": "a 2 second riser"},
        {"id": "file", "at": 130, "audio_path": hit_file},
    ]
    defaults = {"direction": "a thud", "key": "F minor", "length_s": 5, "whoosh_s": 0, "finish": {"reverb": 0.5}}
    sheets = [reel_sheet("One", 1, old[0], *first), reel_sheet("Two", 2, old[1], {"id": "H", "name": "own", "at": 5})]
    sheets[1]["defaults"] = defaults

    def heard(*sheets):
        cues = [cue for sheet in sheets for cue in check_sheet(sheet)[0].cues]
        return {
            cue.cue.name or cue.id: [
                (getattr(part.source, "identity", part.source), part.seconds, part.cue.edit, part.cue.finish.given)
                for part in cue.parts
            ]
            for cue in cues
        }

    assert heard(*(reel.sheet for reel in rebalanced(tmp_path, sheets, old, new))) == heard(*sheets)


@pytest.mark.parametrize("seeds", [range(2), pytest.param(range(2, 50), marks=pytest.mark.slow)], ids=["few", "many"])
def test_in_random_recuts_edges_land_on_their_frames_or_the_cue_is_in_doubt(seeds):
    tally = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        uses = random_uses(rng, 60)
        changed = recut(rng, uses, 10)
        spans = random_spans(rng, uses, 40)
        sheet = sheet_for(uses, *(spanned(*span) for span in spans))
        plan = follow(sheet, uses, changed)
        check_sheet(plan.sheet)
        for span, cue, row in zip(spans, plan.sheet["cues"], plan.cues, strict=True):
            tally[row.status] += 1
            if row.status in ("moved", "unchanged"):
                start, frame, end = frames_of(cue)
                assert start in right_places(uses, changed, span[0]), (seed, span)
                assert frame in right_places(uses, changed, span[1]), (seed, span)
                assert end in right_ends(uses, changed, span[2]), (seed, span)
                assert (row.status == "unchanged") == (frames_of(cue) == span)
                assert 2 * abs(end - start - (span[2] - span[0])) <= span[2] - span[0]
                tally["resized"] += end - start != span[2] - span[0]
        back = follow(plan.sheet, changed, uses).sheet
        assert [frames_of(cue) for cue in back["cues"]] == spans, seed
    print(tally)
    assert tally["resized"] > tally["review"] > 0
    assert tally["moved"] > 5 * tally["review"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_a_random_recut_nothing_sounds_outside_the_edges_and_a_riser_keeps_its_seed(render, seed):
    rng = random.Random(seed)
    uses = [replace(use, frames=12 + use.frames // 4) for use in random_uses(rng, 12)]
    cuts = np.cumsum([use.frames for use in uses]).tolist()
    changed = recut(rng, [*uses[:2], SHORT, *uses[2:]], 2)
    cues = [
        spanned(5, cuts[3], cuts[3], direction="a riser", finish={"reverb": 0.5}),
        spanned(cuts[5], cuts[5], cuts[7], direction="a drone", finish={"reverb": 0.5}),
        spanned(cuts[8], cuts[8], cuts[10], direction="a clock tick", repeat={"every_frames": 6}),
    ]
    sheet = sheet_for(uses, *cues) | {"stems": "none"}
    conformed = follow(sheet, uses, changed).sheet
    track = read(render(conformed).track.path)
    inside = np.zeros(len(track), bool)
    for start, _, end in (frames_of(cue) for cue in conformed["cues"] if cue.get("enabled", True)):
        inside[2000 * start : 2000 * end] = True
        assert track[2000 * (end - 6) : 2000 * end].any()
    assert not track[~inside].any()
    before, after = (check_sheet(each)[0].cues[0].source for each in (sheet, conformed))
    start, top, _ = frames_of(conformed["cues"][0])
    assert after.fit.lead_s == pytest.approx((top - start) / 24, abs=1e-6) != before.fit.lead_s
    assert (after.seed, after.sound) == (before.seed, before.sound)
