"""Describes the old frames that each stretch shows as runs at steady speeds."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..match import Run
from .evidence import LOOK, STEPS, UNIT, Evidence
from .film import Flags, Ints
from .path import HEEDED, SURE
from .placing import Placing

_SPEED_PARTS = (1, 2, 3, 4, 5, 10, 20, 24, 25, 100, 1000)
"""A speed is a whole number of one of these parts."""
_PHASES = 20
_REACH = 4
_FEWEST = 8
_LONGEST = 600
_TOLERANCE = 0.4 * UNIT
"""For each frame, how much worse than the freely chosen frames those of a steady speed may fit."""
_ODD_SPEED = 3 * UNIT
_BURST = 24
_MOVING = 1.5
_IMPOSSIBLE = 255


class _Line(NamedTuple):
    old_in: Fraction
    speed: Fraction


def runs_of(placing: Placing, evidence: Evidence) -> list[Run]:
    """It also puts retimed frames on their runs, and says which of those are contested."""
    runs = []
    for start, stop in placing.stretches():
        if placing.retimed[start]:
            runs += _retimed(placing, evidence, start, stop)
        else:
            runs.append(Run(start, stop, Fraction(int(placing.frames[start])), tail=placing.tails.get(stop, 0)))
    return runs


def frames_shown(run: Run) -> Ints:
    unit = run.old_in.denominator * run.speed.denominator
    return (int(run.old_in * unit) + np.arange(run.stop - run.start) * int(run.speed * unit)) // unit


def _retimed(placing: Placing, evidence: Evidence, start: int, stop: int) -> list[Run]:
    """One run if a steady speed explains the frames, and otherwise several."""
    own = np.s_[start:stop]
    frames = placing.frames[own]
    if stop - start < _FEWEST:
        placing.contested[own] = True
        placing.mixed[max(0, start - _FEWEST) : stop + _FEWEST] = True
        return [Run(start + step, start + step + 1, Fraction(frame)) for step, frame in enumerate(frames.tolist())]
    if stop - start <= _LONGEST and (steady := _steady(evidence, start, frames)):
        line, has_rivals = steady
        # A speed may change where the picture stands still, and nothing would show it.
        is_still = np.convolve(evidence.motion[own], np.ones(_FEWEST), "same") < _MOVING
        placing.contested[own] = has_rivals | (placing.contested[own] & is_still)
        # A short dissolve over a trim looks like a burst of speed.
        placing.contested[own] |= (
            line.speed != 1 and stop - start < _BURST and not placing.new.cuts_to[[start, stop]].any()
        )
        placing.contested[own] |= stop - start < _BURST and placing.contested[own].any()
        placing.mixed[own] |= placing.contested[own]
        run = Run(start, stop, *line)
        placing.frames[own] = frames_shown(run)
        return [run]
    bend = np.abs(frames - np.linspace(frames[0], frames[-1], len(frames)))
    at = start + min(max(int(bend.argmax()), len(frames) // 4), 3 * len(frames) // 4)
    return _retimed(placing, evidence, start, at) + _retimed(placing, evidence, at, stop)


def _steady(evidence: Evidence, start: int, frames: Ints) -> tuple[_Line, Flags] | None:
    """The best line near these frames, and where another that is nearly as good lies over a frame away from it."""
    steps = np.arange(len(frames))
    slope, first = np.polyfit(steps, frames + 0.5, 1)
    speeds = dict.fromkeys(
        Fraction(round(slope * parts) + nudge, parts)
        for parts in _SPEED_PARTS
        for nudge in (0, -1, 1)
        if abs((round(slope * parts) + nudge) / parts - slope) * len(frames) <= 2 * _REACH
    )
    lines = []
    shown = []
    for speed in speeds:
        parts = speed.denominator
        centre = (first + (slope - float(speed)) * steps.mean()) * parts
        starts = round(centre) + np.arange(-_REACH * parts, _REACH * parts + 1, max(1, parts // _PHASES))
        lines += [_Line(Fraction(old_in, parts), speed) for old_in in starts.tolist()]
        shown.append((starts[:, None] + steps * speed.numerator) // parts)
    table = np.concatenate([*shown, frames[None]])
    each_frame = _costs(evidence, start, table)
    *costs, free = each_frame.sum(1).tolist()
    best = int(
        np.argmin([cost + _ODD_SPEED * (line.speed.denominator > 5) for cost, line in zip(costs, lines, strict=True)])
    )
    is_inside = table[best].min() >= 0 and table[best].max() < len(evidence.old_cuts) - 1
    if not is_inside or costs[best] > free + _TOLERANCE * len(frames):
        return None
    heeded = HEEDED[each_frame[:-1]].sum(1)
    rivals = table[:-1][heeded < heeded[best] + SURE]
    a_frame = max(1.0, abs(float(lines[best].speed)))
    is_off = np.abs(rivals - table[best]).max(0) > a_frame
    is_slow_and_off = (np.abs(rivals - table[best]).mean(1) > 1.4 * abs(float(lines[best].speed))).any()
    is_hardly_retimed = abs(lines[best].speed - 1) * len(frames) < _REACH
    strays = (np.abs(table[best] - frames) > a_frame) & (each_frame[best] > each_frame[-1])
    is_strained = np.convolve(strays, np.ones(_FEWEST), "same") > 1
    return lines[best], is_off | is_slow_and_off | is_hardly_retimed | is_strained


def _costs(evidence: Evidence, start: int, table: Ints) -> Ints:
    """Of each old frame in each row, for the new frames from `start` on."""
    costs = np.zeros(table.shape, np.int32)
    way_of = np.full(2 * _IMPOSSIBLE + 1, LOOK)
    way_of[STEPS] = np.arange(len(STEPS))
    ways = way_of[np.clip(np.diff(table, prepend=table[:, :1] - _IMPOSSIBLE), -_IMPOSSIBLE, _IMPOSSIBLE)]
    for step, wanted in enumerate(table.T):
        first, stop = evidence.first_state[start + step : start + step + 2]
        states = np.minimum(first + np.searchsorted(evidence.old_frames[first:stop], wanted), stop - 1)
        costs[:, step] = np.where(
            evidence.old_frames[states] == wanted, evidence.costs[states, ways[:, step]], _IMPOSSIBLE
        )
    return costs
