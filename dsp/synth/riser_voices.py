"""The pitched part of a riser: a stack of saws, a string section, or a Shepard tone."""

from dataclasses import dataclass

import numpy as np

from .crest import Clock
from .gliding import played, wave
from .noise import GRID_HZ, bell, low_pass, moving_filter
from .parts import Rng, panned, rise
from .recipe import Recipe

_CHORDS = {
    # Semitones over the root, and the gain of each.
    "fifths": {0: 1.0, 12: 0.6, 19: 0.35, 24: 0.3},
    "minor": {0: 1.0, 12: 0.6, 19: 0.35, 27: 0.3},
    "major": {0: 1.0, 12: 0.6, 19: 0.35, 28: 0.3},
    "cluster": {0: 1.0, 13: 0.5, 18: 0.45, 23: 0.35},
}
_HIGHEST_NOTE_HZ = 6000
_DESKS = 4
_SHEPARD_OCTAVES = 7
_SHEPARD_LOWEST_HZ = 30
_SHEPARD_OCTAVE_S = 3.0


@dataclass(frozen=True)
class Climb:
    clock: Clock
    progress: np.ndarray
    """From 0 at the start to 1 on the cue."""
    left: np.ndarray
    """The share of the climb in pitch that is still to come."""
    loose: np.ndarray
    """From 1 to 0: how much of their detuning and vibrato the voices keep."""


def saws(recipe: Recipe, rng: Rng, climb: Climb) -> np.ndarray:
    """Each note is one true voice between two detuned ones, under a resonant filter that opens."""
    clock = climb.clock
    bend = np.exp2(-recipe.riser_octaves * climb.left)
    audio = np.zeros((2, clock.frames), np.float32)
    for note_hz, gain in _notes(recipe):
        cents = rng.uniform(10, 18) * (1 + recipe.rough)
        for seat in (0, -1, 1):
            hz = note_hz * bend * (1 + seat * cents / 1731 * climb.loose)
            voice = played(wave(rng, note_hz, fall=1.0), clock, hz) * gain
            audio += panned(voice * (1 - 0.6 * abs(seat)), 1.3 * seat * recipe.width)
    return _opened(recipe, climb, audio, resonance=1.5)


def strings(recipe: Recipe, rng: Rng, climb: Climb) -> np.ndarray:
    """Every desk slides up at its own pace, with its own vibrato and tremolo, and they meet at the top."""
    clock = climb.clock
    audio = np.zeros((2, clock.frames), np.float32)
    for note_hz, gain in _notes(recipe):
        for desk in range(_DESKS):
            octaves = -recipe.riser_octaves * rng.uniform(0.85, 1.15) * climb.left ** np.float32(rng.uniform(0.85, 1.3))
            vibrato = np.sin(np.float32(2 * np.pi * rng.uniform(5, 7)) * clock.time + np.float32(rng.uniform(0, 6)))
            cents = (rng.normal(0, 8) + 12 * vibrato + 6 * clock.wander(rng, 9)) * climb.loose
            voice = played(wave(rng, note_hz, fall=0.9, uneven=0.4), clock, note_hz * np.exp2(octaves + cents / 1200))
            bow = 1 + (0.15 + 0.5 * recipe.rough) * clock.wander(rng, rng.uniform(18, 28)) * climb.loose
            # The wood favours the upper notes, so they are played more softly, and the root stays the strongest.
            level = gain**1.5 * (0.4 if desk else 1)
            audio += panned(voice * bow * level, recipe.width * rng.uniform(-1, 1) * (desk > 0))
    # The air inside a violin, its plates, and the hill of its bridge.
    wood = 0.5 + bell(280, 0.4) + 1.2 * bell(500, 0.5) + 1.6 * bell(rng.uniform(2300, 2900), 0.9)
    return _opened(recipe, climb, audio, resonance=0, colour=wood)


def shepard(recipe: Recipe, rng: Rng, climb: Climb) -> np.ndarray:
    """Voices an octave apart. Each fades in at the bottom and out at the top, so the whole never gets higher."""
    clock = climb.clock
    lowest_hz = _SHEPARD_LOWEST_HZ * 2 ** (np.log2(recipe.voice_hz / _SHEPARD_LOWEST_HZ) % 1)
    octaves = -recipe.riser_octaves / 2 * max(clock.lead_s / _SHEPARD_OCTAVE_S, 1) * climb.left
    audio = np.zeros((2, clock.frames), np.float32)
    for voice in range(_SHEPARD_OCTAVES):
        place = (voice + octaves) % _SHEPARD_OCTAVES
        hz = lowest_hz * np.exp2(place)
        level = np.sin(np.float32(np.pi / _SHEPARD_OCTAVES) * place) ** 2
        table = wave(rng, lowest_hz * 2**_SHEPARD_OCTAVES / 1.4, fall=1.3)
        beside = played(table, clock, hz * (1 + rng.choice([-0.006, 0.006]).item() * climb.loose))
        audio += np.stack([played(table, clock, hz), 0.5 * recipe.width * beside]) * level
    return _opened(recipe, climb, audio, resonance=0)


def _notes(recipe: Recipe) -> list[tuple[float, float]]:
    notes = [(recipe.voice_hz * 2 ** (step / 12), gain) for step, gain in _CHORDS[recipe.harmony].items()]
    return notes[:1] + [(hz, gain) for hz, gain in notes[1:] if hz < _HIGHEST_NOTE_HZ]


def _opened(
    recipe: Recipe, climb: Climb, audio: np.ndarray, *, resonance: float, colour: np.ndarray | float = 1.0
) -> np.ndarray:
    progress = climb.clock.at_knots(climb.progress)
    corner_hz = np.maximum(recipe.top_hz * 2 ** (3.2 * (progress - 1)), 250)
    tilt = np.maximum(GRID_HZ / 500, 1) ** ((2 - recipe.body_fall_db) / 6)
    peak = 1 + resonance * bell(corner_hz, 0.5) + 3 * recipe.shimmer * rise(progress, 1) * bell(7000, 1.5)
    return moving_filter(audio, climb.clock.knots, low_pass(corner_hz, 1.5) * peak * tilt * colour)
