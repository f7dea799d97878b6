"""Cuts, dissolves, fades and title cards."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import known_cuts as known
from hitpoint.picture.edit_points import read_edit
from hitpoint.picture.transitions import hard_cuts
from known_cuts import SIZE, fingerprint
from movies import shot


def black(frames, level=0):
    return np.full((frames, SIZE[1], SIZE[0], 3), level, np.uint8)


def card(frames, text="THE END IS NEAR", ground="black", ink="white"):
    image = Image.new("RGB", SIZE, ground)
    ImageDraw.Draw(image).text((SIZE[0] / 2, 30), text, ink, anchor="mm", font_size=14)
    return np.repeat(np.asarray(image)[None], frames, 0)


def blend(one, other):
    share = np.arange(1, len(one) + 1).reshape(-1, 1, 1, 1) / (len(one) + 1)
    return ((1 - share) * one + share * other).astype(np.uint8)


def points_of(*parts):
    return [(p.frame, p.kind, p.frames) for p in read_edit(fingerprint(np.concatenate(parts)), 24).points]


@pytest.fixture(scope="module")
def shots():
    return [shot(seed, 48, SIZE, 0.4) for seed in range(3)]


@pytest.mark.parametrize("disguise", [np.asarray, pytest.param(known.boxed, marks=pytest.mark.slow)])
def test_each_kind_is_named_on_its_frame(shots, disguise):
    a, b, c = shots
    parts = [black(6), blend(black(12), a[:12]), a[12:30], b[:36], blend(b[36:], c[:12]), c[12:36], black(10)]
    parts += [card(12), card(12, "THIS SUMMER"), a[:24], blend(a[24:36], black(12)), black(6), b[:12]]
    found = points_of(disguise(np.concatenate(parts)))
    expected = [(6, "fade_in", 12), (36, "cut", 0), (72, "dissolve", 12), (108, "cut_to_black", 0)]
    expected += [(118, "title_card", 12), (130, "title_card", 12), (142, "cut", 0), (166, "fade_out", 12)]
    expected += [(184, "cut_from_black", 0)]
    assert [kind for _, kind, _ in found] == [kind for _, kind, _ in expected]
    for (frame, kind, frames), (true_frame, _, true_frames) in zip(found, expected, strict=True):
        slack = kind in ("fade_in", "fade_out", "dissolve")
        assert abs(frame - true_frame) <= slack and abs(frames - true_frames) <= 2 * slack, kind


def test_white_is_told_from_black_and_a_card_may_be_on_it(shots):
    a, b, _ = shots
    found = points_of(
        a[:20], blend(a[20:30], black(10, 255)), black(6, 255), b[:12], card(12, "SOON", "white", "black")
    )
    assert [(frame, kind) for frame, kind, _ in found] == [
        (0, "first_shot"),
        (20, "fade_to_white"),
        (36, "cut_from_white"),
        (48, "title_card"),
    ]


def test_black_under_timecode_in_a_thin_box_is_black(shots):
    pictures = np.concatenate([black(12), shots[0][:12], shots[1][:12], shots[2][:12], black(12)])
    pictures[:, 90:93, 60:130] = 50
    kinds = [kind for _, kind, _ in points_of(pictures)]
    assert kinds == ["cut_from_black", "cut", "cut", "cut_to_black"]


def test_a_movie_of_nothing_but_titles():
    found = points_of(black(4), card(10), black(4), card(10, "SOON")[:, ::-1], card(10, "IN CINEMAS")[:, ::-1])
    assert found == [(4, "title_card", 10), (14, "cut_to_black", 0), (18, "title_card", 10), (28, "title_card", 10)]


def test_a_flash_and_a_light_that_stays_on_are_no_cuts(shots):
    pictures = shots[0] // 2
    pictures[10:12] = 255
    pictures[30:] *= 2
    assert points_of(pictures) == [(0, "first_shot", 0)]


def test_shots_of_one_two_and_three_frames_and_a_jump_cut(shots):
    a, b, c = shots
    parts = a[:10], b[:2], c[:3], a[10:20], a[38:], b[:1], c[:10]
    assert hard_cuts(fingerprint(np.concatenate(parts))) == [10, 12, 15, 25, 35, 36]


@pytest.mark.parametrize("hold", [2, 3, 8])
def test_repeated_frames_make_no_cuts(shots, hold):
    pictures = np.concatenate([shots[0][:24:4], shots[1][:24:4]])
    assert hard_cuts(fingerprint(np.repeat(pictures, hold, 0))) == [6 * hold]


def test_a_cut_is_found_on_either_side_of_a_chunks_edge(shots):
    whole = fingerprint(np.concatenate([shots[0][:1], shots[1][:1]]))
    for cut in (511, 512, 513):
        assert hard_cuts(known.played(whole, [0] * cut + [1] * 20)) == [cut]


@pytest.mark.parametrize("frames", range(1, 9))
def test_the_shortest_movies(shots, frames):
    assert points_of(shots[0][:frames]) == [(0, "first_shot", 0)]
    assert points_of(black(frames)) == []


@pytest.mark.slow
def test_the_cuts_of_made_edits(tmp_path):
    assert known.f1_of_edits(known.made_shots(), tmp_path / "edit.mp4") >= 0.95
