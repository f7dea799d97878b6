"""Makes one stroke of a pattern differ from the next, without moving it or changing its pitch."""

import numpy as np
from scipy import signal

from .audio import Audio, db_to_gain

_LEVEL_DB = 3.0
_TONE_DB = 6.0
_BANDS_HZ = ((150, 600), (600, 2400), (2400, 9600))
_BAND_Q = 1.2
_DAMPING_DB = 6.0
_DAMPING_S = 0.15


def varied(audio: Audio, sample_rate: int, *, sync: int, amount: float, rng: np.random.Generator) -> Audio:
    """Another level, tone and decay. `amount` is 0 to 1. The filters are minimum-phase, so nothing is delayed."""
    bands = [
        _bell(low * (high / low) ** rng.random(), amount * rng.uniform(-_TONE_DB, _TONE_DB), sample_rate)
        for low, high in _BANDS_HZ
    ]
    stroke = np.asarray(signal.sosfilt(bands, audio, axis=0), np.float32)
    stroke *= np.float32(db_to_gain(amount * rng.uniform(-_LEVEL_DB, _LEVEL_DB)))
    lost = 1 - db_to_gain(-amount * rng.uniform(0, _DAMPING_DB))
    age_s = np.arange(len(stroke[sync:]), dtype=np.float32)[:, None] / sample_rate
    stroke[sync:] *= 1 - np.float32(lost) * age_s / (age_s + _DAMPING_S)
    return stroke


def _bell(hz: float, gain_db: float, sample_rate: int) -> np.ndarray:
    """One second-order section."""
    root = db_to_gain(gain_db / 2)
    corner = 2 * sample_rate * np.tan(np.pi * hz / sample_rate)
    zeros = [1, corner * root / _BAND_Q, corner**2]
    poles = [1, corner / (root * _BAND_Q), corner**2]
    return np.ravel(np.asarray(signal.bilinear(zeros, poles, sample_rate)))
