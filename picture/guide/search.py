"""Looks for what the landmarks missed, by plain correlation: short pieces, buried ones, and a second layer.

A second of the new guide is tried against a few seconds of the old. The number of such trials is rationed, and those
nearest to where the sound is expected come first.
"""

from collections import defaultdict
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from .stretches import Stretch, Stretches, chance
from .track import Flags, Indices, Track, Values

_SIZE = 1 << 15
_QUERY = 1 << 13
_BLOCK = _SIZE - _QUERY
_LEAST_BLOCKS = 8
_BATCH = 4
_AROUND_SAMPLES = 1000
_KNOWN_SAMPLES = 200
_LEAST_PEAK = 5.8
"""In standard deviations. Chance gives it to one trial in some thousands."""
_WHOLE_FIT = 0.72
"""A frame that fits less holds other sound too."""


def search(stretches: Stretches, trials: int) -> None:
    old, new = stretches.old, stretches.new
    lost = 3 * chance(new)
    old_fits, new_fits, offsets = _best_fits(stretches)
    if (new_fits < lost).any():
        trials -= search_among(stretches, old_fits < lost, (new_fits < lost) & ~new.faint, offsets, 2 * trials // 3, [])
    old_fits, new_fits, offsets = _best_fits(stretches)
    old_mixed = (old_fits < _WHOLE_FIT) & ~old.faint
    search_among(stretches, old_mixed, (new_fits < _WHOLE_FIT) & ~new.faint, offsets, trials, stretches.all())


def _best_fits(stretches: Stretches) -> tuple[Values, Values, Indices]:
    """For each old and each new frame; and for each new one, the offset of the last that fitted."""
    old_fits = np.zeros(stretches.old.frames, np.float32)
    new_fits = np.zeros(stretches.new.frames, np.float32)
    offsets = np.zeros(len(new_fits), np.int64)
    for stretch in stretches.all():
        here = slice(stretch.start, stretch.stop)
        there = old_fits[stretch.start - stretch.offset :][: len(stretch.fits)]
        there[:] = np.maximum(there, stretch.fits[: len(there)])
        offsets[here][stretch.fits > new_fits[here]] = stretch.offset
        new_fits[here] = np.maximum(new_fits[here], stretch.fits)
    last = np.maximum.accumulate(np.arange(len(offsets)) * (new_fits > 4 * chance(stretches.new)))
    return old_fits, new_fits, offsets[last]


def search_among(
    stretches: Stretches, old_open: Flags, new_open: Flags, offsets: Indices, trials: int, ignored: list[Stretch]
) -> int:
    """Tries the open new frames against the open old ones. Returns the number of trials spent."""
    old, new = stretches.old, stretches.new
    old_open, new_open = _lasting(old_open), _lasting(new_open)
    frames = np.flatnonzero(old_open)
    blocks = np.unique((old.bounds[frames, None] + [0, _QUERY]) // _BLOCK)
    queries = _queries(new, new_open)[: trials // _LEAST_BLOCKS]
    if not len(blocks) or not queries:
        return 0
    each = min(len(blocks), trials // len(queries))
    known = _by_query(ignored, queries)

    @lru_cache(maxsize=256)
    def spectrum(block: int) -> NDArray[np.complex64]:
        samples = np.zeros(_SIZE, np.float32)
        part = old.white[max(block * _BLOCK - _QUERY, 0) : (block + 1) * _BLOCK]
        samples[0 if block else _QUERY :][: len(part)] = part
        return np.asarray(fft.rfft(samples))

    for first, last in sorted(queries):
        start, stop = int(new.bounds[first]), int(new.bounds[last])
        samples = new.white[start:stop] * np.repeat(new_open[first:last], np.diff(new.bounds[first : last + 1]))
        query = np.asarray(fft.rfft(samples.astype(np.float32), _SIZE)).conj()
        expected = np.searchsorted(blocks, (start - offsets[first] * new.frame_samples) // _BLOCK)
        hits = []
        chosen = blocks[max(0, min(expected - each // 2, len(blocks) - each)) :][:each].tolist()
        for batch in (chosen[at : at + _BATCH] for at in range(0, each, _BATCH)):
            rows = np.asarray(fft.irfft(np.array([spectrum(block) * query for block in batch])))
            for block, row in zip(batch, rows, strict=True):
                latest = start - (block * _BLOCK - _QUERY)
                if peak := _peak(np.abs(row[:_BLOCK]), [latest - lag for lag in known[first]]):
                    hits.append((peak[0], latest - peak[1]))
        for _, lag in sorted(hits, reverse=True)[:4]:
            stretches.follow(start, stop, lag)
    return each * len(queries)


def _peak(sizes: Values, known: list[int]) -> tuple[float, int] | None:
    """The height and place of the highest that is not known, if it stands out."""
    for at in known:
        if -_KNOWN_SAMPLES < at < _BLOCK + _KNOWN_SAMPLES:
            sizes[max(at - _KNOWN_SAMPLES, 0) : at + _KNOWN_SAMPLES] = 0
    at = int(sizes.argmax())
    around = sizes[max(at - _AROUND_SAMPLES, 0) : at + _AROUND_SAMPLES]
    spread = np.sqrt(np.einsum("i,i", around, around) / len(around))
    return (float(sizes[at]), at) if sizes[at] > _LEAST_PEAK * spread else None


def _lasting(flags: Flags) -> Flags:
    """Without the frames that stand alone."""
    return flags & (np.convolve(flags, np.ones(3, np.int8))[1:-1] > 1)


def _queries(new: Track, is_open: Flags) -> list[tuple[int, int]]:
    """Spans of frames that cover the open ones. The fullest come first, and otherwise they spread over the guide."""
    length = max(1, int(_QUERY / (new.frame_samples + 1)))
    spans = []
    stop = 0
    for frame in np.flatnonzero(is_open).tolist():
        if frame >= stop:
            stop = min(frame + length, new.frames)
            spans.append((min(int(is_open[frame:stop].sum()), length // 4), len(spans) * 0.618 % 1, frame, stop))
    return [(start, stop) for _, _, start, stop in sorted(spans, reverse=True)]


def _by_query(stretches: list[Stretch], queries: list[tuple[int, int]]) -> dict[int, list[int]]:
    """The lags that are known already, by each query's first frame."""
    firsts = np.sort([first for first, _ in queries])
    known = defaultdict(list)
    for stretch in stretches:
        for first in firsts[slice(*np.searchsorted(firsts, [stretch.start, stretch.stop]))].tolist():
            known[first].append(stretch.alignment.lag)
    return known
