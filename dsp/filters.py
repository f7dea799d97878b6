"""Short causal filters. None delays an attack by more than a fraction of its corner's period."""

import numpy as np
from scipy import signal

_ABOVE_DENORMALS = 1e-60
"""Keeps a filter's state out of the slow denormal range during silence, and is zero again as float32."""
_BLOCK_FRAMES = 1 << 19
"""Only so much of a long sound is held in double precision at a time."""


def _apply(sos: np.ndarray, audio: np.ndarray) -> np.ndarray:
    filtered = np.empty(audio.shape, np.float32)
    state = np.zeros((len(sos), 2, *audio.shape[1:]))
    for start in range(0, len(audio), _BLOCK_FRAMES):
        block = audio[start : start + _BLOCK_FRAMES].astype(np.float64) + _ABOVE_DENORMALS
        filtered[start : start + _BLOCK_FRAMES], state = signal.sosfilt(sos, block, axis=0, zi=state)
    return filtered


def low_pass(audio: np.ndarray, sample_rate: int, cutoff_hz: float, order: int = 2) -> np.ndarray:
    return _apply(np.asarray(signal.butter(order, cutoff_hz, fs=sample_rate, output="sos")), audio)


def high_pass(audio: np.ndarray, sample_rate: int, cutoff_hz: float, order: int = 2) -> np.ndarray:
    return _apply(np.asarray(signal.butter(order, cutoff_hz, "highpass", fs=sample_rate, output="sos")), audio)


def shelf(
    audio: np.ndarray, sample_rate: int, corner_hz: float, *, low_db: float = 0, high_db: float = 0
) -> np.ndarray:
    """A second-order shelf from one gain to the other, which is half-way at the corner."""
    root = 10 ** ((low_db - high_db) / 80)
    corner = 2 * sample_rate * np.tan(np.pi * corner_hz / sample_rate)
    zeros, poles = ([1, np.sqrt(2) * hz, hz**2] for hz in (corner * root, corner / root))
    b, a = signal.bilinear(zeros, poles, sample_rate)
    return _apply(np.array([[*b * 10 ** (high_db / 20), *a]]), audio)
