"""Checks delivered audio against what the cues asked for.

What should be there is worked out afresh from each cue's target and its sound's sync point, with none of the
mixer's code or arithmetic, and is subtracted from audio that was read back from the file.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .compiled import kernel
from .mix import Reader

_BEFORE = 64
_AFTER = 192
_ONE_READ = 1024
"""Two places this near are compared in one window."""
_FLOAT_ERROR = 1e-5
_REMEMBERED = 1024
"""Windows. Cues that share a sound and a gain expect the same."""


@dataclass(frozen=True)
class ExpectedSound:
    """Frame `sync` of this sound, times `gain`, is at track sample `target`."""

    read: Reader
    frames: int
    sync: int
    loudest: int
    target: int
    gain: float


class PlacementCheck:
    def __init__(self, expected: Sequence[ExpectedSound], *, span: tuple[int, int], step: float | None) -> None:
        """Only track samples in `span` are compared. `step` is the file's resolution; None for floats."""
        self._sounds = expected
        self._span = span
        self._step = step
        self._firsts = np.array([sound.target - sound.sync for sound in expected], np.int64)
        self._ends = self._firsts + [sound.frames for sound in expected]
        self._windows = list(map(self._windows_of, expected))
        self._expected = lru_cache(_REMEMBERED)(self._sum)

    def in_track(self, index: int, track: Reader) -> bool:
        """Whether the track holds this sound in its place, on top of any others that belong there."""
        for start, stop in self._windows[index]:
            there = ((self._firsts < stop) & (self._ends > start)).nonzero()[0].tolist()
            if not self._matches(track(start, stop), [self._sounds[other] for other in there], start, stop):
                return False
        return True

    def in_clip(self, index: int, clip: Reader, clip_start: int) -> bool:
        """Whether a clip that is laid at track sample `clip_start` holds this sound in its place."""
        sound = self._sounds[index]
        return all(
            start >= clip_start and self._matches(clip(start - clip_start, stop - clip_start), [sound], start, stop)
            for start, stop in self._windows[index]
        )

    def _windows_of(self, sound: ExpectedSound) -> list[tuple[int, int]]:
        """Around the sync point, and around the loudest frame, because the sync point may be in silence."""
        first = sound.target - sound.sync
        low, high = max(self._span[0], first), min(self._span[1], first + sound.frames)
        early, late = sorted(min(max(first + frame, low), high) for frame in (sound.sync, sound.loudest))
        spans = [(early, late)] if late - early <= _ONE_READ else [(early, early), (late, late)]
        return [(max(low, start - _BEFORE), min(high, stop + _AFTER)) for start, stop in spans if low < high]

    def _matches(self, found: np.ndarray, sounds: Sequence[ExpectedSound], start: int, stop: int) -> bool:
        parts = ((p.read, p.frames, p.gain, start - p.target + p.sync) for p in sounds)
        expected, tolerance = self._expected(stop - start, found.shape[1], *parts)
        return found.shape == expected.shape and _is_within(found, expected, self._step or 0.0, tolerance)

    def _sum(self, length: int, channels: int, *parts: tuple[Reader, int, float, int]) -> tuple[np.ndarray, float]:
        """A window, and how far a file may be from it. `first` is the sound's frame at the window's start."""
        expected = np.zeros((length, channels))
        size = 0.0
        for read, frames, gain, first in parts:
            low, high = max(0, first), min(frames, first + length)
            size += _add(expected[low - first : high - first], read(low, high), gain)
        # Rounding is half a step, and dither one more.
        return expected, 1.5 * (self._step or 0) + _FLOAT_ERROR * size + 1e-12


@kernel()
def _add(total: np.ndarray, part: np.ndarray, gain: float) -> float:
    """Gives the highest level that it added."""
    assert total.shape == part.shape
    highest = 0.0
    for at in np.ndindex(part.shape):
        total[at] += gain * part[at]
        highest = max(highest, float(abs(gain * part[at])))
    return highest


@kernel()
def _is_within(found: np.ndarray, expected: np.ndarray, step: float, tolerance: float) -> bool:
    """A file of integers, which has a `step`, clips at full scale."""
    for at in np.ndindex(found.shape):
        wanted = min(max(expected[at], -1.0), 1 - step) if step else expected[at]
        if not abs(found[at] - wanted) <= tolerance:
            return False
    return True
