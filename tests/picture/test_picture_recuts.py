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
def scored(film):
    """Nine re-cuts, which between them have every disguise. No cue may be wrong and sure."""
    if film and not FILMS.is_dir():
        pytest.skip("../shared is not there")
    pictures = footage(FILMS / film, 256) if film else None
    counts = Counter()
    for seed in range(9):
        with TemporaryDirectory() as folder:
            own, wrong = trial(made_footage(seed, 16) if pictures is None else pictures, seed, Path(folder))
        counts += own + Counter(wrong=len(wrong))
    return counts


@pytest.mark.parametrize("film", [MADE, BATTLE, TRAILER])
def test_no_cue_is_wrong_without_review_and_new_effects_are_marked(film):
    counts = scored(film)
    assert (counts["wrong"], counts["moving"] > 2000) == (0, True)
    assert counts["marked"] >= 0.8 * counts["altered"] > 0


@pytest.mark.parametrize("film", [BATTLE, pytest.param(MADE, marks=MISSED), pytest.param(TRAILER, marks=MISSED)])
def test_cues_on_moving_picture_are_sure_and_exact(film):
    counts = scored(film)
    assert counts["exact"] >= 0.95 * counts["moving"]
