"""How sharply the sound rises at each moment."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from .spectra import magnitudes

RATE = 200
"""Values a second."""
_WINDOW_S = 0.064
_LEAD_S = 0.1
_LAG = 3
_EARLY_S = 0.005
"""A window meets an attack before its centre does."""
_KNEE = 0.003
"""Of the piece's peak. Over it a rise counts in decibels."""
_BASS_HZ = 200


@dataclass(frozen=True, eq=False)
class Attacks:
    rise: np.ndarray
    """The mean rise of the spectrum, in nepers, over its mean in the second around."""
    even: np.ndarray
    """The same, with quiet passages brought up to the loud ones."""
    bass: np.ndarray
    """Like `rise`, under 200 Hz."""
    start_s: float
    """The time of the first value."""


def attacks_in(mono: np.ndarray, sample_rate: int) -> Attacks:
    size = round(_WINDOW_S * sample_rate)
    hz = np.fft.rfftfreq(size, 1 / sample_rate)
    weights = np.column_stack([1 / (hz + 500), hz < _BASS_HZ]) * (hz > 25)[:, None]
    weights = (weights / weights.sum(axis=0)).astype(np.float32)
    knee = np.float32(_KNEE * np.abs(mono).max() + 1e-12)
    past = np.zeros((_LAG, len(hz)), np.float32)
    blocks = []
    for spectra in magnitudes(np.pad(mono, (round(_LEAD_S * sample_rate), 0)), size, sample_rate // RATE):
        levels = np.vstack([past, np.log1p(spectra / knee)])
        # Against the neighbouring bins too, so that vibrato is no attack.
        blocks.append(np.maximum(levels[_LAG:] - maximum_filter1d(levels[:-_LAG], 3, axis=1), 0) @ weights)
        past = levels[-_LAG:]
    rises = np.concatenate(blocks).astype(np.float64)
    rise, bass = (rises - uniform_filter1d(rises, RATE, axis=0)).T
    local = np.sqrt(np.maximum(uniform_filter1d(rise**2, 4 * RATE), 0))
    return Attacks(rise, rise / (local + 0.3 * rise.std() + 1e-12), bass, _EARLY_S - _LEAD_S)
