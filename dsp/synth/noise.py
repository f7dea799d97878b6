"""Noise, and a filter whose response changes with time.

Responses are drawn on one fine logarithmic grid and interpolated, so there are no bands and no seams between them.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

from .parts import RATE, Rng, fast_size

GRID_HZ = np.geomspace(12, RATE / 2, 132).astype(np.float32)
"""About twelve points to the octave."""
PINK = (1000 / GRID_HZ) ** 0.5
"""Turns an amplitude for each octave into the gain that gives it to white noise."""

_SIZE = 4096
LONGEST_STEP = 1280
"""Between the knots of a moving filter. What is left of each transform is room for the filter to ring."""


def white(rng: Rng, *shape: int) -> np.ndarray:
    return rng.standard_normal(shape, np.float32)


def bell(centre_hz: float | np.ndarray, octaves: float | np.ndarray) -> np.ndarray:
    """A response that is 3 dB down `octaves` / 2 from its centre, with the wide skirts of a resonance."""
    return 1 / (1 + 0.414 * (2 * np.log2(GRID_HZ / centre_hz) / octaves) ** 2)


def low_pass(corner_hz: float | np.ndarray, order: float = 2) -> np.ndarray:
    return (1 + (GRID_HZ / corner_hz) ** (2 * order)) ** -0.5


def high_pass(corner_hz: float | np.ndarray, order: float = 2) -> np.ndarray:
    return (1 + (corner_hz / GRID_HZ) ** (2 * order)) ** -0.5


def uneven(rng: Rng, depth_db: float, *, knots: int = 1, points: float = 2.5, steps: float = 3) -> np.ndarray:
    """Random hills, knots by grid, about `points` wide and `steps` long."""
    hills = ndimage.gaussian_filter(white(rng, knots, len(GRID_HZ)), (steps, points), mode="wrap")
    return 10 ** (depth_db / 20 * (hills / hills.std()).clip(-2.2, 2.2))


def coloured(rng: Rng, response: np.ndarray, frames: int) -> np.ndarray:
    """Steady noise of unit power: one row for each row of `response`."""
    size = fast_size(max(frames, 1024))
    hz = np.fft.rfftfreq(size, 1 / RATE)
    gains = np.array([np.interp(hz, GRID_HZ, row, left=0) for row in np.atleast_2d(response)], np.float32)
    noise = np.asarray(fft.irfft(white(rng, len(gains), 2 * len(hz)).view(np.complex64) * gains, size))
    return (noise / noise.std(axis=1, keepdims=True))[:, :frames]


def knots_for(frames: int, *, first_step: int = 160) -> np.ndarray:
    """Frames from 0 to `frames` or just past it: close together at first, where a struck sound changes fastest."""
    knots = [0]
    while knots[-1] < frames:
        knots.append(knots[-1] + min(LONGEST_STEP, max(first_step, knots[-1] // 4)))
    return np.array(knots)


def column_s(knots: np.ndarray) -> np.ndarray:
    """The knots' times, shaped to broadcast against the grid."""
    return (knots / RATE).astype(np.float32)[:, None]


def moving_filter(audio: np.ndarray, knots: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Rows of audio through a zero-phase filter that glides from knot to knot. `response` is [rows,] knots by grid."""
    rows, frames = audio.shape
    half = _SIZE // 2
    padded = np.pad(audio, ((0, 0), (half, half + int(knots[-1]) - frames)))
    spectra = np.asarray(fft.rfft(sliding_window_view(padded, _SIZE, axis=1)[:, knots]))
    spectra *= response.astype(np.float32) @ _grid_to_bins()
    around = np.asarray(fft.irfft(spectra, _SIZE))
    result = np.empty((rows, knots[-1]), np.float32)
    for index, (start, stop) in enumerate(zip(knots[:-1].tolist(), knots[1:].tolist(), strict=True)):
        step = stop - start
        old, new = around[:, index, half : half + step], around[:, index + 1, half - step : half]
        result[:, start:stop] = old + (new - old) * (np.arange(step, dtype=np.float32) / step)
    return result[:, :frames]


@cache
def _grid_to_bins() -> np.ndarray:
    hz = np.fft.rfftfreq(_SIZE, 1 / RATE)
    return np.array([np.interp(hz, GRID_HZ, row, left=0) for row in np.eye(len(GRID_HZ))], np.float32)
