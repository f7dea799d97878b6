"""Measures how unlike two frames are, so that motion and light count for little and another picture for much.

Arrays here have their frames last. Each NumPy call then runs along hundreds of frames, however small the block.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..store.progress import stop_if_asked
from .fingerprint import HEIGHT, WIDTH, Fingerprint, Thumbnails

Area = tuple[slice, slice]
Curve = NDArray[np.float32]
Detail = NDArray[np.int8]

_CHUNK_FRAMES = 512
_SAMPLED_FRAMES = 256
_BAR_RANGE = 6
_FILLED = 0.8
_BLOCKS_DOWN, _BLOCKS_ACROSS = 3, 4
_REACH = 2
_FULL_DETAIL = 20  # The differences down one column of a block then fit in a byte.
_OVERLAY_DETAIL = 4
_VARIED_LEVELS = 30
_SHADOW_LIFT = 16
_GRAIN = 0.125
_COLOUR_WEIGHT = 0.05


@dataclass(frozen=True)
class Changes:
    """One value for each frame. A change is from the frame before, and 0 for the first."""

    change: Curve
    """About 0.05 in a quiet shot, up to 0.6 in fast action, and 0.5 to 1.5 between unrelated pictures."""
    detail: Curve
    """From 0 for a plain frame to about 0.6 for a busy one."""
    level: Curve
    """The mean of the luma."""


def picture_area(luma: Thumbnails) -> Area:
    """The rows and columns inside any bars. Bars stay the same, but for burn-ins on less than half of their length."""
    frames = luma[:: max(1, len(luma) // _SAMPLED_FRAMES)]
    varies = np.ptp(frames, axis=0) > _BAR_RANGE
    rows = _inside(varies.mean(1), HEIGHT)
    columns = _inside(varies[rows].mean(0), WIDTH)
    # Titles on black leave their edges dark too, but never fill what is inside.
    is_filled = (frames[:, rows, columns] > frames.min() + np.int16(_BAR_RANGE)).mean((1, 2)).max() > _FILLED
    return (rows, columns) if is_filled else (slice(0, HEIGHT), slice(0, WIDTH))


def _inside(shares: NDArray[np.float64], size: int) -> slice:
    """Bars come in pairs, so a still sky is not taken for one."""
    busy = np.flatnonzero(shares > shares.max() / 2)
    bar = min(busy[0], size - 1 - busy[-1]) if len(busy) else 0
    return slice(bar, size - bar) if bar < 0.38 * size else slice(0, size)


def chunks(frames: int, overlap: int = 0) -> Iterator[slice]:
    """Each starts `overlap` frames before the last one's end, where there are such frames."""
    for start in range(0, frames, _CHUNK_FRAMES):
        stop_if_asked()
        yield slice(max(0, start - overlap), min(frames, start + _CHUNK_FRAMES))


def measure_changes(fingerprint: Fingerprint, area: Area) -> Changes:
    changes = Changes(*np.zeros((3, len(fingerprint.luma)), np.float32))
    clear = _clear_of_overlays(fingerprint.luma, area)
    for span in chunks(len(fingerprint.luma), overlap=1):
        small = halved(fingerprint.luma[span], area)
        detail = _detail(small) * clear
        chroma = fingerprint.chroma[span]
        colour = _colour_change(chroma[:-1], chroma[1:], area)
        changes.detail[span] = np.abs(detail).sum((0, 1), np.int16) / (_FULL_DETAIL * clear.sum())
        # A small title that goes could otherwise be taken to have moved out of its block.
        lost = -np.diff(changes.detail[span])
        unexplained = _unexplained(detail[..., :-1], detail[..., 1:]) / clear.mean()
        changes.change[span][1:] = np.maximum(unexplained, lost) + colour
        changes.level[span] = small.mean((0, 1))
    return changes


def change_between(fingerprint: Fingerprint, area: Area, these: NDArray[np.intp], those: NDArray[np.intp]) -> Curve:
    """As `Changes.change`, for any pairs of frames."""
    change = np.zeros(len(these), np.float32)
    clear = _clear_of_overlays(fingerprint.luma, area)
    for span in chunks(len(these)):
        pair = these[span], those[span]
        one, other = (_detail(halved(fingerprint.luma[frames], area)) * clear for frames in pair)
        colour = _colour_change(fingerprint.chroma[pair[0]], fingerprint.chroma[pair[1]], area)
        change[span] = _unexplained(one, other) / clear.mean() + colour
    return change


def likeness(fingerprint: Fingerprint, area: Area, these: NDArray[np.intp], those: NDArray[np.intp]) -> Curve:
    """The correlation of each pair's detail, in place: 1 for one picture in any light, about 0 for unrelated ones."""
    alike = np.zeros(len(these), np.float32)
    clear = _clear_of_overlays(fingerprint.luma, area).astype(np.float32)
    for span in chunks(len(these)):
        one, other = (_detail(halved(fingerprint.luma[at[span]], area)) * clear for at in (these, those))
        alike[span] = (one * other).sum((0, 1)) / np.sqrt((one * one).sum((0, 1)) * (other * other).sum((0, 1)) + 1)
    return alike


def _clear_of_overlays(luma: Thumbnails, area: Area) -> NDArray[np.bool_]:
    """False where a watermark stands out in nearly every frame, of a movie whose picture otherwise varies."""
    small = halved(luma[:: max(1, len(luma) // _SAMPLED_FRAMES)], area)
    low, high = np.percentile(_detail(small), (15, 85), axis=-1, keepdims=True)
    clear = (low < _OVERLAY_DETAIL) & (high > -_OVERLAY_DETAIL)
    is_varied = np.median(np.ptp(np.percentile(small, (20, 80), axis=-1), axis=0)) > _VARIED_LEVELS
    return clear | (not is_varied or clear.mean() < 0.4)


def halved(luma: Thumbnails, area: Area) -> NDArray[np.float32]:
    """Rows by columns by frames: the area, at half the size."""
    rows = luma[:, area[0]]
    tall = np.add(rows[:, ::2], rows[:, 1::2], dtype=np.uint16)
    small = (tall[..., ::2] + tall[..., 1::2])[..., (area[1].start + 1) // 2 : area[1].stop // 2]
    return np.multiply(np.ascontiguousarray(small.transpose(1, 2, 0)), 0.25, dtype=np.float32)


def _detail(small: NDArray[np.float32]) -> Detail:
    """Mostly whether each point is lighter or darker than those around it, which no grade or flash changes."""
    lifted = np.sqrt(small + _SHADOW_LIFT)
    rows, columns, _ = lifted.shape
    around = _averaging(columns) @ (_averaging(rows) @ lifted.reshape(rows, -1)).reshape(lifted.shape)
    lifted -= around
    scale = np.abs(lifted, out=around)
    scale += _GRAIN
    lifted /= scale
    lifted *= _FULL_DETAIL
    return lifted.astype(np.int8)


def _averaging(size: int) -> NDArray[np.float32]:
    near = np.abs(np.arange(size) - np.arange(size)[:, None]) <= 2
    return (near / near.sum(1, keepdims=True)).astype(np.float32)


def _unexplained(before: Detail, after: Detail) -> Curve:
    """The difference that is left when each block may move by `_REACH`."""
    rows, columns, frames = after.shape
    high, wide = rows // _BLOCKS_DOWN, columns // _BLOCKS_ACROSS
    rows, columns = high * _BLOCKS_DOWN, wide * _BLOCKS_ACROSS
    after = np.ascontiguousarray(after[:rows, :columns])
    before = np.pad(before, ((_REACH, _REACH), (_REACH, _REACH), (0, 0)), "edge")
    best = np.full((_BLOCKS_DOWN, _BLOCKS_ACROSS, frames), np.iinfo(np.uint16).max, np.uint16)
    gap = np.empty_like(after)
    for down, across in np.ndindex(2 * _REACH + 1, 2 * _REACH + 1):
        np.abs(np.subtract(after, before[down : down + rows, across : across + columns], out=gap), out=gap)
        strips = gap.view(np.uint8).reshape(_BLOCKS_DOWN, high, columns, frames).sum(1, np.uint8)
        np.minimum(best, strips.reshape(_BLOCKS_DOWN, _BLOCKS_ACROSS, wide, frames).sum(2, np.uint16), out=best)
    return best.sum((0, 1), np.float32) / (_FULL_DETAIL * rows * columns)


def _colour_change(before: Thumbnails, after: Thumbnails, area: Area) -> Curve:
    share = (area[0].stop - area[0].start) * (area[1].stop - area[1].start) / (HEIGHT * WIDTH)
    gap = np.maximum(before, after) - np.minimum(before, after)
    return gap.mean((1, 2, 3), np.float32) * np.float32(_COLOUR_WEIGHT / share)
