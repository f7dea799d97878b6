"""Random re-cuts with the truth known, and a cue on every frame of the old cut."""

from collections import Counter

import pytest

from refilm import footage, made_footage, trial
from support import SHARED

FILMS = SHARED / "data" / "picture"
pytestmark = pytest.mark.slow


def assert_target(trials):
    counts = Counter()
    for seed, (own, wrong) in trials.items():
        assert wrong == [], seed
        counts += own
    assert counts["moving"] > 2000
    assert counts["exact"] >= 0.95 * counts["moving"]
    assert counts["marked"] >= 0.8 * counts["altered"] > 0


def test_made_footage(tmp_path):
    assert_target({seed: trial(made_footage(seed, 16), seed, tmp_path) for seed in range(9)})


@pytest.mark.skipif(not FILMS.is_dir(), reason="../shared is not there")
def test_real_footage(tmp_path):
    films = [footage(FILMS / name, 256) for name in ("sintel-trailer.mp4", "tears-of-steel-battle.webm")]
    assert_target({seed: trial(films[seed % 2], seed, tmp_path) for seed in range(9)})
