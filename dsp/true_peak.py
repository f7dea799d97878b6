"""True peak (ITU-R BS.1770), at eight times the sample rate.

The waveform between samples cannot exceed the samples around it by more than the interpolator's gain, so only
passages near the highest level so far are interpolated. The result is that of interpolating everything.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .audio import Audio

REACH = 16
"""Frames on each side that an interpolated value depends on."""
_OVERSAMPLING = 8
CHUNK = 32
_BATCH = 1024


def _interpolator() -> np.ndarray:
    """Maps a chunk, with `REACH` frames on each side, to the values between its samples."""
    between = (np.arange(CHUNK)[:, None] + np.arange(1, _OVERSAMPLING) / _OVERSAMPLING).ravel()
    distance = between - (np.arange(CHUNK + 2 * REACH)[:, None] - REACH)
    window = np.i0(6 * np.sqrt(np.maximum(0, 1 - (distance / REACH) ** 2))) * (abs(distance) < REACH)
    weights = np.sinc(distance) * window
    return (weights / weights.sum(0)).astype(np.float32)


_INTERPOLATOR = _interpolator()
_LARGEST_GAIN = float(np.abs(_INTERPOLATOR).sum(0).max())


def true_peak(audio: Audio) -> float:
    """The highest absolute value of a whole sound's waveform."""
    return true_peak_within(np.pad(audio, ((2 * REACH, 2 * REACH), (0, 0))))


def true_peak_within(audio: Audio, at_least: float = 0.0) -> float:
    """The true peak of all but the first and last `REACH` frames, or `at_least` if that is higher."""
    frames, channels = len(audio) - 2 * REACH, audio.shape[1]
    chunks = -(-frames // CHUNK)
    if frames % CHUNK:
        audio = np.pad(audio, ((0, chunks * CHUNK - frames), (0, 0)))
    size = np.abs(audio).ravel()
    peak = max(at_least, float(size[REACH * channels : (REACH + frames) * channels].max()))
    if size.max() * _LARGEST_GAIN <= peak:
        return peak
    # A chunk with its reach is exactly two chunks long.
    near = np.zeros(chunks + 1, bool)
    near[np.flatnonzero(size > peak / _LARGEST_GAIN) // (CHUNK * channels)] = True
    wanted = np.flatnonzero(near[:-1] | near[1:])
    windows = sliding_window_view(audio, CHUNK + 2 * REACH, axis=0)[::CHUNK]
    for first in range(0, len(wanted), _BATCH):
        batch = wanted[first : first + _BATCH]
        between = windows[batch].reshape(-1, CHUNK + 2 * REACH) @ _INTERPOLATOR
        if batch[-1] == chunks - 1 and frames % CHUNK:
            between[-channels:, frames % CHUNK * (_OVERSAMPLING - 1) :] = 0
        peak = max(peak, float(between.max()), -float(between.min()))
    return peak


def chunk_peaks(audio: Audio, *, at_least: float) -> np.ndarray:
    """The true peak of each `CHUNK` frames, or `at_least` where that is higher."""
    chunks = -(-len(audio) // CHUNK)
    padded = np.pad(audio, ((REACH, REACH + chunks * CHUNK - len(audio)), (0, 0)))
    sizes = np.abs(padded).reshape(chunks + 1, -1).max(1)
    wanted = np.flatnonzero(np.maximum(sizes[:-1], sizes[1:]) * _LARGEST_GAIN > at_least)
    windows = sliding_window_view(padded, CHUNK + 2 * REACH, axis=0)[::CHUNK]
    peaks = np.full(chunks, at_least)
    for first in range(0, len(wanted), _BATCH):
        batch = wanted[first : first + _BATCH]
        between = windows[batch].reshape(-1, CHUNK + 2 * REACH) @ _INTERPOLATOR
        on = np.abs(windows[batch][..., REACH:-REACH]).max((1, 2))
        peaks[batch] = np.maximum(at_least, np.maximum(on, np.abs(between).reshape(len(batch), -1).max(1)))
    return peaks
