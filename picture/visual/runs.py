"""Describes the old frames that a stretch shows as runs at steady speeds."""

from fractions import Fraction

import numpy as np

from ..match import Run
from .film import Ints
from .placing import Placing

_DENOMINATORS = (1, 2, 3, 4, 5, 10, 20, 25, 100)
_MOSTLY = 0.9
_LEAST_STEADY = 12


def runs_of(placing: Placing) -> list[Run]:
    runs = []
    for start, stop in placing.stretches():
        if placing.retimed[start]:
            runs += [_steadied(placing, run) for run in _retimed(start, placing.frames[start:stop])]
        else:
            runs.append(Run(start, stop, Fraction(int(placing.frames[start])), tail=placing.tails.get(stop, 0)))
    return runs


def frames_shown(run: Run) -> Ints:
    unit = run.old_in.denominator * run.speed.denominator
    return (int(run.old_in * unit) + np.arange(run.stop - run.start) * int(run.speed * unit)) // unit


def _steadied(placing: Placing, run: Run) -> Run:
    """Retimed frames are each free to lie a little off. That they all lie on one line settles them."""
    own = np.s_[run.start : run.stop]
    placing.frames[own] = frames_shown(run)
    if run.speed and run.stop - run.start >= _LEAST_STEADY and placing.confirmed[own].mean() >= _MOSTLY:
        placing.steady[run.start + 1 : run.stop - 1] = True
    return run


def _retimed(start: int, frames: Ints) -> list[Run]:
    """One run if a steady speed gives these frames, and otherwise several."""
    steps = np.arange(len(frames))
    if len(frames) == 1:
        return [Run(start, start + 1, Fraction(int(frames[0])))]
    slope = Fraction(float(np.polyfit(steps, frames, 1)[0]))
    best = (0.0, Fraction(0), Fraction(0))
    for speed in dict.fromkeys(Fraction(round(slope * parts), parts) for parts in _DENOMINATORS):
        parts = speed.denominator
        # In `parts` of a frame, the earliest start that gives each frame.
        earliest = frames.astype(np.int64) * parts - steps * speed.numerator
        for old_in in np.unique(np.percentile(earliest, (100, 95, 80), method="higher")).tolist():
            errors = np.abs((old_in + steps * speed.numerator) // parts - frames)
            share = float((errors == 0).mean())
            if errors.max() <= 1 and not errors[[0, -1]].any() and share > best[0]:
                best = (share, Fraction(int(old_in), parts), speed)
    if best[0] >= _MOSTLY:
        return [Run(start, start + len(frames), best[1], best[2])]
    bend = np.abs(frames - np.linspace(frames[0], frames[-1], len(frames)))
    at = min(max(int(bend.argmax()), 1), len(frames) - 1)
    return _retimed(start, frames[:at]) + _retimed(start + at, frames[at:])
