"""Integrated loudness (ITU-R BS.1770) of audio that arrives in blocks.

pyloudnorm's meter needs the whole signal, twice over. Its K-weighting is used here on one block at a time, and only
the power of each 100 ms is kept: 864 KB for three hours.
"""

from functools import cache

import numpy as np
import pyloudnorm

from .audio import Audio
from .biquads import filtered_energies

HOPS_PER_SECOND = 10
CELL = 128
_HOPS_PER_WINDOW = 4
_OFFSET_LU = -0.691
_ABSOLUTE_GATE = 10 ** ((-70 - _OFFSET_LU) / 10)
_RELATIVE_GATE = 0.1
_WEIGHTS = {6: (1.0, 1.0, 1.0, 0.0, 1.41, 1.41)}
"""Six channels are 5.1 in the WAV order: the LFE does not count, and the surrounds count 1.5 dB more."""


@cache
def _k_weighting(sample_rate: int) -> np.ndarray:
    """The "DeMan" design is the one that gives the standard's own coefficients at 48 kHz."""
    stages = (
        pyloudnorm.IIRfilter(3.99984385397, 0.7071752369554193, 1681.9744509555319, sample_rate, "high_shelf_DeMan"),
        pyloudnorm.IIRfilter(0.0, 0.5003270373253953, 38.13547087613982, sample_rate, "high_pass_DeMan"),
    )
    return np.array([[*stage.b, *stage.a] for stage in stages])


def cell_energies(audio: Audio, sample_rate: int) -> np.ndarray:
    """K-weighted energy of each `CELL` frames, summed over channels. The filter settles within 100 ms."""
    channels = audio.shape[1]
    return filtered_energies(audio, _WEIGHTS.get(channels) or (1.0,) * channels, _k_weighting(sample_rate), CELL)


def integrated_loudness(powers: np.ndarray) -> float | None:
    """LUFS from the power of each 100 ms; None for audio that is under 400 ms long or never above -70 LUFS."""
    if len(powers) < _HOPS_PER_WINDOW:
        return None
    windows = np.convolve(powers, np.ones(_HOPS_PER_WINDOW) / _HOPS_PER_WINDOW, "valid")
    windows = windows[windows > _ABSOLUTE_GATE]
    if not len(windows):
        return None
    return _OFFSET_LU + 10 * float(np.log10(windows[windows > _RELATIVE_GATE * windows.mean()].mean()))


def sound_loudness(audio: Audio, sample_rate: int, hit: int) -> tuple[float | None, float | None]:
    """A whole sound's integrated loudness, and that of the loudest 400 ms that start within 200 ms of its HIT.

    A sound that is shorter than one window is measured with silence after it.
    """
    hop = sample_rate // HOPS_PER_SECOND
    window = _HOPS_PER_WINDOW * hop
    so_far = np.concatenate([[0], np.cumsum(cell_energies(audio, sample_rate), dtype=np.float64)])

    def energy_before(frames: np.ndarray) -> np.ndarray:
        return np.interp(frames, CELL * np.arange(len(so_far)), so_far)

    powers = np.diff(energy_before(hop * np.arange(max(len(audio), window) // hop + 1))) / hop
    starts = hit + np.linspace(-window / 2, window / 2, 81)
    loudest = float((energy_before(starts + window) - energy_before(starts)).max()) / window
    return integrated_loudness(powers), integrated_loudness(np.full(_HOPS_PER_WINDOW, loudest))
