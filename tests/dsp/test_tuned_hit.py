"""A hit's pitch, read as a tuner would: the highest peak of a long transform."""

import numpy as np
import pytest
from scipy import signal

from hitpoint.dsp.finish.chain import NEW_TAKE, finish_sound
from hitpoint.dsp.synth.engine import synthesise
from hitpoint.schema.sound import SoundFields
from hitpoint.sounds.recipes import recipe_for

RATE = 48_000
D1_HZ, F_SHARP2_HZ, A4_HZ = 36.708, 92.499, 440.0


def layers(seed=1, **fields):
    recipe = recipe_for(SoundFields(spread="Wild", **fields), seed)
    return synthesise(recipe, seed=seed, sample_rate=RATE, whoosh_s=0, length_s=3).layers


def spectrum(audio):
    tail = signal.resample_poly(audio[RATE // 5 :].mean(1), 1, 8)
    return np.fft.rfftfreq(2**19, 8 / RATE), abs(np.fft.rfft(tail, 2**19))


def cents_from(audio, hz):
    bins, levels = spectrum(audio)
    return 1200 * np.log2(bins[levels.argmax()] / hz)


def cents_from_an_octave_of(audio, hz):
    return (cents_from(audio, hz) + 600) % 1200 - 600


@pytest.mark.parametrize(("pitch", "hz"), [("D1", D1_HZ), ("F#2", F_SHARP2_HZ)])
def test_the_sub_rests_on_the_very_note(pitch, hz):
    assert abs(cents_from(layers(direction="punch", pitch=pitch)["sub"], hz)) < 5


def test_a_pitch_above_the_subs_range_is_the_rings():
    bell = layers(direction="a steel pipe", pitch="A4")
    assert abs(cents_from(bell["body"], A4_HZ)) < 5
    assert abs(cents_from(bell["sub"], A4_HZ / 8)) < 5


@pytest.mark.slow
@pytest.mark.parametrize(
    "fields",
    [
        {"style": "cinematic.colossal"},
        {"style": "cinematic.orchestral-strike"},
        {"style": "metal-debris.steel-collision"},
        {"style": "sci-fi.gravity-well"},
        {"direction": "timpani"},
        {"direction": "church bell"},
    ],
    ids=str,
)
def test_sub_body_and_their_sum_are_in_the_key_for_wild_seeds(fields):
    for seed in range(4):
        hit = layers(seed, key="D minor", **fields)
        for audio in (hit["sub"], hit["body"], sum(hit.values())):
            assert abs(cents_from_an_octave_of(audio, D1_HZ)) < 5, seed


@pytest.mark.slow
@pytest.mark.parametrize(
    "style",
    [
        "metal-debris.glass-splinter",
        "organic.stone-fracture",
        "organic.wood-leather",
        "sci-fi.plasma-rupture",
        "horror.organic-rupture",
    ],
)
def test_the_note_is_the_strongest_thing_in_a_noisy_hits_finished_tail(style):
    for seed in range(2):
        audio = finish_sound(layers(seed, style=style, key="D minor"), 0, RATE, NEW_TAKE).audio
        assert abs(cents_from_an_octave_of(audio[RATE // 2 :], D1_HZ)) < 5, seed


@pytest.mark.slow
def test_a_chord_takes_the_keys_mode():
    """The root's fifth harmonic is a major third in either mode, so the minor third tells them apart."""

    def minor_third(key):
        bins, levels = spectrum(layers(style="cinematic.orchestral-strike", key=key, pitch="D1")["body"])
        return np.square(levels[abs(bins / 174.614 - 1) < 0.01]).sum() / np.square(levels).sum()

    assert minor_third("D minor") > 5 * minor_third("D major")
