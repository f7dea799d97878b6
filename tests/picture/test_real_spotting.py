"""The main figures of benchmarks/spotting.py, on real footage."""

import pytest

import known_cuts as known
from hitpoint.picture.edit_points import read_edit
from hitpoint.picture.fingerprinting import make_fingerprint
from hitpoint.picture.transitions import hard_cuts
from movies import write_movie

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not known.REAL_CLIPS.is_dir(), reason="../shared/data/picture is absent"),
]


def test_the_cuts_of_real_edits(tmp_path):
    assert known.f1_of_edits(known.real_shots(), tmp_path / "edit.mp4") >= 0.95


def test_the_dissolves_of_a_real_edit(tmp_path):
    pictures, spans = known.dissolved(known.real_shots(), seed=3, count=12)
    points = read_edit(make_fingerprint(write_movie(tmp_path / "edit.mp4", pictures, crf=26)), 24).points
    assert known.scores(*known.tally_dissolves(points, spans)[0])[2] >= 0.8


def test_the_action_scene_has_only_its_cuts_and_its_hits_are_on_its_transients():
    fingerprint = make_fingerprint(known.BATTLE)
    points = read_edit(fingerprint, 24).points
    assert [(point.frame, point.kind) for point in points[1:]] == [(cut, "cut") for cut in known.CUTS[known.BATTLE]]
    heard, seen = (known.hit_frames(fingerprint, with_sound=sound)[:23] for sound in (True, False))
    near = known.near_transients(known.BATTLE, len(fingerprint.luma))
    for is_near in near.values():
        assert is_near[heard].mean() > 2 * is_near.mean()
    # By jumps in level, the picture alone does no better than chance, and the manual says so.
    assert near["strongest onsets"][seen].mean() > near["strongest onsets"].mean()


def test_the_trailers_cuts_cards_and_fades():
    fingerprint = make_fingerprint(known.TRAILER)
    assert known.scores(*known.tally_clip(hard_cuts(fingerprint), known.TRAILER))[2] >= 0.95
    points = read_edit(fingerprint, 24).points
    assert {point.frame for point in points} >= set(known.CUTS[known.TRAILER])
    assert [point.frame for point in points if point.kind == "cut_to_black"] == [422, 674, 1222]
    kinds = [point.kind for point in points]
    assert [kinds.count(kind) for kind in ("title_card", "fade_in", "fade_out")] == [4, 6, 5]
    for point in points:
        if point.kind in ("fade_in", "fade_out", "dissolve"):
            assert any(start <= point.frame + point.frames // 2 < stop for start, stop in known.GRADUAL), point
