"""True peak (ITU-R BS.1770), at eight times the sample rate.

The waveform between samples cannot exceed the samples around it by more than the interpolator's gain, so only
passages near the highest level so far are interpolated. The result is that of interpolating everything.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .audio import Audio, sample_peak
from .compiled import kernel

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
    whole, rest = divmod(len(audio) - 2 * REACH, CHUNK)
    peak = max(at_least, sample_peak(audio[REACH:-REACH]))
    for batch, windows in _windows_near(audio, peak):
        between = windows @ _INTERPOLATOR
        if batch[-1] == whole:
            between[-audio.shape[1] :, rest * (_OVERSAMPLING - 1) :] = 0
        peak = max(peak, sample_peak(between))
    return peak


def chunk_peaks(audio: Audio, *, at_least: float) -> np.ndarray:
    """The true peak of each `CHUNK` frames, or `at_least` where that is higher."""
    peaks = np.full(-(-len(audio) // CHUNK), at_least)
    for batch, windows in _windows_near(np.pad(audio, ((REACH, REACH), (0, 0))), at_least):
        on, between = (np.abs(x).reshape(len(batch), -1) for x in (windows[:, REACH:-REACH], windows @ _INTERPOLATOR))
        peaks[batch] = np.maximum(at_least, np.maximum(on.max(1), between.max(1)))
    return peaks


def _windows_near(audio: Audio, level: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The chunks after the first `REACH` frames that may exceed `level`, and a row for each channel of each."""
    audio = np.ascontiguousarray(audio, np.float32)
    # A chunk with its reach is exactly two chunks long.
    near = _any_over(audio.reshape(-1), CHUNK * audio.shape[1], np.float32(level / _LARGEST_GAIN))
    wanted = np.flatnonzero(near[:-1] | near[1:])
    for first in range(0, len(wanted), _BATCH):
        batch = wanted[first : first + _BATCH]
        padded = np.pad(audio[CHUNK * batch[0] : CHUNK * (batch[-1] + 2)], ((0, CHUNK), (0, 0)))
        yield batch, sliding_window_view(padded, 2 * CHUNK, axis=0)[CHUNK * (batch - batch[0])].reshape(-1, 2 * CHUNK)


@kernel()
def _any_over(samples: np.ndarray, size: int, level: float) -> np.ndarray:
    found = np.empty(-(-len(samples) // size), np.bool_)
    for number in range(len(found)):
        part = samples[number * size : (number + 1) * size]
        over = np.int32(0)
        for at in range(len(part)):
            over = np.int32(over + (abs(part[at]) > level))
        found[number] = over > 0
    return found
