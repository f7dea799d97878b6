"""A cymbal that is kept ringing, for a filter and an envelope to shape."""

import numpy as np
from scipy import fft

from .crest import Clock
from .parts import RATE, Rng, fast_size

_MODES = 1200
_MODES_HZ = (180, 16_000)
_FINEST_HZ = 0.25


def cymbal(rng: Rng, clock: Clock, force: np.ndarray, width: float) -> np.ndarray:
    """A thin plate's modes are evenly dense over frequency. As `force` nears 1 they break up into noise."""
    size = fast_size(max(clock.frames, round(RATE / _FINEST_HZ)))
    bins = (rng.uniform(*_MODES_HZ, _MODES) * size / RATE).astype(int)
    gains = rng.lognormal(0, 0.6, _MODES) * np.exp(2j * np.pi * rng.random((2, _MODES)))
    spectrum = np.zeros((2, size // 2 + 1), np.complex64)
    spectrum[:, bins] = gains * [[1], [width]]
    modes = np.asarray(fft.irfft(spectrum, size))[:, : clock.frames]
    return modes / modes[0].std() + clock.noise(rng, width) * (0.3 + 0.8 * force**3)
