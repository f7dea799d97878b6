"""Finds old sound that plays at another speed, with or without its pitch, by the look of its spectrogram.

Speed ruins the waveform, so this places nothing. It only keeps such sound from being called gone.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import uniform_filter1d

from ...dsp.blas import one_blas_thread
from ..fingerprint import GUIDE_RATE
from .pieces import SHORTEST_S, spans_of
from .stretches import LEAST_EFFORT_S
from .track import Flags, Indices, Track, Values

_HOP = 192
_WINDOW = 384
_HANN = np.hanning(_WINDOW).astype(np.float32)
_STEP = 1.045
"""From one band to the next, and from one speed to the next."""
_BANDS = 56
_LOWEST_HZ = 290
_MOST_STEPS = 26
_PATCH = 28
_TREND_COLUMNS = 13
_TREND_BANDS = 11
_MOST_COLUMNS = 3000
_QUERY_S = 1.5
_SECONDS_PER_QUERY = 25
_LEAST_SCORE = 1.4
_LEAST_CLEAN_SCORE = 1.8


def retimed(
    old: Track, new: Track, missing: Flags, unmatched: Flags, clean: bool, effort: float
) -> list[tuple[int, int]]:
    """Some `missing` old frames that `unmatched` new ones resemble, each with its shift."""
    columns = np.flatnonzero(missing[_frames_of(np.arange(len(old.samples) // _HOP), old)])
    seconds = effort * max(len(new.samples) / GUIDE_RATE, LEAST_EFFORT_S)
    queries = _queries(new, unmatched)[: int(seconds / _SECONDS_PER_QUERY)]
    if not queries or len(columns) * _HOP < SHORTEST_S * GUIDE_RATE:
        return []
    there = np.pad(_pattern(_levels(old, columns)), ((_PATCH // 2, _PATCH // 2 - 1), (0, 0)))
    windows = sliding_window_view(there.ravel(), _PATCH * _BANDS)[::_BANDS]
    found = []
    for middle, first, last in queries:
        nearest = int(np.searchsorted(columns, middle * old.frames // new.frames))
        start = max(0, min(nearest - _MOST_COLUMNS // 2, len(columns) - _MOST_COLUMNS))
        patches = _patches(_levels(new, np.arange(first, last)), middle - first)
        with one_blas_thread():
            scores = (np.ascontiguousarray(windows[start : start + _MOST_COLUMNS]) @ patches.T).max(1)
        if scores.max() > (_LEAST_CLEAN_SCORE if clean else _LEAST_SCORE):
            frame = int(_frames_of(columns[start + scores.argmax()], old))
            found.append((frame, int(_frames_of(np.array(middle), new)) - frame))
    return found


def _frames_of(columns: Indices, track: Track) -> Indices:
    return np.minimum((columns * _HOP / track.frame_samples).astype(np.int64), track.frames - 1)


def _queries(new: Track, unmatched: Flags) -> list[tuple[int, int, int]]:
    """A column, and the span around it. Every span has one before any has two."""
    queries = []
    reach = round(_PATCH / 2 * _STEP**_MOST_STEPS)
    for start, stop in spans_of(unmatched):
        if (~new.faint[start:stop]).sum() >= new.frames_in(SHORTEST_S):
            first, last = (int(new.bounds[frame]) // _HOP for frame in (start, stop))
            count = max(1, (stop - start) // new.frames_in(_QUERY_S))
            middles = [first + (last - first) * (2 * n + 1) // (2 * count) for n in range(count)]
            queries += [
                (abs(n - count // 2), at, max(first + 1, at - reach), min(last, at + reach))
                for n, at in enumerate(middles)
            ]
    return [query[1:] for query in sorted(queries)]


@cache
def _to_bands() -> Values:
    middles = _LOWEST_HZ * _STEP ** np.arange(_BANDS) * _WINDOW / GUIDE_RATE
    widths = np.maximum(1, middles * (_STEP - 1))
    return (1 - abs(np.arange(_WINDOW // 2 + 1)[:, None] - middles) / widths).clip(0).astype(np.float32)


def _levels(track: Track, columns: Indices) -> Values:
    levels = []
    for part in np.array_split(columns, len(columns) // _MOST_COLUMNS + 1):
        samples = track.samples.take(part[:, None] * _HOP + np.arange(-_WINDOW // 2, _WINDOW // 2), mode="clip")
        with one_blas_thread():
            levels.append(np.log(np.abs(np.asarray(fft.rfft(samples * _HANN))) ** 2 @ _to_bands() + 1000))
    return np.concatenate(levels)


def _pattern(levels: Values) -> Values:
    """What changes from moment to moment and from band to band. Each column counts alike."""
    levels = levels - uniform_filter1d(levels, _TREND_COLUMNS, axis=-2)
    levels = levels - uniform_filter1d(levels, _TREND_BANDS, axis=-1)
    return levels / np.sqrt((levels**2).sum(-1, keepdims=True) + 1)


def _patches(levels: Values, middle: int) -> Values:
    """What the sound around column `middle` was before, for each speed, with its pitch kept and changed."""
    steps = np.arange(-_MOST_STEPS, _MOST_STEPS + 1)
    times = middle + (np.arange(_PATCH) - _PATCH // 2) / _STEP ** steps[:, None]
    inside = ((times >= 0) & (times <= len(levels) - 1))[..., None]
    earlier = times.astype(np.int64).clip(0, len(levels) - 2)
    part = (times - earlier).clip(0, 1).astype(np.float32)[..., None]
    kept = _pattern(levels[earlier] * (1 - part) + levels[earlier + 1] * part) * inside
    bands = (np.arange(_BANDS) + steps[:, None])[:, None]
    changed = np.take_along_axis(kept, bands.clip(0, _BANDS - 1), 2) * ((bands >= 0) & (bands < _BANDS))
    patches = np.concatenate([kept, changed]).reshape(-1, _PATCH * _BANDS)
    return patches / np.sqrt((patches**2).sum(1, keepdims=True) + 1e-6)
