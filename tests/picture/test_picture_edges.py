"""Tiny and odd pairs of movies. Each gives a match that holds together, or is refused as unrelated."""

import numpy as np
import pytest

from hitpoint.picture.fingerprint import Fingerprint
from hitpoint.schema.errors import HitpointError
from movies import shot
from refilm import RATE, compared

pytestmark = pytest.mark.slow
SEEDS = 60
SPEED_PAST_THE_END = 266


def fingerprint(parts):
    luma = np.concatenate(parts)
    chroma = np.full((len(luma), 2, 9, 16), 128, np.uint8)
    return Fingerprint("0" * 32, "cut", RATE, None, luma, chroma, 16 / 9, np.zeros(0, np.int16))


def edited(shots, rng):
    parts = []
    for _ in range(rng.integers(1, 5)):
        frames = shots[rng.integers(len(shots))]
        first = rng.choice([0, 0, rng.integers(len(frames) - 2)])
        part = frames[first : first + rng.choice([2, 5, 20, 60])]
        speed = rng.choice([1, 1, 1, 0.3, 0.8, 1.5, 2, 3])
        part = part[np.arange(0, len(part), speed).astype(int)][:: rng.choice([1, 1, 1, -1])]
        parts.append((part * np.linspace(rng.choice([0, 1, 1]), 1, len(part))[:, None, None]).astype(np.uint8))
    return fingerprint(parts)


def check(seed):
    rng = np.random.default_rng(seed)
    shots = [shot(seed + n, 60, (64, 36), pace)[..., 1] for n, pace in enumerate(rng.choice([0, 1, 2, 2], 2))]
    shots += [np.full_like(shots[0], rng.choice([0, 255]))] * (seed % 3 == 0)
    old, new = edited(shots, rng), edited(shots, rng)
    try:
        comparison = compared(old, new)
    except HitpointError as error:
        assert "no picture in common" in error.message
        return 0
    found = comparison.new.top.shots
    assert [shot.start for shot in found] == [0, *(shot.stop for shot in found[:-1])]
    assert found[-1].stop == len(new.luma)
    for frame in range(len(old.luma)):
        for anchor in ("action", None):
            assert 0 <= comparison.follow(frame, anchor).frame < len(new.luma)
    return 1


def test_any_pair_of_movies_gives_a_whole_cut():
    assert sum(map(check, [*range(SEEDS), SPEED_PAST_THE_END])) > SEEDS / 3
