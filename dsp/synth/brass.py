"""The players of a braam, and the breath that they share."""

from dataclasses import dataclass

import numpy as np

from .parts import RATE, Rng, decay, held, rise
from .players import (
    Wave,
    chord_hz,
    curve_s,
    drift,
    empty,
    harmonics_hz,
    resonance,
    speed_of,
    throb,
)
from .recipe import Recipe

_SHARPEST = 1.06
"""No player goes higher than this many times the note."""


@dataclass(frozen=True)
class Breath:
    """Curves from 0 to about 1."""

    opening: np.ndarray
    release: np.ndarray
    force: np.ndarray
    """How hard they blow, which sets the brightness."""
    level: np.ndarray
    throb_hz: float


def breath_of(recipe: Recipe, rng: Rng, frames: int) -> Breath:
    time = curve_s(frames)
    length_s = frames / RATE
    hold_s = length_s * min(0.85, (recipe.braam_sustain + 0.3 * (recipe.hold - 0.1)) * rng.uniform(0.9, 1.1))
    hold_s = max(hold_s, 0.05 * length_s)
    open_s = (recipe.braam_open_ms * rng.uniform(0.8, 1.25) + recipe.swell_ms) / 1000
    opening = rise(time, open_s / float(np.hypot(1, open_s / (0.7 * hold_s))))  # A short note opens sooner.
    dying_s = length_s - hold_s
    release = decay(held(np.maximum(time - hold_s, 0), 0.1 * dying_s), 0.95 * dying_s)
    tiring = 1 - rng.uniform(0.2, 0.45) * np.minimum(time / hold_s, 1)
    force = (0.22 + 0.78 * opening) * tiring * np.sqrt(release) * np.exp(0.05 * drift(rng, time, 1.5))
    level = rise(time, 0.004) * (0.55 + 0.45 * opening) * np.sqrt(tiring) * release
    return Breath(opening, release, force, level, rng.uniform(4.5, 7))


def brass(recipe: Recipe, rng: Rng, breath: Breath, frames: int) -> np.ndarray:
    """A loud note steepens to a shock on its way down the tube, so the harder the breath, the more harmonics."""
    time = curve_s(frames)
    audio = empty(frames)
    synth = recipe.braam_synth
    pulse = throb(rng, time, recipe.sub_wobble, breath.throb_hz)
    swept = 2 ** (-2.5 * recipe.sweep * (1 - decay(time, 2.5 * frames / RATE)))
    corner_hz = 120 + 0.45 * recipe.top_hz * (breath.force * pulse) ** (1.6 + synth) * swept
    for octaves, hz in chord_hz(recipe):
        weight = 1.0 if octaves == 0 else recipe.braam_chord * 1.3 * 2 ** (-0.45 * octaves)
        for seat, own in enumerate(rng.spawn(6)[: round(recipe.braam_players_count)]):
            # The leader is on the note. The others sit in pairs, as far over it as under it.
            side = (-1) ** seat * min(seat, 1)
            cents = recipe.braam_detune * (
                side * (0.5 + 0.25 * ((seat + 1) // 2)) + 0.25 * abs(side) * drift(own, time, 2)
            )
            cents -= recipe.braam_scoop * own.uniform(0.4, 1.3) * decay(time, own.uniform(0.2, 0.45))
            lips = recipe.rough * (1 - 0.8 * synth) * breath.force
            cents += (1.5 + 16 * lips) * drift(own, time, 70)
            growl = drift(own, time, own.uniform(35, 70))
            late_s = 0.03 * own.random() * min(seat, 1) * (1 - synth)
            level = breath.level * rise(time - late_s, 0.004 + late_s) * np.exp(0.3 * lips * growl)
            _horn(recipe, own, hz, is_root=octaves == 0).play(
                audio,
                level=level * weight * (0.7 if seat else 1),
                speed=np.minimum(speed_of(cents), _SHARPEST),
                corner_hz=corner_hz * np.exp(own.normal(0, 0.2) + 0.12 * drift(own, time, 3) + 0.3 * lips * growl),
                pan=recipe.width * side * own.uniform(0.4, 0.95),
                turn=own.random(),
            )
    return audio


def _horn(recipe: Recipe, rng: Rng, hz: float, *, is_root: bool) -> Wave:
    """A bell lets the low harmonics out poorly, and the mouthpiece and the bore each favour a band."""
    partials_hz = harmonics_hz(hz, highest=_SHARPEST)
    bell_hz = recipe.braam_bell_hz * rng.uniform(0.85, 1.18)
    bore = 1 + 1.2 * resonance(partials_hz, bell_hz, 0.9) + 1.3 * resonance(partials_hz, 2.4 * bell_hz, 0.8)
    bore *= (1 + (0.5 * bell_hz / partials_hz) ** 2) ** -0.5
    real = 1 - recipe.braam_synth
    gains = (hz / partials_hz) ** (0.6 + recipe.body_fall_db / 12) * bore**real
    gains = gains * np.exp(real * (rng.normal(0, 0.2, len(gains)) + 1j * rng.normal(0, 0.35, len(gains))))
    gains[: int(is_root)] = 0
    return Wave.of(hz, gains, order=1.7 + recipe.braam_synth)


def strings(recipe: Recipe, rng: Rng, breath: Breath, frames: int) -> np.ndarray:
    """Cellos and violas, who dig in after the brass and let go after it."""
    time = curve_s(frames)
    audio = empty(frames)
    bowing = rise(time, 0.03) * (0.4 + 0.6 * breath.opening) * breath.release**0.8
    for octaves, hz in chord_hz(recipe):
        for side in (-1, 1):
            own = rng.spawn(1)[0]
            partials_hz = harmonics_hz(hz, highest=_SHARPEST)
            body = 1 + 2 * resonance(partials_hz, 210, 0.7) + 1.5 * resonance(partials_hz, 1700, 1)
            gains = hz / partials_hz * body * own.lognormal(0, 0.45, len(body))
            gains[: int(octaves == 0)] = 0
            cents = 5 * side + 5 * drift(own, time, 11) + 4 * drift(own, time, 90)
            Wave.of(hz, gains).play(
                audio,
                level=bowing * np.exp(0.15 * drift(own, time, 9)) * 2 ** (-0.3 * octaves),
                speed=speed_of(cents),
                corner_hz=200 + 0.5 * recipe.top_hz * np.sqrt(breath.force),
                pan=recipe.width * side * 0.9,
                turn=own.random(),
            )
    return audio
