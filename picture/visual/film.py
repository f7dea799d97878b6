"""A movie's thumbnails, and which part of them is picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage as _ndimage

from ..fingerprint import HEIGHT, WIDTH, Thumbnails
from ..paging import let_go

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

ndimage: Any = _ndimage
"""Its declared types do not allow for its own options."""

_SAMPLES = 400
_BAR_LEVEL = 48
_MOST_COVERED = 0.33
"""More than this is no overlay, but a camera that stands still. In varied picture, twice as much may be one."""
_LEAST_PIXELS = 16
_VARIED = 30
_DIGIT_ROWS = 6
_DIGITS = 14
"""How many pixels of a burnt-in timecode may lie to the left of its last digit."""


@dataclass(frozen=True)
class Area:
    """In fractions of a frame."""

    left: float
    right: float
    top: float
    bottom: float

    def inset(self, across: float, down: float) -> "Area":
        """By these shares of its own size, on each side."""
        dx = across * (self.right - self.left)
        dy = down * (self.bottom - self.top)
        return Area(self.left + dx, self.right - dx, self.top + dy, self.bottom - dy)


@dataclass(frozen=True, eq=False)
class Film:
    luma: Thumbnails
    chroma: Thumbnails
    aspect: float
    cuts: Sequence[int]
    """The first frame of each shot but the first."""
    jumps: Sequence[int] = ()
    """Frames that may be the first of a shot."""

    def __len__(self) -> int:
        return len(self.luma)

    @cached_property
    def edges(self) -> Ints:
        """Where each shot starts, and where the last one stops."""
        return np.array([0, *self.cuts, len(self)], np.int32)

    @cached_property
    def cuts_to(self) -> Flags:
        """For each frame, and one beyond, whether it is among the `edges`."""
        flags = np.zeros(len(self) + 1, bool)
        flags[self.edges] = True
        return flags

    def shot_of(self, frame: int) -> tuple[int, int]:
        index = int(np.searchsorted(self.edges, frame, "right"))
        return int(self.edges[index - 1]), int(self.edges[index])

    @cached_property
    def area(self) -> Area:
        """The frame without a letterbox or pillarbox. A bar may have text in it."""
        low, high = np.percentile(self._sample, (2, 98), axis=0)
        (top, bottom), (left, right) = (_between_bars(np.median(high - low, a), np.median(high, a)) for a in (1, 0))
        return Area(left / WIDTH, right / WIDTH, top / HEIGHT, bottom / HEIGHT)

    @cached_property
    def interior(self) -> Area:
        """Without the pixels that are part bar."""
        area = self.area
        dx = (area.left > 0 or area.right < 1) / WIDTH
        dy = (area.top > 0 or area.bottom < 1) / HEIGHT
        return Area(area.left + dx, area.right - dx, area.top + dy, area.bottom - dy)

    @cached_property
    def clear(self) -> Floats:
        """0 for each pixel that shows a bar, a watermark or a burn-in, and 1 for the others."""
        area = self.interior
        rows = slice(round(area.top * HEIGHT), round(area.bottom * HEIGHT))
        inside = (rows, slice(round(area.left * WIDTH), round(area.right * WIDTH)))
        following = self.luma[np.minimum(self._sampled + 1, len(self) - 1)]
        frames = self._sample[:, *inside]
        clear = np.zeros((HEIGHT, WIDTH), np.float32)
        clear[inside] = 1
        swing = np.ptp(np.percentile(frames, (20, 80), axis=0), axis=0)
        most = _MOST_COVERED * (2 if np.median(swing) > _VARIED else 1)
        for guesses in ([_stays(frames, 20), _stays(frames, 4)], [_ticks(np.abs(frames - following[:, *inside]))]):
            # A cell of a view is lost as soon as it touches an overlay.
            small = (overlay for overlay in guesses if ndimage.maximum_filter(overlay, 3).mean() <= most)
            clear[inside] *= ~next(small, np.False_)
        return clear

    @cached_property
    def _sampled(self) -> NDArray[np.intp]:
        """Not at even steps, which could always meet the same digit of a timecode."""
        return np.sort(np.random.default_rng(0).choice(len(self), min(len(self), _SAMPLES), replace=False))

    @cached_property
    def _sample(self) -> Floats:
        sample = self.luma[self._sampled].astype(np.float32)
        let_go(self.luma)
        return sample


def _between_bars(swing: Floats, level: Floats) -> tuple[int, int]:
    """Of rows or columns. A bar is dark, and does not change when the picture does."""
    picture = np.flatnonzero((swing >= 0.12 * np.percentile(swing, 75)) | (level > _BAR_LEVEL))
    first, stop = int(picture[0]), int(picture[-1]) + 1
    return (first, stop) if stop - first >= len(swing) // 4 else (0, len(swing))


def _stays(frames: Floats, exceptions: int) -> Flags:
    """Pixels that stand out from those above and below them, whatever the picture is, but for a percentage of it."""
    relief = frames - ndimage.uniform_filter(frames, (1, 5, 3), mode="nearest")
    low, middle, high = np.percentile(relief, (exceptions, 50, 100 - exceptions), axis=0)
    marks = (np.abs(middle) > 4) & ((low > 1.5) | (high < -1.5))
    patches = ndimage.label(ndimage.binary_dilation(marks, np.ones((2, 3), bool)))[0]
    return (patches > 0) & (np.bincount(patches.ravel())[patches] >= _LEAST_PIXELS)


def _ticks(changes: Floats) -> Flags:
    """Pixels that go on changing while the rest of the picture is quiet: the digits of a counter."""
    usual = np.percentile(changes.reshape(len(changes), -1), 90, axis=1)
    restless = np.percentile(changes / (usual[:, None, None] + 1), 50, axis=0) > 1.5
    for rows, columns in ndimage.find_objects(ndimage.label(restless, np.ones((3, 3)))[0]):
        restless[rows, columns] &= rows.stop - rows.start <= _DIGIT_ROWS
    return ndimage.maximum_filter(restless, (3, _DIGITS), origin=(0, 2 - _DIGITS // 2))
