"""Gains that change over a sound. A curve has one value for each millisecond, and is interpolated between them."""

import numpy as np
from scipy import ndimage

from ..audio import Audio

STEPS_PER_S = 1000
_BLOCK_FRAMES = 36_000
"""At 48 kHz, a block and its margins just fit a transform of 65,536 frames."""


def step_frames(sample_rate: int) -> int:
    return round(sample_rate / STEPS_PER_S)


def blocks(frames: int) -> list[tuple[int, int]]:
    """A long sound is worked on in these spans, so that only its result is held whole."""
    return [(start, min(start + _BLOCK_FRAMES, frames)) for start in range(0, frames, _BLOCK_FRAMES)]


def products(one: np.ndarray, other: np.ndarray, sample_rate: int) -> np.ndarray:
    """The sum of the products of two signals in each step."""
    return np.add.reduceat(one * other, np.arange(0, len(one), step_frames(sample_rate))).astype(np.float64)


def power(audio: Audio, sample_rate: int) -> np.ndarray:
    """Of all channels together, in each step."""
    return np.sum([products(channel, channel, sample_rate) for channel in audio.T], axis=0)


def smoothed(curve: np.ndarray, steps: int) -> np.ndarray:
    """Under a bell that is about `steps` wide. Each sum is made afresh, so a quiet tail keeps its precision."""
    bell = np.hanning(steps // 2 * 2 + 3)[1:-1]
    return ndimage.convolve1d(curve, bell / bell.sum(), axis=0, mode="nearest")


def at_frames(curve: np.ndarray, sample_rate: int, start: int, stop: int) -> np.ndarray:
    """A gain for each of the frames `[start, stop)`."""
    step = step_frames(sample_rate)
    first = start // step
    points = curve[np.clip(np.arange(first, stop // step + 2), 0, len(curve) - 1)].astype(np.float32)
    lines = points[:-1, None] + np.diff(points)[:, None] * (np.arange(step, dtype=np.float32) / step)
    return lines.ravel()[start - first * step : stop - first * step]
