"""Transients, flashes and sudden motion, and how they are ranked."""

from fractions import Fraction

import numpy as np
import pytest

from hitpoint.picture.fingerprint import GUIDE_RATE
from hitpoint.picture.hit_points import find_hits
from known_cuts import SIZE, fingerprint
from movies import shot

FPS = Fraction(24)


def bed(seconds, level=0.01):
    return np.random.default_rng(0).normal(0, level, seconds * GUIDE_RATE)


def strike(sound, sample, level, hz=None):
    age = np.arange(GUIDE_RATE // 4) / GUIDE_RATE
    wave = np.sin(2 * np.pi * hz * age) if hz else np.random.default_rng(sample).normal(0, 0.4, len(age))
    sound[sample : sample + len(age)] += level * wave * np.exp(-age / 0.05)


def found(pictures, sound=()):
    hits = find_hits(fingerprint(pictures, sound), FPS)
    return [(hit.seconds * FPS, [sign.kind for sign in hit.signs]) for hit in hits]


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("hz", [None, 90, 1000])
def test_transients_are_ranked_by_level_and_placed_within_a_millisecond(noise, hz):
    sound = bed(62, noise)
    levels = {20_011: 0.9, 479_990: 0.5, 3_217: 0.25}
    for sample, level in levels.items():
        strike(sound, sample, level, hz)
    samples = [hit.seconds * GUIDE_RATE for hit in find_hits(fingerprint([], sound), FPS)]
    assert samples == pytest.approx(list(levels), abs=GUIDE_RATE // 1000)


def test_steady_noise_a_swell_and_calm_picture_give_none():
    assert found(shot(1, 48, SIZE), bed(2, 0.2)) == []
    assert found([], bed(4, 0.3) * np.hanning(4 * GUIDE_RATE) ** 0.5) == []
    assert found([], np.zeros(10)) == []


def test_a_flash_and_a_jolt_are_hits_and_a_cut_alone_is_none():
    calm, wild = shot(1, 40, SIZE, 0.3) // 2, shot(2, 20, SIZE, 4)
    calm[12:15] += np.array([110, 60, 20], np.uint8)[:, None, None, None]
    pictures = np.concatenate([calm, np.repeat(wild[:1], 19, 0), wild])
    assert sorted(found(pictures)) == [(12, ["flash"]), (60, ["sudden_motion"])]


def test_a_white_frame_in_the_black_is_a_flash():
    pictures = np.zeros((30, SIZE[1], SIZE[0], 3), np.uint8)
    pictures[14] = 255
    assert [(frame, kinds[0]) for frame, kinds in found(pictures)] == [(14, "flash")]


def test_sound_and_picture_together_outrank_either_and_the_sound_gives_the_time():
    pictures, sound = shot(1, 72, SIZE, 0.3) // 2, bed(3)
    pictures[[24, 60]] += 100
    for sample in (4000, 8080):
        strike(sound, sample, 0.5, 1000)
    frames, kinds = zip(*found(pictures, sound), strict=True)
    assert kinds == (["transient", "flash"], ["transient"], ["flash"])
    assert frames == pytest.approx([24.24, 12, 60], abs=0.024)
