"""Proposes shifts: where three spectral peaks stand to each other in the new guide as they do in the old."""

import numpy as np
from numpy.typing import NDArray

from ...dsp.compiled import kernel
from .track import HOP, Indices, Track, Values

_PARTNERS = 4
_REACH_BINS = 31
_REACH_HOPS = 31
_MOST_TWINS = 4
"""A loop has a landmark many times. Only the nearest are paired, which keeps the time linear."""
_POLL_HOPS = 64
_TIME_BITS = 31
_TIME_MASK = (1 << _TIME_BITS) - 1


def proposals(old: Track, new: Track) -> list[tuple[int, int]]:
    """A new sample, and roughly how many samples later its sound comes than before. The likeliest are first."""
    hops, shifts, weights = _pairs(_sorted_landmarks(old), _sorted_landmarks(new))
    order = np.argsort((shifts << _TIME_BITS) + hops)
    hops, shifts, weights = hops[order], shifts[order], weights[order]
    polls = (shifts << _TIME_BITS) + hops // _POLL_HOPS
    names, firsts, counts = np.unique(polls, return_index=True, return_counts=True)
    if not len(names):
        return []
    own = np.add.reduceat(weights, firsts)
    votes = 2 * own
    for step in (-1, 1, -1 << _TIME_BITS, 1 << _TIME_BITS):
        beside = np.minimum(np.searchsorted(names, names + step), len(names) - 1)
        votes += own[beside] * (names[beside] == names + step)
    chosen = (firsts + counts // 2)[np.argsort(-votes, kind="stable")][: len(new.white) // HOP]
    return list(zip((hops[chosen] * HOP).tolist(), (shifts[chosen] * HOP).tolist(), strict=True))


def _sorted_landmarks(track: Track) -> Indices:
    landmarks = _landmarks(track.peak_hops, track.peak_bins)
    landmarks.sort()
    return landmarks


@kernel()
def _landmarks(hops: Values, bins: NDArray[np.uint8]) -> Indices:
    """Each is a number: the pattern, above the hop of its first peak."""
    found = np.empty(len(hops) * _PARTNERS * (_PARTNERS - 1) // 2, np.int64)
    partners = np.empty(_PARTNERS, np.int64)
    count = 0
    for first in range(len(hops)):
        near = 0
        for other in range(first + 1, len(hops)):
            wait = np.int64(hops[other] - hops[first] + 0.5)
            rise = np.int64(bins[other]) - np.int64(bins[first])
            if wait > _REACH_HOPS or near == _PARTNERS:
                break
            if wait > 0 and abs(rise) <= _REACH_BINS:
                partners[near] = (rise + _REACH_BINS) << 5 | wait
                near += 1
        for one in range(near):
            for two in range(one):
                pair = min(partners[one], partners[two]) << 11 | max(partners[one], partners[two])
                found[count] = (np.int64(bins[first]) << 22 | pair) << _TIME_BITS | np.int64(hops[first] + 0.5)
                count += 1
    return found[:count]


@kernel()
def _pairs(old: Indices, new: Indices) -> tuple[Indices, Indices, Values]:
    """The new hop, the shift in hops, and a weight that is less for a common pattern."""
    hops = np.empty(len(new) * _MOST_TWINS, np.int32)
    shifts = np.empty(len(hops), np.int32)
    weights = np.empty(len(hops), np.float32)
    count = low = high = nearest = 0
    for landmark in new:
        while low < len(old) and old[low] >> _TIME_BITS < landmark >> _TIME_BITS:
            low += 1
        while high < len(old) and old[high] >> _TIME_BITS <= landmark >> _TIME_BITS:
            high += 1
        while nearest < len(old) and old[nearest] < landmark:
            nearest += 1
        first = max(low, min(nearest - _MOST_TWINS // 2, high - _MOST_TWINS))
        for twin in range(first, min(high, first + _MOST_TWINS)):
            hops[count] = landmark & _TIME_MASK
            shifts[count] = landmark - old[twin]
            weights[count] = 1 / (high - low)
            count += 1
    return hops[:count].astype(np.int64), shifts[:count].astype(np.int64), weights[:count].copy()
