"""Loudness (ITU-R BS.1770, EBU Tech 3341) and loudness range (EBU Tech 3342) of audio that arrives in blocks.

pyloudnorm's meter needs the whole signal, twice over. Its K-weighting is used here on one block at a time, and only
the power of each 10 ms is kept: 9 MB for three hours.
"""

from functools import cache

import numpy as np
import pyloudnorm

from ..schema.layouts import LAYOUT_OF_COUNT
from .audio import Audio
from .biquads import filtered_energies

HOPS_PER_SECOND = 10
STEPS_PER_HOP = 10
"""The gates look at a window every 100 ms. The highest is sought every 10 ms, or a hit would read low between two."""
MOMENTARY_HOPS = 4
SHORT_TERM_HOPS = 30
CELL = 128
_OFFSET_LU = -0.691
_ABSOLUTE_GATE = 10 ** ((-70 - _OFFSET_LU) / 10)
_RELATIVE_GATE = 0.1
_RANGE_GATE = 0.01
_RANGE_PERCENTILES = (10, 95)
_WEIGHTS = {"LFE": 0.0} | dict.fromkeys(("Ls", "Rs", "Lss", "Rss"), 1.41)
"""A channel 60 to 120 degrees from the centre counts 1.5 dB more. The rears of 7.1 lie beyond that."""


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
    names = layout.channels if (layout := LAYOUT_OF_COUNT.get(channels)) else ("C",) * channels
    weights = tuple(_WEIGHTS.get(name, 1.0) for name in names)
    return filtered_energies(audio, weights, _k_weighting(sample_rate), CELL)


def integrated_loudness(powers: np.ndarray) -> float | None:
    """LUFS from the power of each 100 ms; None for audio that is under 400 ms long or never above -70 LUFS."""
    windows = _gated(_windows(powers, MOMENTARY_HOPS), _RELATIVE_GATE)
    return _lufs(windows.mean()) if len(windows) else None


def loudness_range(powers: np.ndarray) -> float | None:
    """LU from the power of each 100 ms; None for audio that is under 3 s long or never above -70 LUFS."""
    windows = _gated(_windows(powers, SHORT_TERM_HOPS), _RANGE_GATE)
    if not len(windows):
        return None
    low, high = np.percentile(windows, _RANGE_PERCENTILES, method="nearest")
    return _lufs(high) - _lufs(low)


def highest_loudness(steps: np.ndarray, hops: int) -> float | None:
    """LUFS of the loudest `hops` x 100 ms, from the power of each 10 ms; None for silence, or if there are too few."""
    highest = _windows(steps, hops * STEPS_PER_HOP).max(initial=0)
    return _lufs(highest) if highest > 0 else None


def _windows(powers: np.ndarray, size: int) -> np.ndarray:
    """The mean of every whole run of `size`."""
    so_far = np.concatenate([[0], np.cumsum(powers)])
    return (so_far[size:] - so_far[:-size]) / size


def _gated(windows: np.ndarray, relative_gate: float) -> np.ndarray:
    windows = windows[windows > _ABSOLUTE_GATE]
    return windows[windows > relative_gate * windows.mean()] if len(windows) else windows


def _lufs(power: float) -> float:
    return _OFFSET_LU + 10 * float(np.log10(power))


def sound_loudness(audio: Audio, sample_rate: int, hit: int) -> tuple[float | None, float | None]:
    """A whole sound's integrated loudness, and that of the loudest 400 ms that start within 200 ms of its HIT.

    A sound that is shorter than one window is measured with silence after it.
    """
    hop = sample_rate // HOPS_PER_SECOND
    window = MOMENTARY_HOPS * hop
    so_far = np.concatenate([[0], np.cumsum(cell_energies(audio, sample_rate), dtype=np.float64)])

    def energy_before(frames: np.ndarray) -> np.ndarray:
        return np.interp(frames, CELL * np.arange(len(so_far)), so_far)

    powers = np.diff(energy_before(hop * np.arange(max(len(audio), window) // hop + 1))) / hop
    starts = hit + np.linspace(-window / 2, window / 2, 81)
    loudest = float((energy_before(starts + window) - energy_before(starts)).max()) / window
    return integrated_loudness(powers), integrated_loudness(np.full(MOMENTARY_HOPS, loudest))
