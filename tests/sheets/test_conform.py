import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise

import pytest

from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.sheets.conform.sheet import conform
from hitpoint.sheets.conform.timed import time_sheet
from hitpoint.timeline.conform.changes import stretches
from hitpoint.timeline.cuts import read_cut
from hitpoint.timeline.timecode import RATES
from recut import HOUR, Use, cut_of, random_uses, recut, right_places, uses_of
from support import SHARED

A, B, C, D, E, X = (Use(name, 1000 * n + 24_000, 48, reel=f"R{name}") for n, name in enumerate("ABCDEX"))
BLACK = Use(None, 0, 24)


def sheet_for(cut, *cues):
    timeline = {
        "fps": cut.rate.name,
        "start_timecode": cut.rate.label(cut.start),
        "duration_frames": cut.stop - cut.start,
    }
    cues = [cue if isinstance(cue, dict) else {"at_frame": cue} for cue in cues]
    return {"timeline": timeline, "defaults": {"direction": "a thud"}, "cues": cues}


def follow(sheet, old, new):
    return conform(time_sheet(sheet, 48000), old, new).plan


def landed(old, new, frame, **fields):
    old, new = (cut_of(cut) if isinstance(cut, list) else cut for cut in (old, new))
    plan = follow(sheet_for(old, {"at_frame": frame, **fields}), old, new)
    check_sheet(plan.sheet)
    return plan.cues[0].status, None if plan.cues[0].new_timecode is None else plan.sheet["cues"][0]["at_frame"]


def head(use, frames):
    return replace(use, first=use.first + frames, frames=use.frames - frames)


VFX = Use("sh010_comp_v11.mov", 1001, 48)
OLD = [A, B, C]


@pytest.mark.parametrize(
    ("old", "new", "frame", "anchor", "expected"),
    [
        (OLD, [A, B, C, X], 58, None, ("unchanged", 58)),
        (OLD, [X, A, B, C], 58, None, ("moved", 106)),
        (OLD, [B, C, A], 58, None, ("moved", 10)),
        (OLD, [A, C], 58, None, ("removed", None)),
        (OLD, [A, head(B, 6), C], 58, None, ("moved", 52)),
        (OLD, [A, head(B, 20), C], 58, None, ("removed", None)),
        (OLD, [A, head(B, 6), C], 48, None, ("unchanged", 48)),
        (OLD, [A, head(B, -6), C], 48, None, ("unchanged", 48)),
        (OLD, [A, head(B, 6), C], 48, "action", ("removed", None)),
        (OLD, [A, head(B, -6), C], 48, "action", ("moved", 54)),
        (OLD, [X, A, head(B, 6), C], 58, "cut", ("moved", 106)),
        (OLD, [X, A, B, C], 58, "fixed", ("unchanged", 58)),
        (OLD, [A, replace(B, first=B.first - 5), C], 58, None, ("moved", 63)),
        (OLD, [A, replace(B, first=B.first + 500), C], 48, None, ("unchanged", 48)),
        (OLD, [A, replace(B, frames=8), X, head(B, 8), C], 58, None, ("moved", 106)),
        ([A, replace(B, frames=8), X, head(B, 8), C], OLD, 104, None, ("moved", 56)),
        (OLD, [A, replace(B, speed=Fraction(1, 2), frames=96), C], 58, None, ("moved", 68)),
        (OLD, [A, replace(B, speed=Fraction(2), frames=24), C], 58, None, ("moved", 53)),
        (OLD, [A, replace(B, speed=Fraction(-1), first=B.first + 47), C], 58, None, ("moved", 85)),
        (OLD, [A, replace(B, speed=Fraction(0), first=B.first + 10), C], 58, None, ("moved", 48)),
        ([A, B, C, D, B, E], [X, A, B, C, D, B, E], 202, None, ("moved", 250)),
        ([A, B, C, D, B, E], [D, B, E, A, B, C], 202, None, ("moved", 58)),
        ([A, B, C, D, B, E], [A, B, C, D, E], 202, None, ("removed", None)),
        (OLD, [B, X, A, B, C], 58, None, ("moved", 154)),
        ([A, B, C, D], [A, B, X, B, C, E, C, D], 58, None, ("review", 58)),
        (OLD, [A, B, B, C], 58, None, ("review", 58)),
        (OLD, [X, B, B, C], 58, None, ("review", 106)),
        ([A, B, C, D], [D, A, X, B, E, B, C], 58, None, ("review", 250)),
        (OLD, [X, A, replace(B, name="Scene 4 take 2"), C], 58, None, ("moved", 106)),
        ([A, VFX, C], [X, C, replace(VFX, name="sh010_comp_v12.mov"), A], 58, None, ("moved", 106)),
        ([A, VFX, C], [X, A, replace(VFX, name="sh010_comp_v12.mov", first=9), C], 58, None, ("review", 106)),
        ([A, VFX, C], [X, A, replace(VFX, name="Finished"), C], 58, None, ("moved", 106)),
        ([A, VFX, C], [A, C, replace(VFX, name="sh020_comp_v11.mov", frames=60)], 58, None, ("removed", None)),
        (OLD, [A, replace(B, reel="Card 2"), C], 58, None, ("review", 58)),
        ([A, Use("Title", 0, 48, reel="GFX"), C], [A, C, Use("Credits", 0, 90, reel="GFX")], 58, None, ("review", 106)),
        (OLD, [A, X, C], 58, None, ("review", 58)),
        ([A, BLACK, C], [X, A, BLACK, C], 58, None, ("moved", 106)),
        ([A, BLACK, C], [head(A, 8), replace(BLACK, frames=60), C], 48, None, ("moved", 40)),
        ([A, BLACK, C], [A, replace(BLACK, frames=60), C], 70, None, ("review", 106)),
        ([A, BLACK, C], [A, C], 58, None, ("review", 48)),
    ],
)
def test_where_a_cue_goes(old, new, frame, anchor, expected):
    assert landed(old, new, frame, anchor=anchor) == expected


def test_frames_under_a_dissolve_or_another_track_are_found():
    old, new = cut_of(OLD), cut_of([A, replace(B, frames=40), C])
    dissolving = replace(new, clips=[new.shots[0], replace(new.shots[1], tail=8), new.shots[2]])
    assert landed(old, dissolving, 92) == ("unchanged", 92)
    cutaway = replace(cut_of([A, X]).shots[1], track=2)
    assert landed(old, replace(old, clips=[*old.clips, cutaway]), 58) == ("review", 58)


def test_the_edge_of_an_overlay_is_no_cut_and_a_new_dissolve_is_a_doubt():
    plain = cut_of(OLD)
    titled = replace(plain, clips=[*plain.clips, cut_of([replace(A, frames=40), replace(X, frames=20)]).shots[1]])
    assert (landed(plain, titled, 48), landed(titled, plain, 60)) == (("review", 48), ("unchanged", 60))
    mixed = cut_of([replace(A, frames=42), head(B, -6), C])
    mixed = replace(mixed, clips=[replace(mixed.shots[0], tail=12), *mixed.shots[1:]])
    assert (landed(plain, mixed, 48), landed(mixed, plain, 44)) == (("review", 48), ("review", 44))


def test_a_fixed_cue_past_the_new_end_leaves_no_trace_on_the_way_back():
    old, new = cut_of(OLD), cut_of([A, C])
    sheet = sheet_for(old, {"at_frame": 130, "anchor": "fixed"}, 10)
    back = follow(follow(sheet, old, new).sheet, new, old)
    assert (back.sheet, back.doubt) == (sheet, None)


def test_each_position_keeps_its_unit_and_its_place_in_the_frame_on_another_hour():
    rate = RATES["29.97df"]
    old, new = (
        cut_of(OLD, rate.frame("01:00:00;00"), rate),
        cut_of([replace(X, frames=13), *OLD], rate.frame("10:00:00;00"), rate),
    )
    cues = [{"at_timecode": "01:00:01;28", "offset_ms": -900}, {"at_seconds": 2.01}, {"at_samples": 96_500}]
    sheet = sheet_for(old, *cues, {"at_timecode": "01:00:00;05", "anchor": "fixed"})
    moved = follow(sheet, old, new).sheet
    before, after = ([cue.target for cue in check_sheet(version)[0].cues] for version in (sheet, moved))
    assert [b - a for a, b in zip(before, after, strict=True)] == pytest.approx([20_820.8] * 3 + [0], abs=1)
    assert moved["timeline"] == {"fps": "29.97df", "start_timecode": "10:00:00;00", "duration_frames": 157}
    assert follow(moved, new, old).sheet == sheet


def test_a_removed_cue_comes_back_in_any_later_cut_that_has_its_frame():
    cuts = [cut_of(uses) for uses in (OLD, [A, C], [X, A, C], [D, X, head(B, 4), A])]
    sheet, seen = sheet_for(cuts[0], 58, 48, {"at_frame": 59, "enabled": False}), []
    for old, new in pairwise(cuts):
        plan = follow(sheet, old, new)
        sheet, seen = plan.sheet, [*seen, {cue.status for cue in plan.cues}]
        assert len(check_sheet(sheet)[0].disabled) == (1 if new is cuts[-1] else 3)
    assert seen == [{"removed"}, {"removed"}, {"moved"}]
    assert sheet["cues"] == [{"at_frame": 102}, {"at_frame": 96}, {"at_frame": 103, "enabled": False}]


def test_a_cue_that_lands_on_a_cut_by_chance_goes_on_following_its_action():
    cuts = [cut_of(uses) for uses in (OLD, [A, head(B, 10), C], [A, head(B, 5), C])]
    sheet = follow(sheet_for(cuts[0], 58), *cuts[:2]).sheet
    assert follow(sheet, *cuts[1:]).sheet["cues"][0]["at_frame"] == 53
    assert follow(sheet, cuts[1], cuts[0]).sheet["cues"] == [{"at_frame": 58}]


@pytest.mark.parametrize(
    ("uses", "listed"),
    [
        ([A, B, C, D, B], [("B (used again)", "01:00:08:00")]),
        ([head(B, 30), A, B, C, D], [("B (used again)", "01:00:00:00")]),
        ([A, replace(B, frames=20), X, head(B, 20), C, D], [("X", "01:00:02:20")]),
        ([A, replace(B, frames=22), head(B, 20), C, D], []),
        ([A, C, D, B], []),
    ],
    ids=["flashback", "flash forward", "split", "split with an overlap", "moved"],
)
def test_a_further_use_of_a_shot_is_listed_because_it_has_no_cue(uses, listed):
    old = cut_of([A, B, C, D])
    plan = follow(sheet_for(old, 58), old, cut_of(uses))
    assert [(shot.name, shot.timecode) for shot in plan.new_shots] == listed
    assert follow(plan.sheet, cut_of(uses), cut_of(uses)).new_shots == []


def test_an_old_cut_that_does_not_fit_is_said_and_new_shots_are_listed():
    old, new = cut_of(OLD), cut_of([X, A, B, C])
    good = follow(sheet_for(old, 58), old, new)
    assert (good.warnings, [(shot.name, shot.timecode) for shot in good.new_shots]) == ([], [("X", "01:00:00:00")])
    assert "conformed already" in follow(good.sheet, old, new).warnings[0].text
    elsewhere = follow(sheet_for(old, 58), cut_of(OLD, 10 * HOUR), new)
    assert (elsewhere.warnings[0].code, elsewhere.cues[0].status) == ("old_cut_mismatch", "review")
    with pytest.raises(HitpointError, match="25 fps"):
        follow(sheet_for(old, 58), old, cut_of(OLD, rate=RATES["25"]))


@pytest.mark.parametrize(
    ("one", "other"), [("Tür", "Tur"), ("Бой", "Бои"), ("ガラス", "カラス"), ("take.mov", "TAKE.mov")]
)
def test_two_names_that_differ_never_become_one(one, other):
    first, second = Use(one, 0, 48), Use(other, 0, 48)
    assert landed([A, first, second, C], [A, second, first, C], 58) == ("moved", 106)


def test_a_name_is_found_in_capitals_and_without_its_accents():
    for name in ("TÜR.MOV", "Tur.mov", "Tu\u0308r"):
        assert landed([A, Use("Tür.mov", 0, 48), C], [C, A, Use(name, 0, 48)], 58) == ("moved", 106)


@pytest.mark.parametrize("uses", ["the same frames", "between other shots", "other frames each time"])
def test_400_uses_of_one_take_are_followed_far(uses):
    old = {
        "the same frames": [Use("Loop", 1000, 48) for _ in range(400)],
        "between other shots": [Use(name, 1000, 48) for n in range(400) for name in ("Loop", f"Shot {n}")],
        "other frames each time": [Use("Loop", 1000 + n % 50, 40 + n % 13) for n in range(400)],
    }[uses]
    new = [*old[:100], *(Use(f"New {n}", 0, 48) for n in range(80)), *old[100:]]
    edge, frames = sum(use.frames for use in old[:100]), range(7, 18_000, 180)
    plan = follow(sheet_for(cut_of(old), *frames), cut_of(old), cut_of(new))
    assert [cue.shift_frames for cue in plan.cues] == [80 * 48 * (frame >= edge) for frame in frames]
    assert plan.counts["review"] == 0


def try_recuts(rng, uses, rounds, tally):
    old = cut_of(uses)
    starts = list(accumulate((use.frames for use in uses), initial=0))
    shots = [(start, use) for start, use in zip(starts, uses, strict=False) if use.name is not None]
    for _ in range(rounds):
        changed = recut(rng, uses, max(2, len(shots) // 6))
        new = cut_of(changed)
        frames = [start + rng.randrange(use.frames) * (rng.random() > 0.2) for start, use in rng.choices(shots, k=60)]
        sheet = sheet_for(old, *frames)
        conformed = conform(time_sheet(sheet, 48000), old, new)
        for frame, cue in zip(frames, conformed.plan.cues, strict=True):
            place = None if cue.shift_frames is None else frame + cue.shift_frames
            wrong = cue.status != "review" and place not in right_places(uses, changed, frame)
            tally["wrong" if wrong else cue.status] += 1
        back = follow(conformed.plan.sheet, new, old).sheet
        assert [(cue["at_frame"], cue.get("enabled")) for cue in back["cues"]] == [(frame, None) for frame in frames]
        for stretch in stretches(conformed.follower):
            for frame in (stretch.start, stretch.stop - 1):
                was, now = (picture_at(cut, at) for cut, at in ((old, frame - stretch.shift), (new, frame)))
                assert was[0] == now[0]
                assert abs(was[1] - now[1]) < max(1, abs(now[2]))


def picture_at(cut, frame):
    shot = next(shot for shot in cut.shots if shot.start <= frame < shot.stop)
    return shot.reel, shot.source_in + (frame - shot.start) * shot.speed, shot.speed


def assert_trustworthy(tally):
    assert tally["wrong"] == 0, tally
    assert tally["review"] < 0.02 * tally.total(), tally
    print(tally)
    assert tally["moved"] > 10 * tally["review"] and tally["removed"] > 20


def test_random_recuts_leave_no_cue_wrong_and_few_in_doubt():
    tally = Counter()
    for seed in range(40):
        rng = random.Random(seed)
        try_recuts(rng, random_uses(rng, 60), 1, tally)
    assert_trustworthy(tally)


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
@pytest.mark.slow
def test_random_recuts_of_real_lists():
    tally = Counter()
    for name in (
        "pycmx__ToD_R4_LOCK3.1_030618_Video",
        "pycmx__INS4_R1_010417",
        "otio__speed_effects",
        "sg__black_slug_avid2",
    ):
        cut = read_cut(SHARED / "data" / "editorial" / "edl" / f"{name}.edl", RATES["24"])
        try_recuts(random.Random(1), uses_of(cut), 3, tally)
    assert_trustworthy(tally)
