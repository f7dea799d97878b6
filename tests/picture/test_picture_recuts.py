"""Random re-cuts with the truth known, and a cue on every frame of the old cut."""

from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from refilm import footage, made_footage, trial
from support import SHARED

FILMS = SHARED / "data" / "picture"
MADE = ""
BATTLE = "tears-of-steel-battle.webm"
TRAILER = "sintel-trailer.mp4"
MISSED = pytest.mark.xfail(strict=True, reason="The target is missed: see docs/reference/picture-match.md.")
pytestmark = pytest.mark.slow


@cache
def pictures_of(film):
    if not FILMS.is_dir():
        pytest.skip("../shared is not there")
    return footage(FILMS / film, 256)


def recut_score(film, seed):
    with TemporaryDirectory() as folder:
        return trial(pictures_of(film) if film else made_footage(seed, 16), seed, Path(folder))


@cache
def scored(film):
    """Nine re-cuts, which between them have every disguise. No cue may be wrong and sure."""
    counts = Counter()
    for seed in range(9):
        own, wrong = recut_score(film, seed)
        counts += own + Counter(wrong=len(wrong))
    return counts


@pytest.mark.parametrize("film", [MADE, BATTLE, TRAILER])
def test_no_cue_is_wrong_without_review_and_new_effects_are_marked(film):
    counts = scored(film)
    assert (counts["wrong"], counts["moving"] > 2000) == (0, True)
    assert counts["marked"] >= 0.8 * counts["altered"] > 0


@pytest.mark.parametrize("film", [MADE, BATTLE, pytest.param(TRAILER, marks=MISSED)])
def test_cues_on_moving_picture_are_sure_and_exact(film):
    counts = scored(film)
    assert counts["exact"] >= 0.95 * counts["moving"]


@pytest.mark.parametrize(
    ("film", "seed"),
    [
        pytest.param(MADE, 2004, id="a frame that fast motion skips beside a still"),
        pytest.param(MADE, 3010, id="a reframed pan that has gained frames"),
        pytest.param(MADE, 4010, id="a short shot inside a dissolve"),
        pytest.param(MADE, 4012, id="a reframed pan that fits loosely in half of its frames"),
        pytest.param(MADE, 5001, id="a dissolve over an old cut"),
        pytest.param(MADE, 6003, id="a short part of a slow pan, reframed"),
        pytest.param(MADE, 6005, id="a dissolve inside one shot"),
        pytest.param(MADE, 6007, id="a reframed movie with slow pans"),
        pytest.param(TRAILER, 1001, id="near-black picture"),
        pytest.param(TRAILER, 2001, id="frames gained in a still"),
        pytest.param(TRAILER, 3002, id="half speed in slow picture, and a trim of one frame"),
        pytest.param(TRAILER, 3013, id="a dissolve into retimed black"),
        pytest.param(TRAILER, 5002, id="two frames gained at the head of a slow shot"),
        pytest.param(TRAILER, 5009, id="a trim inside a still, near a sudden change"),
        pytest.param(TRAILER, 6002, id="a moved shot that a new effect mostly hides"),
    ],
)
def test_an_edit_that_leaves_little_trace_gives_no_wrong_cue(film, seed):
    assert recut_score(film, seed)[1] == []


@pytest.mark.parametrize("seed", [3006, 3011])
def test_a_reframed_pan_is_fitted_to_the_right_frames(seed):
    counts, wrong = recut_score(MADE, seed)
    assert not wrong
    assert counts["exact"] >= 0.95 * counts["moving"] > 0


@pytest.mark.parametrize("crf", [24, 25, 27, 28])
def test_a_short_reframed_pan_gives_no_wrong_cue_however_it_is_coded(crf, tmp_path):
    assert trial(made_footage(4012, 16), 4012, tmp_path, crf)[1] == []
