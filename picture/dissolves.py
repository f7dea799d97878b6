"""Finds dissolves: frames that are a blend of two unrelated pictures, and flatter than both."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from .change import Area, Curve, change_between, chunks, halved, likeness
from .fingerprint import Fingerprint

_LENGTHS_S = (0.17, 0.33, 0.5, 0.67, 1, 1.33, 2, 3)
_QUARTERS = np.array([0.25, 0.5, 0.75], np.float32)
_MISFIT = 0.5
_DIP_WEIGHT = 3
_OFF_DIP = 0.15
_DIP = 0.7
_MARGIN = 0.25
_LEAST_LEVELS = 4
_UNRELATED = 0.35
_ALIKE = 0.5
_SHORTEST = 4
_COLOUR_WEIGHT = 2


def find_dissolves(
    fingerprint: Fingerprint, area: Area, is_barred: NDArray[np.bool_], fps: float
) -> list[tuple[int, int]]:
    """Each from its first blended frame to the first clean one. None holds a frame that `is_barred`."""
    energy = _energy(fingerprint, area)
    barred_so_far = np.cumsum(is_barred, dtype=np.intp)
    found = []
    for seconds in _LENGTHS_S:
        length = 4 * max(1, round(seconds * fps / 4))
        found += _blends(fingerprint, area, energy, barred_so_far, length)
    is_taken = is_barred.copy()
    dissolves = []
    for _, start, stop in sorted(found):
        if not is_taken[start + 1 : stop + 1].any():
            first, last = _widened(start, stop, is_taken)
            dissolves.append(_ramp(fingerprint, area, first, last))
            is_taken[min(start, dissolves[-1][0]) : max(stop, dissolves[-1][1]) + 1] = True
    return sorted(dissolves)


def _energy(fingerprint: Fingerprint, area: Area) -> Curve:
    """Of each frame's detail. Half way through a dissolve it is half that of the ends, however the shots move."""
    energy = np.zeros(len(fingerprint.luma), np.float32)
    for span in chunks(len(energy)):
        small = halved(fingerprint.luma[span], area)
        marks = small - uniform_filter(small, 5, axes=(0, 1))
        energy[span] = np.square(marks).mean((0, 1))
    return energy


def _coarse(fingerprint: Fingerprint, area: Area, frames: NDArray[np.intp]) -> NDArray[np.float32]:
    """Frames by values: light and colour, so blurred that motion changes them little."""
    small = halved(fingerprint.luma[frames], area)
    light = uniform_filter(small, 5, axes=(0, 1))[1::2, 1::2].reshape(-1, len(frames)).T
    colour = fingerprint.chroma[frames][..., ::2].reshape(len(frames), -1)
    return np.hstack([light, np.float32(_COLOUR_WEIGHT) * colour])


def _blends(
    fingerprint: Fingerprint, area: Area, energy: Curve, barred_so_far: NDArray[np.intp], length: int
) -> list[tuple[float, int, int]]:
    """Those spans that fit a dissolve, each after how badly it fits."""
    starts = np.arange(0, len(energy) - length, max(1, length // 8))
    starts = starts[barred_so_far[starts + length] == barred_so_far[starts]]
    steps = np.arange(5) * (length // 4)
    looks = np.unique(np.round(np.linspace(-_MARGIN, 1 + _MARGIN, 13) * length)).astype(int)
    share = np.clip(looks / length, 0, 1)
    before, middle, after = (energy[starts + step] for step in steps[::2])
    expected = before[:, None] * (1 - share) ** 2 + after[:, None] * share**2
    ends = (before + after) / 2 + 1e-3
    off = np.abs(energy.take(starts[:, None] + looks, mode="clip") - expected)
    is_same_shot = barred_so_far.take(starts[:, None] + looks, mode="clip") == barred_so_far[starts, None]
    off_dip = np.mean(off, 1, where=is_same_shot) / ends
    dips = (off_dip < _OFF_DIP) & (middle < _DIP * ends)
    starts, off_dip = starts[dips], off_dip[dips]

    off_blend = np.ones(len(starts), np.float32)
    for span in chunks(len(starts)):
        first, *inner, last = (_coarse(fingerprint, area, starts[span] + step) for step in steps)
        way = np.sqrt(np.square(last - first).mean(1))
        off = [frame - first - share * (last - first) for frame, share in zip(inner, _QUARTERS, strict=True)]
        off_blend[span] = np.where(way > _LEAST_LEVELS, np.sqrt(np.square(off).mean((0, 2))) / (way + 1e-3), 1)
    misfit = off_blend + _DIP_WEIGHT * off_dip
    starts, misfit = starts[misfit < _MISFIT], misfit[misfit < _MISFIT]

    pair = fingerprint, area, starts, starts + length
    differ = (change_between(*pair) > _UNRELATED) & (likeness(*pair) < _ALIKE)
    return [(off, start, start + length) for off, start in zip(misfit[differ], starts[differ].tolist(), strict=True)]


def _widened(start: int, stop: int, is_taken: NDArray[np.bool_]) -> tuple[int, int]:
    reach = (stop - start) // 2 + 2
    first, last = start, stop
    while first > max(0, start - reach) and not is_taken[first]:
        first -= 1
    while last < min(len(is_taken) - 1, stop + reach) and not is_taken[last + 1]:
        last += 1
    return first, last


def _ramp(fingerprint: Fingerprint, area: Area, first: int, last: int) -> tuple[int, int]:
    """The straight ramp, between two level stretches, that best fits the way from one picture to the other."""
    frames = _coarse(fingerprint, area, np.arange(first, last + 1))
    way = frames[-1] - frames[0]
    progress = (frames - frames[0]) @ way / max(way @ way, 1e-3)
    time = np.arange(len(frames))
    starts, stops = np.triu_indices(len(frames), _SHORTEST)
    ramps = np.clip((time - starts[:, None]) / (stops - starts)[:, None], 0, 1)
    ramps -= ramps.mean(1, keepdims=True)
    best = np.argmax(ramps @ progress / np.linalg.norm(ramps, axis=1))
    return first + int(starts[best]) + 1, first + int(stops[best])
