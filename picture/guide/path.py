"""Chooses a stretch for each new frame, with as few edits as the sound allows, and finds the choices that are close."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...dsp.compiled import kernel
from .stretches import Stretch, chance
from .track import Indices, Track

NONE = -1
_EDIT = 7.0
_CLOSE = 3.0
_MOST_GAIN = 6.0
_IDLE = 0.02
_CLEAN_FIT = 0.78


@dataclass(frozen=True, eq=False)
class Path:
    choice: Indices
    """For each new frame, a stretch's index or `NONE`."""
    rival_frames: Indices
    rivals: Indices
    """New frames, and for each a stretch that fits it and is about as good a choice."""


def choose(stretches: list[Stretch], new: Track) -> Path:
    if not stretches:
        return Path(np.full(new.frames, NONE), np.zeros(0, np.int64), np.zeros(0, np.int64))
    frames = np.concatenate([np.arange(stretch.start, stretch.stop) for stretch in stretches])
    order = np.argsort(frames, kind="stable")
    frames = frames[order]
    states = np.repeat(np.arange(len(stretches)), [len(stretch.fits) for stretch in stretches])[order]
    fits = np.concatenate([stretch.fits for stretch in stretches])[order]
    best = np.zeros(new.frames, np.float32)
    np.maximum.at(best, frames, fits)
    best = best[frames]
    # Two uses of one sound seldom fit equally well, so only a far worse fit counts against a stretch.
    least = np.where(best > _CLEAN_FIT, 0.5, 0.15)
    share = ((fits / (best + 1e-6) - least) / 0.3).clip(0, 1)
    gains = (best / chance(new) - 1.5).clip(0, _MOST_GAIN) * share - _IDLE + 0.01 * fits + 1e-7 * np.sqrt(states)
    gains -= 0.15 * (best < 1.5 * chance(new)) * (fits != 0)

    ahead, idle_ahead = _best_so_far(frames, states, gains, new.frames, len(stretches))
    back = (new.frames - 1 - frames[::-1], states[::-1].copy(), gains[::-1].copy())
    behind, idle_behind = _best_so_far(*back, new.frames, len(stretches))
    through = ahead + behind[::-1] - gains
    total = max(through.max(), (idle_ahead + idle_behind[::-1]).max())
    choice = np.full(new.frames, NONE)
    chosen = through > total - 1e-8 * (1 + total / 1e3)
    choice[frames[chosen]] = states[chosen]
    close = (through > total - _CLOSE) & (choice[frames] != states) & (fits > 3 * chance(new)) & (share > 0)
    return Path(choice, frames[close], states[close])


@kernel()
def _best_so_far(
    frames: Indices, states: Indices, gains: NDArray[np.float64], length: int, count: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The worth of the best path that ends in each cell, and of that which ends on each frame in no stretch."""
    worth = np.empty(len(frames))
    idle = np.empty(length)
    latest = np.full(count, -np.inf)
    best = none = 0.0
    cell = 0
    for frame in range(length):
        edited = best - _EDIT
        none = max(none, edited)
        idle[frame] = best = none
        while cell < len(frames) and frames[cell] == frame:
            worth[cell] = latest[states[cell]] = gains[cell] + max(latest[states[cell]], edited)
            best = max(best, worth[cell])
            cell += 1
    return worth, idle
