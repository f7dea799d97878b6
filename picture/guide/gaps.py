"""Decides which of the old frames that were not found are in doubt. The rest are gone."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from . import doubts
from .pieces import SHORTEST_S, level_spans, spans_of
from .placing import NOWHERE, Placing
from .retimed import retimed
from .stretches import chance
from .track import Flags, Indices, Track

_FASTEST = 4
_SLIPPED_FRAMES = Fraction(1, 10)
_NEIGHBOURS = 2
_SPILL_FRAMES = 3
_UNHEARD_SHARE = 0.06
_HINT_EFFORT = 0.25
"""Where all missing sound is in doubt anyway, the search for retimed sound only offers places."""


@dataclass(frozen=True)
class _Side:
    """Where the frames beside a gap went, and how many new frames in no run lie next to them there."""

    offset: int
    room: int


def doubt_edges(placing: Placing, old: Track, new: Track) -> None:
    """Sound may go on unheard past a run's end. In a crossfade it is also heard past the picture's cut."""
    _doubt_dropouts(placing, old, new)
    _doubt_spills(placing)
    sure = placing.sure.copy()
    for inner, outer in ((np.s_[:-1], np.s_[1:]), (np.s_[1:], np.s_[:-1])):
        loose = ~sure[outer] & ((placing.shift[outer] != placing.shift[inner]) | (placing.fit[inner] > 0))
        loose |= (placing.shift[outer] != placing.shift[inner]) & ~placing.abrupt[outer]
        placing.sure[inner] &= ~loose | placing.abrupt[inner] | placing.proven[inner]
    placing.unsettle(sure & ~placing.sure)
    known = placing.shown(placing.sure)
    ahead, behind = _rooms(~placing.sure)
    shortest = new.frames_in(SHORTEST_S)
    for start, stop in _runs(placing):
        offset = int(placing.offset[start])
        slipped = abs(placing.shifts_s[placing.shift[start]] * new.fps - offset) > _SLIPPED_FRAMES
        first = start - min(behind[start], shortest) - slipped - offset
        last = stop + min(ahead[stop], shortest) + slipped - offset
        frames = np.arange(max(first, 0), min(last, len(known)))
        doubted = ~known[frames]
        if slipped:  # Its edits fall inside the old frames.
            doubted |= (np.convolve(doubted, [1, 0, 1])[1:-1] > 0) & np.isin(frames + offset, (start, stop - 1))
        placing.doubts.add(frames[doubted & ~placing.doubts.flags[frames]], doubts.EDGE, offset)


def _doubt_dropouts(placing: Placing, old: Track, new: Track) -> None:
    """In a clean guide, a few frames that do not fit are the middle of a short piece between two crossfades."""
    if placing.is_clean:
        shown = (np.arange(new.frames) - placing.offset).clip(0, old.frames - 1)
        unheard = placing.sure & (placing.fit < 3 * chance(new)) & ~new.faint & ~old.faint[shown]
        for start, stop in spans_of(_lasting(unheard, 2)):
            placing.sure[max(start - _SPILL_FRAMES, 0) : stop + _SPILL_FRAMES] = False


def _doubt_spills(placing: Placing) -> None:
    """A few old frames that end one run and start another may have been only a crossfade's handle in either."""
    runs = [(start, stop, int(placing.offset[start])) for start, stop in _runs(placing)]
    starts = {start - offset: (start, offset) for start, _, offset in runs}
    for _, stop, offset in runs:
        for first in range(stop - offset - _SPILL_FRAMES, stop - offset):
            if first in starts and not placing.abrupt[[stop - 1, starts[first][0]]].all():
                placing.doubts.add(np.arange(first, stop - offset), doubts.EDGE, offset, starts[first][1])


def _runs(placing: Placing) -> list[tuple[int, int]]:
    return [(start, stop) for start, stop in level_spans(placing.shift) if placing.shift[start] != NOWHERE]


def doubt_gaps(placing: Placing, old: Track, new: Track) -> None:
    placed = placing.shift != NOWHERE
    shortest = new.frames_in(SHORTEST_S)
    runs = _runs(placing)
    ahead, behind = _rooms(~placed)
    befores = {0: _Side(0, int(ahead[0]))}
    afters = {old.frames: _Side(new.frames - old.frames, int(behind[-1]))}
    for start, stop in runs:
        offset = int(placing.offset[start])
        for sides, frame, room in ((befores, stop, ahead[stop]), (afters, start, behind[start])):
            if frame - offset not in sides or room > sides[frame - offset].room:
                sides[frame - offset] = _Side(offset, int(room))
    # Under other sound, a change of speed is seldom recognised.
    near_room = _near_rooms(placing, runs, old, new) & (not placing.is_clean)
    hidden = (old.faint | _may_be_buried(placing, old, new)) & bool((ahead >= shortest).any())
    missing = ~placing.shown(placed)
    has_stranger = _has_stranger(placing, missing & hidden, new)
    effort = _HINT_EFFORT if has_stranger else 1
    retimed_shifts = dict(retimed(old, new, missing, ~placed, placing.is_clean, effort) if runs else ())
    resembled = np.isin(np.arange(old.frames), list(retimed_shifts))
    for start, stop in spans_of(missing):
        before, after = befores[start], afters[stop]
        frames = np.arange(start, stop)
        room = max(before.room, after.room)
        replaced = not runs or room >= shortest or near_room[start:stop].any()
        nearer = frames < (start + stop) / 2
        for flags, reason in (
            (_from_the_ends(_too_quiet(old.faint[frames], shortest)), doubts.SILENT),
            (replaced, doubts.REPLACED),
            (room * _FASTEST >= len(frames), doubts.EDGE),
            (placing.has_loop, doubts.LOOP),
            (_lasting(hidden[frames], shortest), doubts.BURIED),
        ):
            placing.doubts.add(frames[flags & nearer], reason, before.offset, after.offset)
            placing.doubts.add(frames[flags & ~nearer], reason, after.offset, before.offset)
        for frame in frames[resembled[start:stop]].tolist():
            placing.doubts.add(frames, doubts.RETIMED, retimed_shifts[frame])
        if has_stranger:
            placing.doubts.add(frames, doubts.STRANGER, before.offset, after.offset)


def _has_stranger(placing: Placing, buried: Flags, new: Track) -> bool:
    """Whether, under other sound, some new frames match nothing, and no `buried` old frames beside them explain it."""
    for start, stop in spans_of(placing.covered_rooms(new)):
        explained = np.zeros(stop - start, bool)
        for side in {start - 1, stop} - {-1, new.frames}:
            shown = np.arange(start, stop) - placing.offset[side]
            explained |= buried.take(shown, mode="clip") & (shown >= 0) & (shown < len(buried))
        if _lasting(~explained, new.frames_in(SHORTEST_S)).any():
            return True
    return False


def _near_rooms(placing: Placing, runs: list[tuple[int, int]], old: Track, new: Track) -> Flags:
    """The old frames next to the runs around unmatched sound. Another shot may have come between them and it."""
    near = np.zeros(old.frames + 2, bool)
    ins = [start - int(placing.offset[start]) for start, _ in runs]
    outs = [stop - int(placing.offset[start]) for start, stop in runs]
    for left in range(len(runs) - 1):
        inserted = abs(ins[left + 1] - outs[left]) < new.frames_in(SHORTEST_S)
        if runs[left + 1][0] - runs[left][1] >= new.frames_in(SHORTEST_S) and not inserted:
            near[outs[max(left + 1 - _NEIGHBOURS, 0) : left + 1]] = True
            near[[frame - 1 for frame in ins[left + 1 : left + 1 + _NEIGHBOURS]]] = True
    return near[: old.frames]


def _may_be_buried(placing: Placing, old: Track, new: Track) -> Flags:
    """The old frames at or under a level at which the placed ones often go unheard."""
    frames = np.flatnonzero((placing.shift != NOWHERE) & (placing.sure | (not placing.is_clean)))
    levels_db = old.level_db[frames - placing.offset[frames]]
    order = np.argsort(levels_db)
    lead = np.cumsum((placing.fit[frames][order] < 3 * chance(new)) - _UNHEARD_SHARE)
    return old.level_db <= (levels_db[order][lead.argmax()] if len(lead) and lead.max() > 0 else -np.inf)


def _rooms(free: Flags) -> tuple[Indices, Indices]:
    """For each boundary of frames, how many free ones in a row come after it, and how many before."""
    return np.append(_in_a_row(free[::-1])[::-1], 0), np.append(0, _in_a_row(free))


def _in_a_row(flags: Flags) -> Indices:
    frames = np.arange(len(flags))
    return frames - np.maximum.accumulate(np.where(flags, -1, frames))


def _too_quiet(faint: Flags, shortest: int) -> Flags:
    """With the scraps of sound beside silence, which are too short to be found alone."""
    return ~_lasting(~faint, shortest) if _lasting(faint, shortest).any() else faint


def _from_the_ends(flags: Flags) -> Flags:
    return np.logical_and.accumulate(flags) | np.logical_and.accumulate(flags[::-1])[::-1]


def _lasting(flags: Flags, least: int) -> Flags:
    ahead, behind = _rooms(flags)
    return flags & (ahead[:-1] + behind[:-1] >= least)
