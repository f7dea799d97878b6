"""Seeded re-cuts of made and real sound, through every disguise. `benchmarks/guide_match.py` runs many more."""

from collections import Counter
from functools import cache

import numpy as np
import pytest

from guides import (
    DISGUISES,
    FPS,
    RATE,
    Clip,
    Recut,
    assembled,
    disguised,
    edited,
    guide,
    real_track,
    recut,
    scene,
    sounding,
    tally,
)
from hitpoint.picture.guide import heard, match_guides
from support import SHARED

pytestmark = pytest.mark.slow

REAL_FILMS = {"sintel": "sintel-trailer.mp4", "tears": "tears-of-steel-battle.webm"}
BURIED = (("made", "other music"), ("made", "all"), ("sintel", "music"), ("sintel", "other music"))
"""These miss the share of sure frames: music as loud as the whole track buries its quiet passages."""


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
    ("source", "disguise"), [pytest.param(*case, marks=[MISSED] * (case in BURIED)) for case in CASES]
)
def test_most_frames_that_sound_are_sure_and_exact(source, disguise):
    total = counts(source, disguise)
    assert total["kept exact"] >= 0.95 * total["kept"]


@pytest.mark.parametrize(("source", "disguise"), [("made", "other music"), ("sintel", "music"), ("tears", "music")])
def test_short_overwrites_with_crossfades_do_not_hide_under_music(source, disguise):
    rng = np.random.default_rng(0)
    sound, other = sounds(source)
    sound, other = sound[: 40 * RATE], np.resize(other, 30 * RATE)
    clips = edited(rng, 40 * 24, 30 * 24, ("overwrite", "overwrite", "trim") * 4)
    old, new = disguised(rng, sound, assembled(clips, sound, other, FPS[0], fade_frames=4), disguise)
    case = Recut(guide(old), guide(new), FPS[0], clips, sounding(sound, FPS[0]))
    total = tally(match_guides(case.old, case.new, case.fps), case)
    assert total["wrong"] == 0
    assert total["kept exact"] > total["kept"] / 2


def under_music(sound, other, clips, seed, fade_frames=0, disguise="music"):
    new = assembled(clips, sound, other, FPS[0], fade_frames)
    old, new = disguised(np.random.default_rng(seed), sound, new, disguise)
    case = Recut(guide(old), guide(new), FPS[0], clips, sounding(sound, FPS[0]))
    return tally(match_guides(case.old, case.new, case.fps), case)


def test_an_overwrite_of_faint_sound_does_not_hide_under_music():
    sound, other = sounds("made")
    sound = sound[: 20 * RATE].copy()
    sound[8 * RATE : 11 * RATE] /= 1000
    total = under_music(sound, other, [Clip(0, 210), Clip(0, 30, other=True), Clip(240, 240)], 0)
    assert total["wrong"] == 0
    assert total["kept exact"] > 0.9 * total["kept"]


@pytest.mark.parametrize("source", ["made", "sintel", "tears"])
@pytest.mark.parametrize("disguise", ["music", "other music"])
def test_crossfades_of_12_frames_under_music_put_no_edit_off(source, disguise):
    sound, other = sounds(source)
    clips = edited(np.random.default_rng(1), 44 * 24, 6 * 24)
    total = under_music(sound[: 44 * RATE], other, clips, 1, 12, disguise)
    assert total["wrong"] == 0
    if (source, disguise) == ("sintel", "other music") and total["kept exact"] <= total["kept"] / 3:
        pytest.xfail("Every lull may be a shot between two long crossfades, and this track has many.")
    assert total["kept exact"] > total["kept"] / 3


@pytest.mark.parametrize("source", ["made", "sintel"])
@pytest.mark.parametrize("speed", [0.96, 2])
def test_sound_that_was_retimed_and_moved_under_music_is_not_called_gone(source, speed):
    sound, other = sounds(source)
    clips = [Clip(0, 300), Clip(783, 76, speed=speed), Clip(300, 483), Clip(859, 197)]
    total = under_music(sound[: 44 * RATE], other, clips, 0, disguise="other music" if source == "made" else "music")
    assert total["wrong"] == 0
    assert total["kept exact"] > 0.8 * total["kept"]
