"""The braam, drone, downer and tick."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import tone_measures as measure
from scipy import signal

from hitpoint.dsp.finish.chain import NEW_TAKE, finish_sound
from hitpoint.dsp.onset import onset_offset_ms
from hitpoint.dsp.synth.engine import ALL_KINDS, synthesise
from hitpoint.dsp.synth.overdrive import overdriven
from hitpoint.dsp.synth.players import Wave, empty, harmonics_hz
from hitpoint.dsp.synth.recipe import CHOICES, RANGES, Recipe
from hitpoint.schema.sound import SoundFields
from hitpoint.schema.sound_kinds import KINDS
from hitpoint.sounds.recipes import recipe_for
from hitpoint.sounds.styles import builtin_presets
from hitpoint.sounds.words.directions import read_direction

RATE = 48_000
SHORT_S = {"braam": 1.5, "drone": 2, "downer": 1.2, "tick": 0.7}
STYLES = [name for name, preset in builtin_presets().items() if preset.style.kind in SHORT_S]
DRONES = [name for name in STYLES if name.startswith("drone.")]
TONICS_HZ = {"D minor": 293.665, "F# major": 369.994, "A": 440, "Bb minor": 466.164}
SPREADS = ("Subtle", "Different", "Wild")


def play(seed=1, *, rate=RATE, lead_s=0.0, length_s=None, numbers=None, **fields):
    recipe = replace(recipe_for(SoundFields(**fields), seed), **numbers or {})
    return synthesise(recipe, seed=seed, sample_rate=rate, whoosh_s=lead_s, length_s=length_s or SHORT_S[recipe.kind])


def mix(*arguments, **options):
    return sum(play(*arguments, **options).layers.values())


def note_hz(audio, kind):
    """A downer is on its note only before it falls."""
    return measure.strongest_hz(audio[: round(0.3 * RATE)] if kind == "downer" else audio, RATE)


def check_tuned_and_clean(style, seed):
    key = list(TONICS_HZ)[seed % 4]
    fields = {"style": style, "key": key, "spread": SPREADS[seed % 3]}
    sound = play(seed, **fields)
    finish = NEW_TAKE.but(read_direction(SoundFields(**fields)).finish)
    audio = finish_sound(sound.layers, 0, RATE, finish).audio
    off = measure.cents(note_hz(audio, sound.kind), TONICS_HZ[key])
    assert abs(off - 1200 * round(off / 1200)) < 5
    assert measure.peak_dbtp(audio) < -1
    assert np.abs(audio.mean(0)).max() < 2e-4
    assert np.abs(audio[[0, -1]]).max() < 1e-4
    assert measure.click_db(audio, RATE) < 10
    if KINDS[sound.kind].attack:
        assert abs(onset_offset_ms(sum(sound.layers.values()), RATE, 0)) <= 2


@pytest.mark.parametrize("style", ["braam.brass", "drone.tense", "downer.tape-stop", "tick.clock", "tick.heartbeat"])
def test_a_style_is_in_tune_clean_and_on_its_cue(style):
    check_tuned_and_clean(style, STYLES.index(style))


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_so_are_twenty_seeds_of_every_style(style):
    for seed in range(20):
        check_tuned_and_clean(style, seed)


def test_the_measure_of_clicks_finds_a_small_step():
    audio = mix(style="drone.dark")
    audio[RATE:] += 0.02
    assert measure.click_db(audio, RATE) > 10


@pytest.mark.slow
@pytest.mark.parametrize("kind", SHORT_S)
@pytest.mark.parametrize(("pitch", "hz"), [("D1", 36.708), ("C#3", 138.591), ("1234.5", 1234.5)])
def test_a_pitch_is_the_strongest_peak_in_its_own_octave_even_without_the_sub(kind, pitch, hz):
    layers = play(kind=kind, pitch=pitch).layers
    audio = sum(layer for name, layer in layers.items() if name not in ("sub", "rumble", "thump"))
    assert abs(measure.cents(note_hz(audio, kind), hz)) < 5


@pytest.mark.slow
@pytest.mark.parametrize("style", ["braam.brass", "braam.war-horn"])
def test_a_pitch_tracker_finds_a_braams_root(style):
    audio = mix(style=style, pitch="D2", length_s=2.5)
    assert abs(measure.cents(measure.tracked_hz(audio[RATE // 3 : RATE], RATE), 73.416)) < 5


@pytest.mark.parametrize("kind", ["braam", "drone"])
def test_the_third_is_that_of_the_keys_mode(kind):
    def minor_over_major_db(key):
        hz, power = signal.periodogram(mix(kind=kind, pitch="D2", key=key).mean(1), RATE, "hann")
        f4, f_sharp4 = (power[np.abs(hz - note) < 4].sum() for note in (349.23, 369.99))
        return 10 * np.log10(f4 / f_sharp4)

    assert minor_over_major_db("D minor") > minor_over_major_db("D major") + 10


@pytest.mark.parametrize("hz", [41.2, 987.77, 4186.0])
def test_a_player_has_nothing_between_its_harmonics_even_when_overdriven(hz):
    audio = empty(RATE)
    Wave.of(hz, hz / harmonics_hz(hz)).play(audio, level=1)
    assert measure.off_harmonics_db(audio[0], RATE, hz) < -75
    assert measure.off_harmonics_db(overdriven(audio, 1)[0], RATE, hz) < -65


@pytest.mark.parametrize("kind", SHORT_S)
def test_it_is_the_same_sound_at_every_rate_with_nothing_to_fold_back(kind):
    options = {"kind": kind, "pitch": "C7", "numbers": {"drive": 1}, "lead_s": 0.2, "length_s": 0.6}
    usual = mix(**options)
    for rate in (44_100, 192_000):
        other = mix(rate=rate, **options)
        converted = signal.resample(other, len(usual))
        assert np.square(converted - usual).sum() < 1e-5 * np.square(usual).sum()
    hz, power = signal.welch(other.mean(1), rate, ("kaiser", 14), 4096)
    assert power[hz > 22_050].sum() < 1e-8 * power.sum()


def test_a_braam_opens_holds_and_dies():
    audio = mix(style="braam.brass", length_s=4)
    levels = measure.levels_db(audio, RATE, 0.2)
    assert levels[:8].min() > levels.max() - 6
    assert levels[-2] < levels.max() - 40
    bands = measure.bands_db(play(style="braam.brass", length_s=4).layers["brass"], RATE, 0.05)
    brightness = bands[5] - bands[1]
    assert brightness[6:14].mean() > max(brightness[0], brightness[56:64].mean()) + 6


@pytest.mark.parametrize("style", ["downer.power-down", "downer.tape-stop", "downer.bass-dive"])
def test_a_downer_falls_to_rest_at_its_length(style):
    audio = mix(style=style, pitch="A3", length_s=2)
    notes = [measure.strongest_hz(audio[at : at + RATE // 6], RATE) for at in range(0, 3 * RATE // 2 + 1, RATE // 2)]
    assert notes == sorted(notes, reverse=True)
    assert notes[-1] < 110
    levels = measure.levels_db(audio, RATE, 0.05)
    assert levels[30] > levels.max() - 20
    assert levels[-1] < levels.max() - 35


@pytest.mark.parametrize(("style", "beats"), [("tick.clock", 1), ("tick.metronome", 1), ("tick.heartbeat", 2)])
def test_a_tick_is_one_stroke_and_a_heartbeat_two(style, beats):
    levels = measure.levels_db(mix(style=style), RATE, 0.02)
    peaks, _ = signal.find_peaks(np.r_[-200, levels], height=levels.max() - 30, prominence=12)
    assert len(peaks) == beats
    assert levels.argmax() <= 2
    assert levels[-5:].max() < levels.max() - 60


@pytest.mark.slow
@pytest.mark.parametrize("style", DRONES)
def test_a_drone_moves_never_loops_and_holds_its_level(style):
    audio = mix(style=style, key="D minor", length_s=60)
    levels = measure.levels_db(audio, RATE, 2)
    assert np.ptp(levels) < 5
    assert measure.levels_db(audio, RATE, 0.25)[[1, -2]].min() > np.median(levels) - 5
    bands = measure.bands_db(audio, RATE)[:, 2:-2]
    colour = bands - bands.mean(0)
    assert colour.std(1).mean() > 1.5
    assert measure.autocorrelation(colour)[4 * 5 : 4 * 40].max() < 0.7
    over_root = signal.sosfilt(signal.butter(6, 250, "highpass", fs=RATE, output="sos"), audio.mean(1))[::4]
    assert np.abs(measure.autocorrelation(over_root)[RATE // 2 : 10 * RATE]).max() < 0.4


def test_the_measure_of_loops_finds_one():
    bands = measure.bands_db(np.tile(mix(style="drone.dark", length_s=3), (4, 1)), RATE)
    assert measure.autocorrelation(bands - bands.mean(0))[8:24].max() > 0.95


def test_a_drone_with_a_lead_swells_in_and_is_full_on_its_cue():
    sound = play(kind="drone", lead_s=2, length_s=2)
    levels = measure.levels_db(sum(sound.layers.values()), RATE, 0.25)
    assert sound.hit_sample == 2 * RATE
    assert levels[0] + 10 < levels[2] < levels[5] - 5
    assert abs(levels[8] - np.median(levels[8:15])) < 3


@pytest.mark.slow
def test_a_longer_drone_begins_as_the_shorter_one_does():
    short, long = (mix(style="drone.tense", length_s=length_s)[: 4 * RATE].ravel() for length_s in (5, 8))
    assert np.corrcoef(short, long)[0, 1] > 0.95


@pytest.mark.slow
def test_the_longest_drone_takes_little_more_memory_than_its_layers():
    tracemalloc.start()
    layers = play(style="drone.metallic", rate=192_000, length_s=120).layers
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < 1.8 * sum(layer.nbytes for layer in layers.values())


@pytest.mark.parametrize("kind", SHORT_S)
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 24))])
def test_any_numbers_give_a_whole_sound(kind, seed):
    rng = np.random.default_rng(seed)
    numbers = {name: float(rng.choice(ends)) for name, ends in RANGES.items()}
    numbers |= {name: choices[rng.integers(len(choices))] for name, choices in CHOICES.items()}
    recipe = Recipe(**numbers | {"kind": kind})
    if seed % 3:
        recipe = ALL_KINDS[kind].tuned(recipe, (16, 4200)[seed % 3 - 1])
    lead_s, length_s = (0, 0.0123)[seed % 2], rng.choice([KINDS[kind].length_s[0], 0.777])
    sound = synthesise(recipe, seed=seed, sample_rate=44_100, whoosh_s=lead_s, length_s=length_s)
    assert sound.hit_sample == round(lead_s * 44_100)
    assert set(sound.layers) == set(KINDS[kind].layers) == set(ALL_KINDS[kind].describe(recipe, whoosh=False))
    for layer in sound.layers.values():
        assert layer.shape == (sound.hit_sample + round(length_s * 44_100), 2)
        assert layer.dtype == np.float32
        assert not layer[[0, -1]].any()
    assert measure.peak_dbtp(sum(sound.layers.values())) == pytest.approx(-3.5, abs=0.4)


@pytest.mark.slow
@pytest.mark.parametrize("kind", SHORT_S)
def test_it_heeds_every_number_that_it_says_it_reads(kind):
    style = "downer.tape-stop" if kind == "downer" else None
    recipe = recipe_for(SoundFields(kind=kind, style=style), 1)
    options = {"kind": kind, "style": style, "length_s": 0.5}
    usual = mix(numbers={"space": 0.3}, **options)
    for name in ALL_KINDS[kind].reads:
        others = RANGES.get(name) or CHOICES[name]
        far = others[-1] if name in CHOICES else max(others, key=lambda end: abs(end - getattr(recipe, name)))
        assert np.abs(mix(numbers={"space": 0.3, name: far}, **options) - usual).max() > 1e-3, name


@pytest.mark.parametrize(
    ("direction", "kind", "label"),
    [
        ("huge braam in D minor", "braam", "Braam"),
        ("massive low brass blast", "braam", "Braam"),
        ("distorted braaam", "braam", "Distorted"),
        ("distant viking war horn", "braam", "War horn"),
        ("tense drone", "drone", "Tense"),
        ("sub drone", "drone", "Sub"),
        ("ethereal pad", "drone", "Airy"),
        ("machine powering down", "downer", "Downer"),
        ("tape stop", "downer", "Tape stop"),
        ("slow bass dive", "downer", "Bass dive"),
        ("ticking clock", "tick", "Tick"),
        ("grandfather clock tick", "tick", "Tock"),
        ("racing heartbeat", "tick", "Heartbeat"),
        ("synth pulse", "tick", "Pulse"),
    ],
)
def test_words_choose_the_kind_and_its_style(direction, kind, label):
    reading = read_direction(SoundFields(direction=direction))
    assert (reading.kind, reading.label, reading.unknown_words, reading.notes) == (kind, label, [], [])


def test_words_of_two_styles_both_count():
    braam, drone = (
        recipe_for(SoundFields(direction=words), 1) for words in ("distorted synth braam", "tense metal drone")
    )
    assert min(braam.drive, braam.braam_synth, drone.drone_tension, drone.drone_metal) >= 0.7
