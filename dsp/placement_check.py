"""Checks delivered audio against what the cues asked for.

What should be there is worked out afresh from each cue's target and its sound's sync point, with none of the
mixer's code or arithmetic, and is subtracted from audio that was read back from the file.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .mix import Reader

_BEFORE = 64
_AFTER = 192
_ONE_READ = 1024
"""Two places this near are compared in one window."""
_FLOAT_ERROR = 1e-5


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
        expected = np.zeros((stop - start, found.shape[1]))
        size = 0.0
        for sound in sounds:
            first = start - sound.target + sound.sync
            low, high = max(0, first), min(sound.frames, first + stop - start)
            part = sound.read(low, high).astype(np.float64) * sound.gain
            expected[low - first : high - first] += part
            size += np.abs(part).max(initial=0)
        if self._step:  # A file of integers clips at full scale.
            expected = expected.clip(-1, 1 - self._step)
        # Rounding is half a step, and dither one more.
        tolerance = 1.5 * (self._step or 0) + _FLOAT_ERROR * size + 1e-12
        return found.shape == expected.shape and bool(np.abs(found - expected).max(initial=0) <= tolerance)
