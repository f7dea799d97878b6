from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage, signal

from hitpoint.dsp.onset import onset_offset_ms
from hitpoint.dsp.synth.engine import ALL_KINDS, synthesise
from hitpoint.dsp.synth.kind import PEAK_DBTP, WHOOSH_LEVEL
from hitpoint.dsp.synth.recipe import CHOICES, RANGES, Recipe
from hitpoint.schema.sound import SoundFields
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.sounds.recipes import recipe_for
from hitpoint.sounds.styles import builtin_presets
from support import true_peak_db

RATE, HIT = 48_000, 19_200
LAYERS = KINDS["hit"].layers
COLOSSAL = "cinematic.colossal"
STYLES = [style for style, preset in builtin_presets().items() if preset.recipe.kind == "hit"]
every_style = pytest.mark.parametrize("style", STYLES)


def play(recipe, *, seed=1, sample_rate=RATE, whoosh_s=0.4, length_s=2.0, **options):
    return synthesise(recipe, seed=seed, sample_rate=sample_rate, whoosh_s=whoosh_s, length_s=length_s, **options)


@cache
def make(style=COLOSSAL, seed=1, **options):
    return play(recipe_for(SoundFields(style=style), seed), seed=seed, **options)


def attack(sound):
    return sum(audio for name, audio in sound.layers.items() if name != "whoosh")


def mix(sound):
    return attack(sound) + WHOOSH_LEVEL * sound.layers["whoosh"]


def energy(audio, low_hz=0, high_hz=np.inf, rate=RATE):
    hz = np.fft.rfftfreq(len(audio), 1 / rate)
    return np.sum(abs(np.fft.rfft(audio.astype(float), axis=0)[(hz >= low_hz) & (hz < high_hz)]) ** 2)


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def power(audio, window_s=0.02):
    return ndimage.uniform_filter1d(np.square(audio, dtype=float).sum(1), round(window_s * RATE)).clip(1e-20)


def length_to_minus_40_s(sound):
    level = power(attack(sound))
    return (np.flatnonzero(level > 1e-4 * level.max())[-1] - sound.hit_sample) / RATE


@every_style
def test_five_distinct_layers_strike_on_the_hit(style):
    sound = make(style)
    assert (tuple(sound.layers), sound.hit_sample) == (LAYERS, HIT)
    for audio in sound.layers.values():
        assert (audio.shape, audio.dtype) == ((HIT + 2 * RATE, 2), np.float32)
        assert abs(audio).max() > 1e-4
    assert all(abs(likeness(*pair)) < 0.7 for pair in combinations(sound.layers.values(), 2))
    assert not attack(sound)[:HIT].any()
    assert 0 <= onset_offset_ms(attack(sound), RATE, HIT) <= 2
    assert true_peak_db(mix(sound)) == pytest.approx(PEAK_DBTP, abs=0.3)


@every_style
def test_no_dc_no_ultrasound_and_no_clicks_at_the_ends(style):
    sound = make(style)
    assert energy(mix(sound), 20_000) < 1e-6 * energy(mix(sound))
    for audio in sound.layers.values():
        assert abs(audio.mean(0)).max() < 1e-4
        assert abs(audio[:4]).max() < 1e-4
        assert abs(audio[-48:]).max() < 1e-4
    assert abs(attack(sound)[HIT]).max() < 0.02


@every_style
def test_bass_is_mono_and_the_sub_adds_to_the_body(style):
    layers, (left, right) = make(style).layers, mix(make(style)).T
    assert energy(left - right, 0, 120) < 0.01 * energy(left + right, 0, 120)
    assert np.array_equal(*layers["sub"].T)
    assert likeness(layers["sub"], layers["body"]) > 0


def test_the_sub_falls_and_has_harmonics_for_small_speakers():
    sub = make("sub-minimal.pure-low-drop").layers["sub"][HIT:, 0]
    early, late = (abs(np.fft.rfft(part, RATE)).argmax() for part in (sub[: RATE // 4], sub[RATE:]))
    assert early > 1.3 * late
    assert energy(sub, 120) > 0.01 * energy(sub)


@every_style
def test_the_whoosh_peaks_on_the_hit(style):
    level = power(make(style).layers["whoosh"], 0.03)
    assert abs(level.argmax() - HIT) < 0.04 * RATE
    assert level[HIT // 4] < 0.05 * level.max()


def test_the_body_is_centred_and_the_tail_is_wide():
    above_bass = signal.sosfilt(signal.butter(4, 300, "highpass", fs=RATE, output="sos"), attack(make()), axis=0)
    assert likeness(*above_bass[HIT : HIT + RATE // 20].T) > 0.75
    assert likeness(*above_bass[HIT + RATE // 2 :].T) < 0.5


def test_the_seed_decides_the_sound():
    again = play(recipe_for(SoundFields(style=COLOSSAL), 1))
    assert all(np.array_equal(again.layers[name], make().layers[name]) for name in LAYERS)
    assert abs(likeness(mix(make()), mix(make(seed=2)))) < 0.5


@pytest.mark.parametrize("rate", [44_100, 88_200, 96_000])
def test_a_seed_is_the_same_sound_at_every_rate(rate):
    style = "metal-debris.glass-splinter"
    sound = make(style, sample_rate=rate)
    assert sound.hit_sample == round(0.4 * rate)
    assert energy(mix(sound), 20_000, rate=rate) < 1e-6 * energy(mix(sound), rate=rate)
    for name, audio in make(style).layers.items():
        assert likeness(signal.resample(sound.layers[name], len(audio)), audio) > 0.999


def test_styles_differ_by_more_than_an_equaliser():
    def shape_db(style):
        """Each octave's level over time, less its mean, which is all that an equaliser could change."""
        hz, _, frames = signal.stft(mix(make(style))[:, 0], RATE, nperseg=4096)
        bands = np.array([np.sum(abs(frames[(hz >= low) & (hz < 2 * low)]) ** 2, 0) for low in 30 * 2 ** np.arange(9)])
        level = 10 * np.log10(bands / bands.max(1, keepdims=True) + 1e-6)
        return level - level.mean(1, keepdims=True)

    shapes = {style: shape_db(style) for style in STYLES}
    for first, second in combinations(shapes, 2):
        assert np.std(shapes[first] - shapes[second]) > 3, (first, second)


@pytest.mark.parametrize("whoosh_s", [0, 0.001, 1.2])
def test_whoosh_s_moves_the_hit_and_leaves_the_strike_alone(whoosh_s):
    sound = make(whoosh_s=whoosh_s)
    assert sound.hit_sample == round(whoosh_s * RATE)
    assert ("whoosh" in sound.layers) == (whoosh_s > 0)
    assert likeness(attack(sound)[sound.hit_sample :], attack(make())[HIT:]) > 0.9999


def test_length_s_stretches_a_big_sound_and_not_a_small_one():
    short, long = (make(whoosh_s=0, length_s=length_s) for length_s in (1, 6))
    assert (len(attack(short)), len(attack(long))) == (RATE, 6 * RATE)
    assert length_to_minus_40_s(long) > 3 * length_to_minus_40_s(short)
    short, long = (make("sub-minimal.dry-punch", whoosh_s=0, length_s=length_s) for length_s in (1, 6))
    assert length_to_minus_40_s(long) == pytest.approx(length_to_minus_40_s(short), rel=0.05)


def test_coherent_is_the_same_hit_as_one_layer():
    sound = make(coherent=True)
    assert tuple(sound.layers) == ("whoosh", "body")
    assert 0 <= onset_offset_ms(sound.layers["body"], RATE, HIT) <= 2
    assert likeness(sound.layers["body"], attack(make())) > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(8))
def test_recipes_at_the_ends_of_their_ranges_play(seed, kind):
    rng = np.random.default_rng(seed)
    numbers = {name: float(rng.choice(ends)) for name, ends in RANGES.items()}
    kinds = {name: choices[seed % len(choices)] for name, choices in CHOICES.items()} | {"kind": kind}
    sound = play(replace(Recipe(), **numbers, **kinds), seed=seed, whoosh_s=0.2, length_s=1)
    total = mix(sound) if sound.kind == "hit" else sum(sound.layers.values())
    assert true_peak_db(total) == pytest.approx(PEAK_DBTP, abs=0.5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_plays_and_describes_the_layers_of_its_row(kind):
    recipe = Recipe(kind=kind)
    sound = synthesise(recipe, seed=1, sample_rate=48000, whoosh_s=0.1, length_s=1)
    described = ALL_KINDS[kind].describe(recipe, whoosh=True)
    assert set(described) == set(KINDS[kind].layers)
    assert set(sound.layers) == {layer for layer, what in described.items() if what != "none"}
    assert set(KINDS[kind].attack) <= set(sound.layers)
    assert (sound.kind, sound.hit_sample) == (kind, 4800)
    assert {len(audio) for audio in sound.layers.values()} == {52800}
