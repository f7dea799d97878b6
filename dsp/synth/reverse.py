"""The reverse: something that rings away, played backwards, so that it swells and stops dead on the cue."""

from dataclasses import replace

import numpy as np

from ...schema.sound import Layer
from ...schema.sound_kinds import KINDS
from .crest import Clock, at_session_rate, crested, gain_of, steadied, steadying
from .cymbal import cymbal
from .gliding import driven, played, wave
from .hit import Hit
from .kind import Kind, LayeredSound
from .noise import GRID_HZ, PINK, bell, coloured, high_pass, low_pass, moving_filter, uneven
from .parts import RATE, Rng, convolved, decay, frames_in, panned, rise, seconds, with_energy
from .recipe import RANGES, Recipe

_NAMES = {
    "cymbal": "a crash cymbal, backwards",
    "wash": "the reverb of a large hall, backwards",
    "breath": "air drawn in through a narrowing gap",
    "hit": "the hit and its reverb, backwards",
}
_LONGEST_HIT_S = 12
_THIRDS = {"minor": 27, "major": 28}
_OVERHANG_S = KINDS["reverse"].release_s
"""It stops this long after the cue, which is under a frame. A meter then finds its top on the cue, and not before."""
_STOP_S = 0.004
_NOTE_SHARE = 0.5


class Reverse(Kind):
    def root_hz(self, recipe: Recipe) -> float:
        return Hit().root_hz(recipe) if recipe.reverse_of == "hit" else recipe.voice_hz

    def tuned(self, recipe: Recipe, hz: float) -> Recipe:
        return super().tuned(Hit().tuned(recipe, hz) if recipe.reverse_of == "hit" else recipe, hz)

    def play(
        self, recipe: Recipe, seed: int, sample_rate: int, whoosh_s: float, length_s: float, coherent: bool
    ) -> LayeredSound:
        clock = Clock.around(whoosh_s, length_s)
        rng, for_note = np.random.default_rng(seed).spawn(2)
        # How far the forward sound has decayed: 1 at the start, and 0 on the cue.
        age = np.clip(-clock.time / np.float32(clock.lead_s), 0, 1)
        layers = _of_hit(recipe, seed, rng, clock) if recipe.reverse_of == "hit" else _of_noise(recipe, rng, clock, age)
        gain = steadying(np.sum(list(layers.values()), axis=0), min(0.03 + 0.03 * clock.lead_s, 0.2))
        layers = {name: audio * gain for name, audio in layers.items()}
        if recipe.in_tune:
            share = _NOTE_SHARE * (0.4 + 0.6 * recipe.ring if recipe.reverse_of == "hit" else 1)
            layers = {name: audio * (1 - share) ** 0.5 for name, audio in layers.items()}
            layers["swell"] += share**0.5 * _note(recipe, for_note, clock, age)
        level = gain_of(-recipe.reverse_swell_db * (0.88 * age + 0.12 * np.sqrt(age)))
        entry = rise(clock.time + clock.lead_s, 0.15 * clock.lead_s)
        ends = entry * rise(min(clock.tail_s, _OVERHANG_S) - clock.time, _STOP_S)
        return at_session_rate(crested(layers, clock, level, ends=ends), clock, sample_rate, whoosh_s, length_s)

    @staticmethod
    def describe(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
        return {
            "swell": _NAMES[recipe.reverse_of] + (", with a ringing note" if recipe.in_tune else ""),
            "rumble": "low air that gathers at the end" + (", faint" if recipe.sub_db < -14 else ""),
            "air": "its crack and debris" if recipe.reverse_of == "hit" else "hiss that opens at the end",
        }


def _of_noise(recipe: Recipe, rng: Rng, clock: Clock, age: np.ndarray) -> dict[Layer, np.ndarray]:
    """Highs die first in anything that rings, so backwards they come last."""
    for_source, for_colour, for_low, for_air, for_gusts = rng.spawn(5)
    aged = clock.at_knots(age)
    tilt = np.maximum(GRID_HZ / recipe.body_hz, 1) ** (-recipe.body_fall_db / 6) * high_pass(recipe.body_hz, 1.5)
    response = PINK * tilt * low_pass(recipe.top_hz * 2 ** (-2.6 * aged**0.7), 1.5) * uneven(for_colour, 2.5)
    if recipe.reverse_of == "breath":
        first_hz = 2 * recipe.body_hz * 2 ** (-2 * aged**0.6)
        response *= 0.3 + np.sum([bell(step * first_hz, 0.2) for step in (1, 2.3, 3.7, 5.4)], axis=0)
    clear_of_note = 1 - 0.9 * recipe.in_tune * bell(recipe.voice_hz, 0.8)
    delay_s = 0.0004 + 0.004 * aged
    response *= 1 + 0.85 * recipe.sweep * np.cos(2 * np.pi * GRID_HZ * delay_s) * low_pass(4 / delay_s)
    if recipe.reverse_of == "cymbal":
        source = cymbal(for_source, clock, 1 - age, recipe.width)
    else:
        source = clock.noise(for_source, recipe.width)
    source *= np.exp(0.3 * recipe.rough * clock.wander(for_gusts, 40))
    source *= 1 + 0.8 * recipe.sub_wobble * np.cos(clock.phase(14 - 10 * age))
    bass = bell(1.4 * recipe.sub_hz * 2 ** (-0.5 * aged), 1.3) ** 2 * PINK * high_pass(26, 4)
    low = moving_filter(clock.noise(for_low, 0), clock.knots, bass * clear_of_note)
    hiss = high_pass(0.6 * recipe.top_hz) * low_pass(1.6 * recipe.top_hz * 2**-aged) * PINK
    air = steadied(moving_filter(clock.noise(for_air, recipe.width), clock.knots, hiss), 0.1)
    return {
        "swell": driven(steadied(moving_filter(source, clock.knots, response * clear_of_note), 0.1), recipe),
        "rumble": steadied(low, 0.2) * 10 ** (min(recipe.sub_db, 6) / 20) * (1 - age),
        "air": air * (0.2 + 0.6 * recipe.shimmer) * (1 - age) ** 4,
    }


def _of_hit(recipe: Recipe, seed: int, rng: Rng, clock: Clock) -> dict[Layer, np.ndarray]:
    """What rings is made to ring for the whole length. A reverb carries what cannot, such as a knock."""
    length_s = min(max(clock.lead_s, 0.3), _LONGEST_HIT_S)
    longer = {
        name: min(getattr(recipe, name) * max(1, 0.6 * length_s / max(recipe.ring_s, 1)), RANGES[name][1])
        for name in ("ring_s", "other_s", "voice_s")
    }
    hit = Hit().play(replace(recipe, swell_ms=0, **longer), seed, RATE, 0, length_s, False).layers
    frames = min(clock.cue + frames_in(_OVERHANG_S), clock.frames)
    time = seconds(frames)
    colour = np.stack([high_pass(130) * low_pass(9000, 1)] * 2)
    hall = coloured(rng, colour, frames) * np.array([[1], [recipe.width]], np.float32)
    hall = with_energy(hall * decay(time, 1.5 * clock.lead_s) * rise(time, 0.02), 0.6 / RATE)
    parts: dict[Layer, tuple[Layer, ...]] = {"swell": ("body",), "rumble": ("sub",), "air": ("crack", "debris")}
    layers: dict[Layer, np.ndarray] = {}
    for name, struck in parts.items():
        left, right = np.sum([hit[part] for part in struck], axis=0).T
        dry = np.stack([left + right, left - right])[:, :frames] / 2
        forwards = convolved(dry[0], hall, frames)
        forwards[:, : dry.shape[1]] += dry
        layers[name] = np.pad(forwards[:, ::-1], ((0, 0), (0, clock.frames - frames)))
    return layers


def _note(recipe: Recipe, rng: Rng, clock: Clock, age: np.ndarray) -> np.ndarray:
    """Struck strings on the root, its octave and the key's third, whose upper partials come in last.

    A hit is tuned already, but may die too soon to have a pitch. Its lowest mode is carried on, with few overtones.
    """
    if recipe.reverse_of == "hit":
        mode = played(wave(rng, recipe.mode_hz, fall=2.5), clock, np.full(clock.frames, recipe.mode_hz))
        return panned(mode, 0.0)
    steps = {0: 1.0, 12: 0.5} | ({_THIRDS[recipe.harmony]: 0.25} if recipe.harmony in _THIRDS else {})
    audio = np.zeros((2, clock.frames), np.float32)
    for step, gain in steps.items():
        hz = min(recipe.voice_hz * 2 ** (step / 12), 12_000)
        string = played(wave(rng, hz, fall=1.2), clock, np.full(clock.frames, hz))
        audio += panned(gain * string, recipe.width * rng.uniform(-0.5, 0.5) * (step > 0))
    corner_hz = recipe.voice_hz + 0.5 * recipe.top_hz * 2 ** (-3.5 * clock.at_knots(age) ** 0.6)
    return steadied(moving_filter(audio, clock.knots, low_pass(corner_hz)), 0.15)
