"""Moves a sound's measures away from what was measured."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from ..synth.parts import Rng
from .measure import Partials, ReferenceMeasures

_ATTACK_S = 0.015
_HILLS_OCTAVES = np.arange(-6, 6.0)
_LOW_HZ = 60
_AIR_HZ = 9000


@dataclass(frozen=True)
class Steer:
    """All zeros leave the measures as they are."""

    pitch_octaves: float = 0
    stretch_octaves: float = 0
    """1 doubles the decay."""
    tilt_db: float = 0
    """For each octave up."""
    low_db: float = 0
    air_db: float = 0
    ring_db: float = 0
    """The modes against the noise."""
    crack_db: float = 0
    debris_db: float = 0
    side_db: float = 0
    rough_db: float = 0
    """The depth of a random flutter in the noise."""
    scatter: float = 0
    """From 0 to 1: how far chance moves each band's and mode's level and decay, and each mode's pitch."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __mul__(self, factor: float) -> Self:
        return type(self)(*(factor * value for value in astuple(self)))


def steered(measures: ReferenceMeasures, steer: Steer, time_s: np.ndarray, rng: Rng) -> ReferenceMeasures:
    """The moved measures, at new times. The draws do not depend on `steer`, so more of it goes further the same way."""
    level_hills, decay_hills = rng.uniform(-1, 1, (2, len(_HILLS_OCTAVES)))
    # One clock for all partials, or a later knock would come apart. The attack keeps its pace.
    stretch = 2**steer.stretch_octaves
    end_s = measures.time_s[-1]
    then = time_s / stretch + (1 - 1 / max(stretch, 1)) * _ATTACK_S * np.tanh(time_s / _ATTACK_S)
    ending = np.clip((end_s - then) / (0.15 * end_s), 0, 1) ** 4
    heard = np.cumsum(measures.bands.power.sum((0, 1)) + measures.modes.power.sum((0, 1)))
    age = np.interp(then, measures.time_s, heard / (heard[-1] + 1e-30)) ** 2

    def moved(partials: Partials, detune: float) -> Partials:
        chance = detune * steer.scatter * rng.uniform(-1, 1, len(partials.hz))
        hz = partials.hz * 2 ** (steer.pitch_octaves + chance)
        own = np.log2(partials.hz / 1000)[:, None, None]
        power = [np.interp(then, measures.time_s, row) for row in partials.power.reshape(-1, len(measures.time_s))]
        hills = np.interp(own, _HILLS_OCTAVES, level_hills) + age * np.interp(own, _HILLS_OCTAVES, decay_hills)
        gains = 10 ** ((5 * steer.scatter * hills + _gains_db(hz, time_s, steer)) / 10)
        return Partials(hz, np.reshape(power, gains.shape) * gains * ending)

    bands = moved(measures.bands, 0)
    modes = moved(measures.modes, 0.07)
    modes.power[:] *= 10 ** (steer.ring_db / 10)
    flutter = ndimage.gaussian_filter(rng.standard_normal((len(bands.hz), 1, len(time_s))), (3, 0, 0.7))
    bands.power[:] *= 10 ** (max(steer.rough_db, 0) * np.minimum(time_s / 0.03, 1) * flutter / flutter.std() / 10)
    # A boost does nothing where the reference has nothing, so it also brings a little noise of the sound's own shape.
    whole = bands.power.sum((0, 1)) + modes.power.sum((0, 1))
    thump = 0.06 * whole * np.exp(-time_s / 0.12)
    hiss = 0.0015 * whole
    for hz, boost_db, shape in ((_LOW_HZ, steer.low_db, thump), (_AIR_HZ, steer.air_db, hiss)):
        bell = np.exp(-2 * np.log2(bands.hz / hz) ** 2)
        bands.power[:, 0] += max(10 ** (boost_db / 10) - 1, 0) * np.outer(bell / bell.sum(), shape)
    return ReferenceMeasures(time_s, bands, modes)


def _gains_db(hz: np.ndarray, time_s: np.ndarray, steer: Steer) -> np.ndarray:
    """Partials by mid and side by time."""
    hz = hz[:, None, None]
    tone = steer.tilt_db * np.log2(np.maximum(hz, 60) / 1000)
    tone = tone + steer.low_db / (1 + (hz / 140) ** 3) + steer.air_db / (1 + (5000 / hz) ** 3)
    highs = steer.crack_db * np.exp(-time_s / 0.04) + steer.debris_db * np.clip((time_s - 0.06) / 0.15, 0, 1)
    return tone + highs / (1 + (1500 / hz) ** 2) + np.array([[0], [steer.side_db]])
