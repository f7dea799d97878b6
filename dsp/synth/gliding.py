"""Band-limited oscillators whose pitch moves, and a saturator for steady sounds."""

import numpy as np
from scipy import fft

from .crest import Clock, steadied
from .parts import Rng, saturated
from .recipe import Recipe

_TABLE_SIZE = 2**16
_HIGHEST_HZ = 17_000
_MOST_HARMONICS = 400
_LEAST_DRIVE = 0.2


def wave(rng: Rng, highest_hz: float, *, fall: float, uneven: float = 0.2) -> np.ndarray:
    """One cycle at unit power, with no harmonic that would alias at `highest_hz`. A `fall` of 1 is a saw's."""
    harmonics = np.arange(1, _MOST_HARMONICS + 1)
    spectrum = rng.lognormal(0, uneven, _MOST_HARMONICS) * np.exp(2j * np.pi * rng.random(_MOST_HARMONICS))
    spectrum[0] /= abs(spectrum[0])
    spectrum *= harmonics**-fall * np.clip(4 * (1 - harmonics * highest_hz / _HIGHEST_HZ), harmonics == 1, 1)
    table = np.asarray(fft.irfft(np.r_[0, spectrum], _TABLE_SIZE))
    return (table / table.std()).astype(np.float32)


def played(table: np.ndarray, clock: Clock, hz: np.ndarray) -> np.ndarray:
    return table.take((clock.turns(hz) * _TABLE_SIZE).astype(np.int64) & (_TABLE_SIZE - 1))


def driven(audio: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Steady audio, saturated as far as the recipe asks, at unit power."""
    if recipe.drive <= _LEAST_DRIVE:
        return audio
    return steadied(saturated(audio, 10 * (recipe.drive - _LEAST_DRIVE)), 0.1)
