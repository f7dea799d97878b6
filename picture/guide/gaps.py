"""Decides on the old frames that were not heard: they go with their neighbours, are in doubt, or are gone."""

from fractions import Fraction

import numpy as np

from . import doubts
from .pieces import level_spans, spans_of
from .placing import NOWHERE, Placing
from .stretches import chance
from .track import Flags, Track

_SHORTEST_S = 0.25
"""No edit is taken to hide in a lull that is shorter."""
_FASTEST = 4
_CLEAN_FIT = 0.75
_SLIPPED_FRAMES = Fraction(1, 10)


def bridge(placing: Placing, old: Track, new: Track) -> None:
    """Fills each lull whose two sides moved alike. The guides' two starts count as a side, and so do their ends."""
    shortest = new.frames_in(_SHORTEST_S)
    heard = placing.shift != NOWHERE
    settled = placing.shown(placing.sure)
    clean = heard.any() and np.median(placing.fit[heard]) > _CLEAN_FIT
    for start, stop in spans_of(~heard) if heard.any() else ():
        side = start - 1 if start else stop
        before = placing.offset[start - 1] if start else 0
        after = placing.offset[stop] if stop < new.frames else new.frames - old.frames
        if before != after:
            continue
        frames = np.arange(start, stop) - before
        if settled[frames].any():
            continue
        placing.shift[start:stop] = placing.shift[side]
        placing.offset[start:stop] = before
        differs = ~old.faint[frames] | (clean & ~new.faint[start:stop])
        if differs.sum() < shortest and placing.sure[side] and placing.sure[stop if stop < new.frames else side]:
            placing.sure[start:stop] = True
        else:
            placing.doubts.add(frames, doubts.COVERED if differs.any() else doubts.SILENT, int(before))


def doubt_the_rest(placing: Placing, old: Track, new: Track) -> None:
    """What is then neither placed nor in doubt is gone."""
    shortest = new.frames_in(_SHORTEST_S)
    free = ~placing.sure
    room_after, room_before = _room(free[::-1])[::-1], _room(free)
    spare = bool((room_after >= shortest).any())
    hidden = old.faint | (old.level_db < _buried_below_db(placing, old, new))
    known = placing.shown(placing.sure)
    beside_after, beside_before = _sides(placing, old, room_after, room_before)
    for start, stop in spans_of(~known):
        frames = np.arange(start, stop)
        before, ahead = beside_after[start] if start else (0, int(room_after[0]) if new.frames else 0)
        end = (new.frames - old.frames, int(room_before[-1]) if new.frames else 0)
        after, behind = beside_before[stop] if stop < old.frames else end
        room = max(ahead, behind)
        from_start = frames - start
        from_stop = stop - 1 - frames
        edge = (from_start < ahead) | (from_stop < behind)
        lull = _from_the_ends(old.faint[frames])
        unheard = _lasting(hidden[frames], shortest) & spare
        replaced = np.full(len(frames), room >= shortest or room * _FASTEST >= len(frames) or not known.any())
        nearer = from_start <= from_stop
        for flags, reason in (
            (lull, doubts.SILENT),
            (edge & (room < shortest), doubts.EDGE),
            (replaced, doubts.REPLACED),
            (unheard, doubts.BURIED),
        ):
            placing.doubts.add(frames[flags & nearer], reason, before, after)
            placing.doubts.add(frames[flags & ~nearer], reason, after, before)
    _doubt_split_frames(placing, new, known)


def _room(free: Flags) -> np.ndarray:
    """How many free frames in a row end with each."""
    frames = np.arange(len(free))
    return frames - np.maximum.accumulate(np.where(free, -1, frames))


def _sides(
    placing: Placing, old: Track, room_after: np.ndarray, room_before: np.ndarray
) -> tuple[dict[int, tuple[int, int]], dict[int, tuple[int, int]]]:
    """By the old frame at which sure frames end, and at which they start: their offset, and the free frames there."""
    ends: dict[int, tuple[int, int]] = {}
    starts: dict[int, tuple[int, int]] = {}
    states = np.where(placing.sure, placing.offset, np.iinfo(np.int32).min)
    for start, stop in level_spans(states):
        if placing.sure[start]:
            offset = int(placing.offset[start])
            ahead = int(room_after[stop]) if stop < len(states) else 0
            behind = int(room_before[start - 1]) if start else 0
            if ahead >= ends.get(stop - offset, (0, 0))[1]:
                ends[stop - offset] = (offset, ahead)
            if behind >= starts.get(start - offset, (0, 0))[1]:
                starts[start - offset] = (offset, behind)
    return ends, starts


def _from_the_ends(flags: Flags) -> Flags:
    return np.logical_and.accumulate(flags) | np.logical_and.accumulate(flags[::-1])[::-1]


def _lasting(flags: Flags, least: int) -> Flags:
    return flags & (_room(flags) + _room(flags[::-1])[::-1] > least)


def _buried_below_db(placing: Placing, old: Track, new: Track) -> float:
    """The old level under which the sound that was placed is mostly not heard."""
    frames = np.flatnonzero(placing.shift != NOWHERE)
    levels_db = old.level_db[frames - placing.offset[frames]]
    order = np.argsort(levels_db)
    lead = np.cumsum(np.where(placing.fit[frames][order] < 3 * chance(new), 2, -1))
    return float(levels_db[order][lead.argmax()]) if len(lead) and lead.max() > 0 else -np.inf


def _doubt_split_frames(placing: Placing, new: Track, known: Flags) -> None:
    """Where sound slipped by a part of a frame, its edits fall inside the old frames."""
    for start, stop in level_spans(placing.shift):
        offset = int(placing.offset[start])
        if placing.shift[start] == NOWHERE:
            continue
        if abs(placing.shifts_s[placing.shift[start]] * new.fps - offset) > _SLIPPED_FRAMES:
            for inner, outer in ((start - offset, start - offset - 1), (stop - offset - 1, stop - offset)):
                if 0 <= outer < len(known) and not known[outer]:
                    placing.doubts.add(np.sort([inner, outer]), doubts.EDGE, offset)
