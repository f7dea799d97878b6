"""The pitched parts of a drone."""

import numpy as np

from .noise import PINK, bell, low_pass
from .parts import Rng
from .players import Curve, Wave, chord_hz, drift, empty, harmonics_hz, resonance, speed_of, with_power
from .recipe import Recipe
from .wind import wind

_CLASHES = {
    # Semitones over a root, in pairs that rub. Those of a mode are in its scale.
    "minor": (26, 27, 31, 32),
    "major": (23, 24, 28, 29),
    "fifths": (24, 25, 31, 32),
    "cluster": (24, 25, 30, 31),
}
_SHARPEST = 1.03
_METAL_MODES = 18


def metal_in(recipe: Recipe) -> float:
    return min(1, recipe.drone_metal + recipe.groan)


def bed(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int, pulse: np.ndarray) -> np.ndarray:
    """Each player has resonances of its own, so the colour changes as one takes over from another."""
    audio = empty(frames)
    motion_hz = recipe.drone_motion_hz
    tide = (1.2 * recipe.drone_depth + 0.5 * recipe.sweep) * drift(rng, time, 1.3 * motion_hz)
    for octaves, hz in chord_hz(recipe):
        weight = 1.0 if octaves == 0 else recipe.drone_chord * 2 ** (-0.8 * octaves)
        note = weight * pulse * _presence(recipe, rng, time, min(octaves, 0.8))
        for side, own in zip((0, -1, 1), rng.spawn(3), strict=True):
            partials_hz = harmonics_hz(hz, highest=_SHARPEST)
            vowel = 1 + 3 * sum(resonance(partials_hz, 2 ** own.uniform(7.5, 11.5), 0.4) for _ in range(3))
            gains = (hz / partials_hz) ** (0.8 + recipe.body_fall_db / 10 - 0.45 * recipe.drive) * vowel
            gains = gains * np.exp(own.normal(0, 0.4, len(gains)) + 2j * np.pi * own.random(len(gains)))
            gains[: int(octaves == 0)] = 0
            cents = side * (9 + 4 * drift(own, time, 3 * motion_hz)) + (1 + 4 * abs(side)) * drift(own, time, 7)
            grain = drift(own, time, 25)
            Wave.of(hz, gains, order=2.4 - recipe.drive).play(
                audio,
                level=note * _presence(recipe, own, time, 0.7) * np.exp(0.4 * recipe.rough * grain),
                speed=speed_of(cents + 12 * recipe.rough * drift(own, time, 30)),
                corner_hz=(hz + 0.12 * recipe.top_hz * pulse) * 2 ** (tide + 0.3 * drift(own, time, 2 * motion_hz)),
                pan=recipe.width * (0.6 * side + 0.18 * drift(own, time, motion_hz)),
                turn=own.random(),
            )
    return audio


def highs(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int) -> tuple[np.ndarray, float]:
    """The audio, and the power that it should have against the bed's."""
    shares = (0.004 + 0.3 * recipe.shimmer**2, 0.5 * recipe.drone_tension**2, 0.8 * metal_in(recipe) ** 2)
    audio = empty(frames)
    for part, share, own in zip((_glints, _clash, _metal), shares, rng.spawn(3), strict=True):
        if share > 0:
            audio += with_power(part(recipe, own, time, frames), share)
    return audio, min(sum(shares), 0.9)


def _presence(recipe: Recipe, rng: Rng, time: np.ndarray, depth: float) -> np.ndarray:
    return np.exp(0.8 * depth * recipe.drone_depth * drift(rng, time, recipe.drone_motion_hz))


def _octave_near(recipe: Recipe, hz: float) -> float:
    """The factor that brings the root there."""
    return 2.0 ** round(np.log2(hz / recipe.voice_hz))


def _voice(
    recipe: Recipe,
    rng: Rng,
    time: np.ndarray,
    into: np.ndarray,
    hz: float,
    gains: np.ndarray,
    level: Curve,
    cents: Curve,
) -> None:
    Wave.of(hz, gains[: len(harmonics_hz(hz, highest=_SHARPEST))]).play(
        into,
        level=level,
        speed=speed_of(cents),
        corner_hz=recipe.top_hz,
        pan=0.45 * recipe.width * drift(rng, time, recipe.drone_motion_hz),
        turn=rng.random(),
    )


def _glints(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int) -> np.ndarray:
    """The chord in a high octave. Each note trembles, and is mostly away."""
    audio = empty(frames)
    for octaves, hz in chord_hz(recipe, max(1, _octave_near(recipe, 520))):
        own = rng.spawn(1)[0]
        level = 2 ** (-0.4 * octaves) * _presence(recipe, own, time, 1.8) * np.exp(0.4 * drift(own, time, 9))
        _voice(recipe, own, time, audio, hz, np.array([1, 0.2, 0.1]), level, 7 * drift(own, time, 14))
    return audio


def _clash(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int) -> np.ndarray:
    """Violins, three to a note, with a tremolo near the bridge."""
    audio = empty(frames)
    for semitones in _CLASHES[recipe.harmony]:
        hz = recipe.voice_hz * _octave_near(recipe, 170) * 2 ** (semitones / 12)
        desk = _presence(recipe, rng, time, 1.2)
        for own in rng.spawn(3):
            bow = desk * np.exp(0.45 * drift(own, time, 24))
            cents = 9 * drift(own, time, 0.5) + 7 * drift(own, time, 12) + 7 * drift(own, time, 80)
            _voice(recipe, own, time, audio, hz, own.lognormal(0, 0.5, 30) / np.arange(1, 31) ** 1.1, bow, cents)
    return audio


def _metal(recipe: Recipe, rng: Rng, time: np.ndarray, frames: int) -> np.ndarray:
    """A bow catches one mode of a sheet and then another. The sheet flexes, and the bow's noise rings in them all."""
    audio = empty(frames)
    lowest_hz = 2.7 * recipe.voice_hz * max(1, _octave_near(recipe, 90))
    modes_hz = lowest_hz * (1 + (np.arange(_METAL_MODES) + rng.uniform(-0.4, 0.4, _METAL_MODES)) / 2.2) ** 1.45
    flex = drift(rng, time, 2 * recipe.drone_motion_hz)
    for number, (hz, own) in enumerate(zip(modes_hz.tolist(), rng.spawn(_METAL_MODES), strict=True)):
        bow = _presence(recipe, own, time, 1.7) * np.exp(0.4 * drift(own, time, own.uniform(8, 40))) / (1 + number / 12)
        cents = own.uniform(-18, 18) * flex + 6 * drift(own, time, 50)
        _voice(recipe, own, time, audio, hz, np.array([1, 0.15, 0.08]), bow, cents)

    def response_at(when: np.ndarray) -> np.ndarray:
        when = when + time[0]
        rings = np.hstack([_presence(recipe, rng, when, 1.5) for _ in modes_hz])
        return rings @ bell(modes_hz[:, None], 0.05) * PINK * low_pass(recipe.top_hz)

    scrape = wind(rng.spawn(1)[0], frames, response_at, width=recipe.width)
    return with_power(audio, 0.65) + with_power(scrape, 0.35)
