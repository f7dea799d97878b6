"""Overlays, cutaways and camera angles; doubts of the whole result; and reviews that nobody settled."""

import json
import zlib
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import pytest

from cut_files import WRITERS, Overlay
from hitpoint.reels.rendering import check_sheet
from hitpoint.schema.errors import HitpointError
from hitpoint.schema.sheet_file import read_sheet
from hitpoint.sheets.conform.sheet import conform
from hitpoint.sheets.conform.timed import time_sheet
from hitpoint.sheets.describing import describe_plan
from hitpoint.store.database import transaction
from hitpoint.store.reels import cuts
from hitpoint.timeline.cuts import read_cut
from hitpoint.timeline.shot import BLACK, Shot
from hitpoint.timeline.spotting.files import read_spotting
from hitpoint.timeline.timecode import RATES
from recut import HOUR, Use, cut_of
from support import SHARED

A, B, C, D, E, X = (Use(name, 100 * n + 100, 96) for n, name in enumerate("abcdex", 1))
GAP = Use(None, 0, 96)
OLD, NEW = [A, B, C, D], [replace(A, frames=48), B, C, D]
CASES = SHARED / "cases"


def over(uses, *clips):
    """Each clip is its name, its first and its last frame, and any more fields."""
    cut = cut_of(uses)
    above = [
        replace(Shot(HOUR + start, HOUR + stop, Fraction(0), name=name, track=2), **(more[0] if more else {}))
        for name, start, stop, *more in clips
    ]
    return replace(cut, clips=[*cut.clips, *above], stop=max([cut.stop, *(clip.stop for clip in above)]))


def sheet_for(cut, *cues):
    timeline = {"fps": "24", "start_timecode": "01:00:00:00", "duration_frames": cut.stop - cut.start}
    return {"timeline": timeline, "defaults": {"direction": "a thud"}, "cues": [{"at_frame": at} for at in cues]}


def follow(old, new, *cues, ignore=(), sheet=None):
    old, new = (cut_of(cut) if isinstance(cut, list) else cut for cut in (old, new))
    return conform(time_sheet(sheet or sheet_for(old, *cues), 48000), old, new, ignore).plan


def fates(plan):
    return [(cue.status, cue.shift_frames) for cue in plan.cues]


GRAPHIC, BLENDED, SLUG = {"matter": "graphic"}, {"matter": "blended"}, {"reel": BLACK}
CAMERA = {"reel": "B004", "source_in": Fraction(14 * HOUR + 30_000)}


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ([("A001_C003.mov", 0, 384)], [("A001_C003.mov", 0, 336)]),
        ([("take 1", 0, 384)], [("take 1", 0, 384)]),
        ([("take 1", 0, 384, CAMERA)], []),
        ([], [("Black Video", 0, 336, SLUG)]),
        ([("m", 0, 384)], [("m", 0, 48), ("m", 48, 336, {"source_in": Fraction(96)})]),
        ([("logo.mov", 80, 220)], [("logo.mov", 80, 220)]),
        ([("one.mov", 80, 110), ("two.mov", 115, 130)], [("one.mov", 80, 110), ("two.mov", 115, 130)]),
        ([("name.png", 110, 130)], []),
        ([("Text", 110, 130, GRAPHIC)], [("Text", 60, 200, GRAPHIC)]),
        ([], [("dust.mov", 40, 100, BLENDED)]),
    ],
)
def test_an_overlay_is_seen_through_and_its_track_is_named(was, now):
    plan = follow(over(OLD, *was), over(NEW, *now), 96, 120, 216)
    assert fates(plan) == [("moved", -48)] * 3
    assert [bool(cut.passed_over) for cut in (plan.old_cut, plan.new_cut)] == [bool(was), bool(now)]
    assert all("V2 (" in notice.text for notice in plan.warnings if notice.code == "tracks_passed_over")
    assert (plan.sheet["timeline"]["duration_frames"], plan.new_shots, plan.doubt) == (336, [], None)


def test_a_matte_over_black_and_a_background_under_the_picture_are_no_shots():
    old, new = [A, GAP, B, C], [replace(A, frames=48), GAP, B, C]
    assert fates(follow(over(old, ("m.png", 0, 384)), over(new, ("m.png", 0, 336)), 120)) == [("moved", -48)]
    old, new = (over(uses, ("paper.png", 0, 384)) for uses in (old, new))
    old, new = (replace(cut, clips=cut.clips[-1:] + cut.clips[:-1]) for cut in (old, new))
    assert fates(follow(old, new, 120, 200)) == [("moved", -48)] * 2


def test_a_title_card_with_nothing_under_it_is_picture():
    old = over([A, GAP, B], ("Card", 120, 170, GRAPHIC))
    assert fates(follow(old, over([A, GAP, B], ("Card", 130, 180, GRAPHIC)), 120, 140)) == [("moved", 10)] * 2
    assert fates(follow(old, [A, GAP, B], 140)) == [("removed", None)]
    assert fates(follow(old, over([A, X, X, B], ("Card", 130, 180, GRAPHIC)), 140)) == [("review", 10)]


def test_a_cue_on_the_first_frame_of_a_title_that_went_elsewhere_is_for_review():
    old = over(OLD, ("Text", 110, 130, GRAPHIC))
    (cue,) = follow(old, over(NEW, ("Text", 70, 90, GRAPHIC)), 110).cues
    assert (cue.status, cue.shift_frames, cue.alternatives) == ("review", -48, ["01:00:02:22"])
    assert fates(follow(old, over(NEW, ("Text", 62, 82, GRAPHIC)), 110)) == [("moved", -48)]


@pytest.mark.parametrize(
    ("more", "now", "expected"),
    [
        ({}, (62, 82), ("moved", -48)),
        ({}, (70, 90), ("review", -40)),
        ({}, (110, 130), ("review", -48)),
        ({}, None, ("review", -48)),
        (CAMERA, (70, 90), ("moved", -40)),
        (CAMERA, None, ("removed", None)),
        ({"name": "d", "source_in": Fraction(5000)}, (70, 90), ("moved", -40)),
    ],
)
def test_a_cutaway_is_followed_if_it_is_plainly_one_and_is_for_review_if_the_tracks_disagree(more, now, expected):
    old, new = over(OLD, ("insert", 110, 130, more)), over(NEW, *[("insert", *now, more)] if now else [])
    assert fates(follow(old, new, 120, 216)) == [expected, ("moved", -48)]


def test_a_logo_that_also_plays_over_black_is_no_cutaway():
    old, new = (over([GAP, *uses], ("logo", 0, 40), ("logo", 210, 230)) for uses in (OLD, NEW))
    assert fates(follow(old, new, 220)) == [("review", -48)]
    assert fates(follow(old, [GAP, *NEW], 220)) == [("review", -48)]


def test_a_caption_that_stays_put_over_black_that_moves_is_for_review():
    old, new = (over([first, GAP, B], ("Text", 100, 140, GRAPHIC)) for first in (A, replace(A, frames=90)))
    assert fates(follow(old, new, 120)) == [("review", -6)]


@pytest.mark.parametrize(
    ("background", "suffix", "status"),
    [("bg.png", "png", "moved"), ("ref.mov", "mov", "moved"), ("bg.mov", "png", "review")],
)
def test_an_edit_that_lies_on_a_background_is_the_edit(background, suffix, status):
    old, new = (
        over([Use(background, 0, 384)], *((f"{name}.{suffix}", 96 * n, 96 * n + 96) for n, name in enumerate(order)))
        for order in ("abcd", "acbd")
    )
    assert follow(old, new, 120).cues[0].status == status
    assert fates(follow(old, new, 120, ignore=["V1"])) == [("moved", 96)]


def test_a_blended_movie_that_goes_its_own_way_is_for_review():
    old, new = (over(OLD, ("fire", at, at + 40, BLENDED | {"file": "fire.mov"})) for at in (110, 130))
    assert fates(follow(old, new, 120)) == [("review", 20)]


def test_another_cut_with_the_same_numbers_is_not_the_earlier_one():
    edits = [OLD, [A, C, D], [A, replace(B, name="kitten"), C, D]]
    sheet = follow(*edits[:2], 120, 10).sheet
    assert fates(follow(*edits[1:], sheet=sheet))[0] == ("removed", None)


def test_a_cutaway_under_an_overlay_has_its_say():
    old = over(OLD, ("insert", 110, 130), ("dirt", 105, 135, {"track": 3}))
    new = over(NEW, ("insert", 66, 86), ("dirt", 57, 87, {"track": 3}))
    assert fates(follow(old, new, 120)) == [("review", -44)]


def test_ignore_tracks_settles_it():
    old = replace(over(OLD, ("pip", 110, 130)), track_names={2: "Inserts"})
    new = over(NEW, ("pip", 110, 130))
    assert "`ignore_tracks` to V2" in follow(old, new, 120).cues[0].reason
    for ignore in (["V2"], ["2"], ["v2"], ["inserts", "new:V2"]):
        plan = follow(old, new, 110, 120, ignore=ignore)
        assert (fates(plan), plan.old_cut.passed_over) == ([("moved", -48)] * 2, ["V2 'Inserts' (pip)"])
    with pytest.raises(HitpointError, match="no track 'V7'") as refusal:
        follow(old, new, 120, ignore=["V2", "V7"])
    assert (refusal.value.field, "V1, V2 'Inserts'" in refusal.value.hint) == ("/ignore_tracks/1", True)
    with pytest.raises(HitpointError, match="no picture without"):
        follow(old, new, 120, ignore=["V1", "V2"])


@pytest.mark.parametrize("form", ["utf-8.edl", "otio", "xml", "fcpxml", "aaf"])
def test_cut_points_are_those_under_the_overlays(tmp_path, form):
    overlays = [Overlay("Take 9", 0, 384), Overlay("Name", 80, 40, "generator"), Overlay("Logo", 180, 40, "still")]
    WRITERS[form](path := tmp_path / f"cut.{form}", OLD, overlays)
    spotting = read_spotting(path, RATES["24"], "cuts")
    assert [spot.time.value for spot in spotting.spots] == [f"01:00:{second:02}:00" for second in (0, 4, 8, 12)]
    assert any(note.startswith("Passed over") and "V2 (Take 9.mov" in note for note in spotting.notes)


@pytest.mark.parametrize("forms", [("fcpxml", "fcpxml"), ("aaf", "aaf"), ("utf-8.edl", "fcpxml"), ("xml", "otio")])
def test_a_cue_keeps_its_moment_when_a_switch_of_angle_moves(tmp_path, forms):
    read = []
    for form, switch in zip(forms, (192, 144), strict=True):
        parts = zip("ABA", pairwise((0, 96, switch, 288)), strict=True)
        uses = [Use("Stunt 1", start, stop - start, angle=angle) for angle, (start, stop) in parts]
        WRITERS[form](path := tmp_path / f"{switch}.{form}", uses)
        read.append(read_cut(path, RATES["24"]))
    stated = "xml" not in forms
    assert fates(follow(*read, 168, 192)) == [("unchanged" if stated else "review", 0), ("moved", -48)]


def test_most_cues_removed_is_said_first_and_they_are_kept():
    other = [replace(use, name=f"other {n}", first=9000, frames=90) for n, use in enumerate(OLD)]
    plan = follow(OLD, other, 10, 120)
    assert (plan.warnings[0].code, plan.doubt) == ("most_cues_removed", plan.warnings[0].text)
    assert (fates(plan), check_sheet(plan.sheet)[0].disabled) == ([("review", 0)] * 2, [])
    assert fates(follow(other, NEW, sheet=plan.sheet)) == [("review", 0), ("review", -48)]


def test_the_lost_cues_of_a_cutdown_are_off_and_for_review():
    plan = follow([A, B, C, D, E], [D, E], 10, 120, 200, 300)
    assert ([cue.status for cue in plan.cues], "cutdown" in plan.doubt) == (["review"] * 3 + ["moved"], True)
    warnings = describe_plan(check_sheet(plan.sheet)[0]).warnings
    assert [notice.code for notice in warnings] == ["cues_removed", *["conform_review"] * 3]


def test_a_new_length_with_no_cue_moved_is_doubted_unless_the_shots_account_for_it():
    leader, movie = replace(X, frames=48), Use("reel 1.mov", 0, 600)
    plan = follow([leader, movie], [leader, replace(movie, frames=552)], 120, 300)
    assert (plan.warnings[0].code, fates(plan)) == ("no_cue_moved", [("review", 0)] * 2)
    titles = [GAP, replace(X, frames=24), GAP, replace(E, frames=24)]
    assert fates(follow(titles, [*titles, GAP], 150)) == [("review", 0)]
    plan = follow(OLD, [A, B, C], 120, 200)
    assert (plan.warnings[0].code, plan.doubt, fates(plan)) == ("no_cue_moved", None, [("unchanged", 0)] * 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, [Use("cut 2.mov", 0, 336)]),
        ([Use("cut_v1.mov", 0, 384)], [Use("cut_v2.mov", 0, 384)]),
        ([A], OLD),
        ([replace(X, frames=10), Use("r_v1", 0, 80)], [Use("r_v2", 0, 70), E]),
    ],
)
def test_a_cut_that_reads_as_one_shot_is_doubted(old, new):
    plan = follow(old, new, 20)
    assert (plan.warnings[0].code, plan.cues[0].status, bool(plan.doubt)) == ("reads_as_one_shot", "review", True)


def test_a_review_outlasts_later_conforms_until_it_is_settled():
    edits = [OLD, [A, B, B, C, D], [X, A, B, B, C, D], [X, A, C, D], [E, X, A, B, C, D]]
    plans = [follow(*edits[:2], 120, 10)]
    reason = plans[0].cues[0].reason
    for old, new in pairwise(edits[1:]):
        plans.append(follow(old, new, sheet=plans[-1].sheet))
    assert [(plan.cues[0].status, reason in plan.cues[0].reason) for plan in plans] == [("review", True)] * 4
    assert [cue.review for cue in describe_plan(check_sheet(plans[-1].sheet)[0]).cues] == [reason, None]
    assert plans[-1].sheet["cues"][0]["at_frame"] == 312
    assert follow(edits[2], edits[1], sheet=plans[1].sheet).cues[0].status == "review"
    assert follow(edits[-1], OLD, sheet=plans[-1].sheet).sheet["cues"] == [{"at_frame": 120}, {"at_frame": 10}]
    cue, other = plans[0].sheet["cues"]
    for settled in (cue | {"at_frame": 121}, cue | {"was": cue["was"] | {"review": False}}):
        assert fates(follow(*edits[1:3], sheet=plans[0].sheet | {"cues": [settled, other]})) == [("moved", 96)] * 2


@pytest.mark.parametrize("above", [[("m.mov", 0, 384)], [("logo.png", 80, 220)], [("Black Video", 0, 384, SLUG)]])
def test_a_cut_stored_in_format_1_is_seen_through(above):
    old = over(OLD, *above)
    rows = [
        [[s.start, s.stop, [int(s.source_in), 1], [1, 1], s.name, s.reel, s.file, 0, True] for s in shots]
        for shots in (old.shots, old.covered)
    ]
    record = zlib.compress(json.dumps(["old", "24", old.start, old.stop, *rows]).encode())
    with transaction() as db:
        db.execute("INSERT INTO cuts (cut_id, name, record) VALUES ('cut-1', 'old', ?)", (record,))
    assert fates(follow(cuts.get("cut-1"), NEW, 96, 120, 216)) == [("moved", -48)] * 3


def test_a_stored_cut_is_whole():
    cut = replace(
        over(OLD, ("t", 5, 9, GRAPHIC)), sound_stop=7, track_names={2: "T"}, multicams={"m": cut_of(OLD).clips}
    )
    assert cuts.get(cuts.keep(cut)[0]) == cut


@pytest.mark.skipif(not CASES.is_dir(), reason="../shared/cases is absent")
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        *((f"overlay/old-{kind}", f"new-{kind}", [("moved", -48)] * 3) for kind in ("matte.xml", "grade.xml")),
        *((f"overlay/old-{kind}", f"new-{kind}", [("moved", -48)] * 3) for kind in ("title.xml", "burnin.fcpxml")),
        ("overlay/old-matte.xml", "new-grade.xml", [("moved", -48)] * 3),
        ("overlay/old-plain.xml", "new-burnin.fcpxml", [("moved", -48)] * 3),
        ("premiere-aaf/same.edl", "same.aaf", [("unchanged", 0)] * 2),
        ("multicam/old.fcpxml", "new.fcpxml", [("unchanged", 0)]),
        ("code-page/old-cp1251.edl", "new-cp1251.edl", [("moved", 120)]),
    ],
)
def test_the_reference_cases(old, new, expected):
    folder = (CASES / old).parent
    pair = (read_cut(path, RATES["24"]) for path in (CASES / old, folder / new))
    assert fates(follow(*pair, sheet=read_sheet(folder / "s.yaml").data)) == expected
