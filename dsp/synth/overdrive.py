"""Distortion for sustained notes, whose harmonics would be heard if they folded back."""

import numpy as np
from scipy import fft

from .parts import RATE, fast_size

_OVERSAMPLING = 4
_HARDEST = 5.0
_LEAN = 0.25
"""An offset ahead of the curve, which gives even harmonics as a valve does."""


def overdriven(audio: np.ndarray, amount: float) -> np.ndarray:
    """Left and right, each through its own amplifier. The result has an offset, for a later filter to remove."""
    if amount < 0.02:
        return audio
    frames = audio.shape[1]
    size = fast_size(frames + 2048)
    hz = np.fft.rfftfreq(size, 1 / RATE).astype(np.float32)
    # The highs go in softened, and so make few products that even the higher rate cannot hold.
    softer = 1 / (1 + 1j * hz / 3500)
    cabinet = np.clip((20_000 - hz) / 6000, 0, 1) ** 2 * (1 + 1j * hz / 3500) / (1 + 1j * hz / 9000)
    loud = np.quantile(np.abs(audio[0, ::7]), 0.95) + 1e-20
    gain = np.float32(_HARDEST * amount / loud)
    channels = []
    for channel in (audio[0] + audio[1], audio[0] - audio[1]):
        spectrum = (np.asarray(fft.rfft(channel * gain, size, norm="forward")) * softer).astype(np.complex64)
        fine = np.asarray(fft.irfft(spectrum, _OVERSAMPLING * size, norm="forward"))
        bent = np.tanh(fine + np.float32(_LEAN)) - np.tanh(np.float32(_LEAN))
        spectrum = (np.asarray(fft.rfft(bent, norm="forward"))[: len(hz)] * cabinet).astype(np.complex64)
        channels.append(np.asarray(fft.irfft(spectrum, size, norm="forward"))[:frames])
    left, right = channels
    return np.stack([left + right, left - right]) / (2 * gain)
