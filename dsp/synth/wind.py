"""Noise whose spectrum moves slowly, made in blocks so that minutes of it take little memory."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from .noise import GRID_HZ, white
from .parts import RATE, Rng

_HOP = 1024
_BLOCK_HOPS = 256


def wind(rng: Rng, frames: int, response_at: Callable[[np.ndarray], np.ndarray], *, width: float) -> np.ndarray:
    """Mid and side. `response_at` turns a column of times into a response on `GRID_HZ` for each."""
    hops = frames // _HOP + 2
    response = np.broadcast_to(response_at(np.arange(hops)[:, None] * (_HOP / RATE)), (hops, len(GRID_HZ)))
    place = np.interp(np.fft.rfftfreq(2 * _HOP, 1 / RATE), GRID_HZ, np.arange(len(GRID_HZ)))
    below = np.minimum(place.astype(int), len(GRID_HZ) - 2)
    part = (place - below).astype(np.float32)
    # The squares of overlapping windows sum to one, so the level has no ripple.
    window = np.sin(np.pi / 2 * np.sin(np.pi * (np.arange(2 * _HOP) + 0.5) / (2 * _HOP)) ** 2).astype(np.float32)
    audio = np.zeros((2, hops + 1, _HOP), np.float32)
    for first in range(0, hops, _BLOCK_HOPS):
        block = response[first : first + _BLOCK_HOPS].astype(np.float32)
        gains = block[:, below] * (1 - part) + block[:, below + 1] * part
        gains[:, 0] = 0
        spectra = white(rng, len(block), 2, 2 * len(place)).view(np.complex64) * gains[:, None]
        grains = (np.asarray(fft.irfft(spectra, norm="ortho")) * window).transpose(1, 0, 2)
        audio[:, first : first + len(block)] += grains[..., :_HOP]
        audio[:, first + 1 : first + 1 + len(block)] += grains[..., _HOP:]
    audio[1] *= width
    return audio.reshape(2, -1)[:, _HOP : _HOP + frames]
