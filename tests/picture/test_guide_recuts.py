"""Seeded re-cuts of made and real sound, through every disguise. `benchmarks/guide_match.py` runs many more."""

from collections import Counter
from functools import cache

import pytest

from guides import DISGUISES, FPS, RATE, real_track, recut, scene, tally
from hitpoint.picture.guide import heard, match_guides
from support import SHARED

pytestmark = pytest.mark.slow

REAL_FILMS = {"sintel": "sintel-trailer.mp4", "tears": "tears-of-steel-battle.webm"}
BURIED = ("music", "other music", "all")
"""These may miss the share of sure frames: music as loud as the whole track buries its quiet passages."""


@cache
def sounds(source):
    if source == "made":
        return scene(0, 45), scene(1, 6)
    paths = [SHARED / "data" / "picture" / name for name in REAL_FILMS.values()]
    if not all(path.is_file() for path in paths):
        pytest.skip("../shared/data/picture is absent")
    sound, other = map(real_track, paths if source == "sintel" else paths[::-1])
    return sound, other[3 * RATE : 12 * RATE]


@cache
def counts(source, disguise):
    seed = DISGUISES.index(disguise) + len(source)
    case = recut(seed, *sounds(source), FPS[seed % 3], disguise)
    total = tally(match_guides(case.old, case.new, case.fps), case)
    places = case.places()
    for span in heard(case.old, case.new, case.fps):
        shift = span.shift_s * case.fps
        inner = range(span.start + 2, span.stop - 2)  # A crossfade is heard past the cut.
        right = [any(abs(shift - truth) <= 1 for truth in places[frame - round(shift)]) for frame in inner]
        total += Counter(heard=sum(right), misheard=len(right) - sum(right))
    return total


CASES = [
    *(("made", disguise) for disguise in DISGUISES),
    *(("sintel", disguise) for disguise in ("rides", "eq", "mp3", "44.1", "music", "other music")),
    *(("tears", disguise) for disguise in ("inverted", "aac", "vorbis", "crossfades", "music", "all")),
]
MISSED = pytest.mark.xfail(reason="Quiet passages are buried, and so unsure.")


@pytest.mark.parametrize(("source", "disguise"), CASES)
def test_no_frame_is_wrong_and_sure(source, disguise):
    total = counts(source, disguise)
    assert (total["wrong"], total["close"], total["misheard"]) == (0, 0, 0)
    assert total["heard"] > total["kept"] / 3


@pytest.mark.parametrize(
    ("source", "disguise"), [pytest.param(*case, marks=[MISSED] * (case[1] in BURIED)) for case in CASES]
)
def test_most_frames_that_sound_are_sure_and_exact(source, disguise):
    total = counts(source, disguise)
    assert total["kept exact"] >= 0.95 * total["kept"]
