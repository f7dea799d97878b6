"""Whooshes, risers and reverses, measured on the finished sound. `benchmarks/kinds.py` has the long sweep."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage, signal

from hitpoint.dsp.finish.chain import finish_sound
from hitpoint.dsp.synth.engine import ALL_KINDS, synthesise
from hitpoint.dsp.synth.recipe import RANGES
from hitpoint.schema.sound import SoundFields
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.sounds.design import Design
from hitpoint.sounds.lengths import UNFITTED, Fit
from hitpoint.sounds.sources.synth import Synth
from hitpoint.sounds.styles import builtin_presets

RATE = 48_000
FRAME = RATE / 60
MOVING = ("whoosh", "riser", "reverse")
STYLES = [name for name in builtin_presets() if name.split(".")[0] in MOVING]
ONE_OF_EACH = ["whoosh.plain", "riser.hybrid", "reverse.cymbal"]
slow = pytest.mark.slow


def designed(seed=1, rate=RATE, fit=UNFITTED, **fields):
    return Design(SoundFields(**fields), seed, rate, {}, fit=fit)


def finished(seed=1, rate=RATE, fit=UNFITTED, **fields):
    design = designed(seed, rate, fit, **fields)
    made = Synth("synth").make(design)
    cue = made.sound.hit_sample
    return finish_sound(made.sound.layers, cue, rate, design.finish_for(made)).audio.astype(float), cue


def loudest(audio, window_s):
    power = np.square(audio).sum(1)
    return ndimage.uniform_filter1d(power, round(window_s * RATE), mode="constant").argmax()


def level_db(audio):
    return 10 * np.log10(np.square(audio).mean() + 1e-30)


def centroid_hz(audio):
    hz, power = signal.welch(audio.sum(1), RATE, nperseg=2048)
    return 2 ** np.average(np.log2(hz[1:]), weights=power[1:])


def strongest_hz(audio, low_hz, high_hz):
    size = 2**21
    sizes = np.abs(np.fft.rfft(audio.sum(1) * np.hanning(len(audio)), size))
    first, last = (round(hz * size / RATE) for hz in (low_hz, high_hz))
    return (first + sizes[first:last].argmax()) * RATE / size


def cents_off(audio, hz):
    return abs(1200 * np.log2(strongest_hz(audio, hz / 1.2, hz * 1.2) / hz))


@pytest.mark.parametrize("style", [name if name in ONE_OF_EACH else pytest.param(name, marks=slow) for name in STYLES])
def test_every_style_is_highest_on_its_cue_and_clean(style):
    for seed, spread in enumerate(("Different", "Wild")):
        audio, cue = finished(seed, style=style, spread=spread, length_s=1)
        for window_s in (0.01, 0.03, 0.05) if style.startswith("reverse") else (0.01, 0.03, 0.05, 0.1):
            assert abs(loudest(audio, window_s) - cue) <= FRAME
        assert np.abs(signal.resample_poly(audio, 4, 1)).max() < 10 ** (-1 / 20)
        assert np.abs(audio.mean(0)).max() < 1e-3
        assert np.abs(audio[[0, 1, -2, -1]]).max() < 1e-3
        hz, power = signal.periodogram(audio, RATE, "hann", axis=0)
        assert power[hz > 22_000].sum() < 1e-6 * power.sum()


@pytest.mark.parametrize("lead_s, tail_s", [(0.1, 1.5), (1.5, 0.15)])
def test_a_whoosh_is_fitted_on_each_side_and_still_peaks_on_the_cue(lead_s, tail_s):
    design = designed(direction="whoosh", fit=Fit(lead_s, tail_s))
    sound = Synth("synth").make(design).sound
    audio = sum(sound.layers.values())
    assert (sound.hit_sample, len(audio)) == (round(lead_s * RATE), round((lead_s + tail_s) * RATE))
    for window_s in (0.01, 0.1):
        assert abs(loudest(audio, window_s) - sound.hit_sample) <= FRAME


@pytest.mark.parametrize("words, first", [("left to right", 0), ("from right to left", 1)])
def test_a_whoosh_crosses_the_way_that_its_words_say(words, first):
    for seed in range(3):
        audio, cue = finished(seed, direction=f"whoosh {words}")
        coming, going = audio[: cue - 2400], audio[cue + 2400 :]
        assert level_db(coming[:, first]) > level_db(coming[:, 1 - first]) + 5
        assert level_db(going[:, first]) < level_db(going[:, 1 - first]) - 5


def test_an_engine_falls_by_the_doppler_shift_of_its_speed():
    recipe = replace(designed(style="whoosh.car").recipe, voice_hz=200, pass_mach=0.2, pass_engine=1, pass_reach=12)
    rush = synthesise(recipe, seed=1, sample_rate=RATE, whoosh_s=1, length_s=1).layers["rush"]
    # The seed moves the speed by up to 15 %.
    assert strongest_hz(rush[9600:28_800], 215, 290) == pytest.approx(200 / 0.8, rel=0.04)
    assert strongest_hz(rush[-28_800:-9600], 140, 190) == pytest.approx(200 / 1.2, rel=0.04)


@slow
@pytest.mark.parametrize("style", [name for name in STYLES if name.startswith("riser")])
def test_a_riser_is_heard_throughout_and_grows_louder_and_brighter(style):
    audio, cue = finished(style=style, length_s=8)
    quarters = np.array_split(audio[:cue], 4)
    levels = [level_db(part) for part in quarters]
    assert levels == sorted(levels)
    assert 5 < levels[-1] - levels[0] < 20
    assert centroid_hz(quarters[-1]) > (1.1 if style == "riser.endless" else 1.8) * centroid_hz(quarters[0])
    assert level_db(audio[cue + RATE // 5 : cue + RATE]) < levels[-1] - 15


@slow
@pytest.mark.parametrize("style", ["riser.hybrid", "riser.tonal", "riser.strings", "riser.endless", "reverse.wash"])
@pytest.mark.parametrize("pitch, hz, length_s", [("D2", 73.416, 4), ("F#3", 184.997, 2), ("A4", 440, 0.5)])
def test_it_arrives_on_its_note(style, pitch, hz, length_s):
    audio, cue = finished(length_s=length_s, style=style, pitch=pitch, spread="Wild")
    assert cents_off(audio[cue - round(max(0.25, length_s / 5) * RATE) : cue], hz) < 5


@slow
@pytest.mark.parametrize("thing", ["cymbal", "piano", "metal hit", "bell", "door slam"])
def test_a_reversed_thing_is_in_tune(thing):
    audio, cue = finished(direction=f"reverse {thing}", pitch="D3", spread="Wild")
    assert cents_off(audio[cue - RATE : cue], 146.832) < 5


def test_a_riser_of_noise_says_that_it_has_no_pitch():
    assert any("no pitch" in note for note in designed(direction="noise riser", pitch="D3").reading.notes)
    assert not designed(direction="string riser", pitch="D3").reading.notes


def test_a_gliding_saw_does_not_alias():
    recipe = designed(style="riser.tonal", pitch="C7").recipe
    recipe = replace(recipe, harmony="fifths", top_hz=18_000)
    climb = synthesise(recipe, seed=1, sample_rate=RATE, whoosh_s=2, length_s=0.12).layers["climb"]
    hz, power = signal.periodogram(climb[round(1.55 * RATE) : round(1.85 * RATE), 0], RATE, "blackmanharris")
    between = np.abs((hz / recipe.voice_hz + 0.5) % 1 - 0.5) > 0.15
    assert power[between].sum() < 1e-6 * power.sum()


@slow
@pytest.mark.parametrize("style", ["riser.hybrid", "riser.noise", "riser.strings"])
def test_a_longer_riser_is_the_same_gesture(style):
    def picture(seed, lead_s):
        audio, cue = finished(seed, style=style, fit=Fit(lead_s))
        parts = np.array_split(audio[:cue].sum(1), 12)[2:]
        return 10 * np.log10([signal.welch(part, RATE, nperseg=2048)[1][4:200] for part in parts])

    first = picture(1, 4)
    stretched, *others = (np.std(first - picture(seed, 5.5)) for seed in (1, 2, 3, 4))
    assert stretched < min(others)


@pytest.mark.parametrize("direction", ["reverse cymbal", "reverse wood knock"])
def test_a_reverse_swells_through_its_length_and_is_silent_a_frame_after_the_cue(direction):
    audio, cue = finished(direction=direction, length_s=2)
    levels = [level_db(part) for part in np.array_split(audio[:cue], 4)]
    assert levels == sorted(levels)
    assert levels[-1] - levels[1] < 25
    assert not audio[cue + round(FRAME) :].any()


@slow
def test_the_longest_reverse_stops_as_sharply_as_a_short_one():
    audio, cue = finished(direction="reverse cymbal", length_s=30)
    assert abs(loudest(audio, 0.05) - cue) <= FRAME


def test_a_short_deep_reverse_has_no_offset():
    audio, _ = finished(direction="reverse big drum", length_s=0.1)
    assert np.abs(audio.mean(0)).max() < 1e-4


@slow
def test_a_reversed_thing_keeps_its_colour():
    glass, drum = (centroid_hz(finished(direction=f"reverse {thing}")[0]) for thing in ("glass", "big drum"))
    assert glass > 4 * drum


@pytest.mark.parametrize("style", ONE_OF_EACH)
@pytest.mark.parametrize("rate", [44_100, 96_000])
def test_it_is_the_same_sound_at_every_rate(style, rate):
    usual, other = (
        sum(Synth("synth").make(designed(rate=at, style=style, length_s=0.6)).sound.layers.values())
        for at in (RATE, rate)
    )
    converted = signal.resample_poly(other, RATE, rate, window=("kaiser", 9))[: len(usual)]
    assert level_db(converted - usual[: len(converted)]) < level_db(usual) - 35


@slow
@pytest.mark.parametrize("style", STYLES)
def test_any_recipe_and_any_fit_gives_a_finite_sound_of_that_length(style):
    rng = np.random.default_rng(STYLES.index(style))
    recipe = designed(style=style).recipe
    for lead_s, tail_s in ((0, 0.3), (0.3, 0), (0.013, 0.007), (0.41, 0.9)):
        wild = replace(recipe, **{name: ends[rng.integers(2)] for name, ends in RANGES.items()})
        if recipe.kind == "reverse" and rng.random() < 0.5:
            wild = replace(wild, reverse_of="hit")
        wild = ALL_KINDS[wild.kind].tuned(wild, rng.choice([16.0, 4200.0]).item()) if wild.in_tune else wild
        sound = synthesise(wild, seed=1, sample_rate=44_100, whoosh_s=lead_s, length_s=tail_s)
        assert set(sound.layers) <= set(KINDS[recipe.kind].layers)
        for audio in sound.layers.values():
            assert audio.shape == (round(lead_s * 44_100) + round(tail_s * 44_100), 2)
            assert audio.dtype == np.float32
            assert np.isfinite(audio).all()


@pytest.mark.parametrize(
    "direction, label",
    [
        ("sword swing", "Sword swish"),
        ("an arrow flies by", "Arrow"),
        ("punch whoosh", "Staff swing"),
        ("a blade cutting through the air", "Sword swish"),
        ("a car drives past", "Car"),
        ("jet passes overhead", "Jet"),
        ("violins rising", "String riser"),
        ("shepard tone", "Endless riser"),
        ("cymbal swell", "Cymbal swell"),
        ("reverse reverb", "Reverse wash"),
    ],
)
def test_words_choose_the_style(direction, label):
    assert designed(direction=direction).label == label
