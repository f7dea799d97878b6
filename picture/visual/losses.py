"""Doubts old frames that seem to be gone, but may still be there."""

from itertools import pairwise

import numpy as np

from .candidates import Search
from .doubts import LASTING, NO_SHIFT, Doubts, Why
from .film import Floats
from .index import Index, outlines
from .placing import NEW
from .support import Support
from .views import likeness

_MAY_BE_IT = 0.65
_SOFT = 0.005
_SOFT_REACH = 14
_FURTHEST = 48
_STEP = 4
_SLOW = 0.25


def doubt_replaced(doubts: Doubts) -> None:
    placing = doubts.placing
    ends = [(0, 0, 0, 0)]
    for start, stop in placing.stretches():
        ends.append((start, int(placing.frames[start]), stop, int(placing.frames[stop - 1]) + 1))
    ends.append((len(placing.new), len(placing.old), 0, 0))
    for (_, _, new_start, old_start), (new_stop, old_stop, _, _) in pairwise(ends):
        lost = old_stop - old_start
        has_own_shot = np.count_nonzero(placing.new.cuts_to[new_start : new_stop + 1]) > 1
        is_whole = lost > 0 and has_own_shot and placing.old.cuts_to[[old_start, old_stop]].any()
        is_about_as_long = lost / 5 <= new_stop - new_start <= 4 * lost
        fills_the_hole = 0 < lost == new_stop - new_start
        if fills_the_hole:
            # If the cut has gone to the hole's other end, one shot has gained what its neighbour lost.
            gained_cuts = placing.new.cuts_to[[new_start, new_stop]] & ~placing.old.cuts_to[[old_start, old_stop]]
            fills_the_hole = not gained_cuts.any()
        if ((is_whole and is_about_as_long) or fills_the_hole) and not doubts.shown[old_start:old_stop].any():
            doubts.lose(np.arange(old_start, old_stop), Why.REPLACED, new_start - old_start)


def doubt_beside_guesses(doubts: Doubts) -> None:
    """If a stretch ends in guesses, it may just as well show the frames of its shot that lie beyond."""
    placing = doubts.placing
    is_guess = placing.contested | ~placing.confirmed
    for start, stop in placing.stretches():
        for end in (np.s_[start : min(stop, start + LASTING)], np.s_[max(start, stop - LASTING) : stop]):
            if is_guess[end].all() and stop - start >= LASTING:
                frame = int(placing.frames[end.start])
                first, last = placing.old.shot_of(frame)
                reach = LASTING + min(stop - start, _FURTHEST)
                doubts.lose(
                    np.arange(max(first, frame - reach), min(last, frame + reach)), Why.MAYBE_THERE, end.start - frame
                )


def doubt_beside_soft_ends(doubts: Doubts, support: Support) -> None:
    """An end that fits less well than usual may be in a dissolve between two pictures that are much alike."""
    placing = doubts.placing
    is_soft = (support.misfit > 2 * support.usual_misfit + _SOFT) | placing.contested | ~placing.confirmed
    for start, stop in placing.stretches():
        for edge in (start, stop - 1):
            is_cut = placing.new.cuts_to[edge + (edge != start)]
            if is_soft[edge] or (placing.mixed[edge] and not is_cut):
                frame = int(placing.frames[edge])
                first, last = placing.old.shot_of(frame)
                around = np.arange(max(first, frame - _SOFT_REACH), min(last, frame + _SOFT_REACH + 1))
                doubts.lose(around, Why.FADING, edge - frame)


def doubt_resembled(doubts: Doubts, search: Search) -> None:
    """A frame is not surely gone while new picture that is not accounted for looks somewhat like it."""
    placing = doubts.placing
    lost = np.flatnonzero(~doubts.shown)[::_STEP]
    unknown = np.flatnonzero(~placing.confirmed)[::_STEP]
    if not (len(lost) and len(unknown)):
        return
    sparse = unknown[::_STEP]
    reframed = (view.detail(placing.new.luma[sparse]) for view in search.reframes)
    details = np.concatenate([search.new.detail(placing.new.luma[unknown]), *reframed])
    unknown = np.concatenate([unknown, np.tile(sparse, len(search.reframes))])
    found = Index(outlines(details)).nearest(outlines(search.known[lost]), 3)
    for frame, rows in zip(lost.tolist(), found, strict=True):
        alike = likeness(search.known[frame : frame + 1], details[rows])[0]
        if alike.max() > _MAY_BE_IT:
            first, stop = placing.old.shot_of(frame)
            around = np.arange(max(first, frame - 2 * _STEP), min(stop, frame + 2 * _STEP))
            doubts.lose(around, Why.MAYBE_THERE, int(unknown[rows[alike.argmax()]]) - frame)


def doubt_the_rest(doubts: Doubts) -> None:
    """If a part of an unknown shot may be lost picture, the rest may be too, though a new effect hides it."""
    placing = doubts.placing
    frames = np.flatnonzero(doubts.are(Why.MAYBE_THERE) & (doubts.shifts[:, 0] != NO_SHIFT))
    shifts = doubts.shifts[frames, 0]
    places = np.clip(frames + shifts, 0, len(placing.new) - 1)
    is_unknown = placing.frames == NEW
    passages = np.cumsum(placing.new.cuts_to[:-1] | np.diff(is_unknown, prepend=False)) * is_unknown
    for passage in np.flatnonzero(np.bincount(passages[places])[1:] >= LASTING) + 1:
        own = np.flatnonzero(passages[places] == passage)
        middle = own[len(own) // 2]
        first, stop = placing.old.shot_of(int(frames[middle]))
        unknown = np.flatnonzero(passages == passage) - shifts[middle]
        rest = np.arange(max(first, unknown[0] - LASTING), min(stop, unknown[-1] + LASTING))
        doubts.lose(rest[~doubts.doubted()[rest]], Why.MAYBE_THERE, int(shifts[middle]))


def doubt_scraps(doubts: Doubts) -> None:
    """A few lost frames at the end of picture that may still be there may be there with it, even beyond a cut."""
    may_be_there = doubts.doubted() & ~doubts.shown
    gone = ~doubts.doubted() & ~doubts.shown
    edges = np.flatnonzero(np.diff(np.pad(gone, 1))).tolist()
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        for beside in (np.s_[max(0, start - LASTING) : start], np.s_[stop : stop + LASTING]):
            if stop - start < LASTING and np.count_nonzero(may_be_there[beside]) == LASTING:
                doubts.lose(np.arange(start, stop), Why.MAYBE_THERE, doubts.shifts[beside, 0][LASTING // 2])


def doubt_next_frames(doubts: Doubts, motion: Floats) -> None:
    """A place may be a frame out. So no frame is surely gone that lies next to a slow end, or to one in doubt."""
    placing = doubts.placing
    is_doubted = doubts.doubted() & doubts.shown
    for way in (-1, 1):
        frames = np.flatnonzero(doubts.are(Why.STILL) | is_doubted) + way
        frames = frames[(frames >= 0) & (frames < len(placing.old))]
        for frame in frames[~doubts.doubted()[frames] & ~doubts.shown[frames]].tolist():
            doubts.lose(np.array([frame]), Why.MAYBE_THERE, doubts.shifts[frame - way, 0])
    for start, stop in placing.stretches():
        for edge, way in ((start, -1), (stop - 1, 1)):
            frame = int(placing.frames[edge]) + way
            is_slow = motion[start + 1 : stop][::-way][:_STEP].max(initial=0) < _SLOW
            if is_slow and not placing.old.cuts_to[frame + (way < 0)] and not doubts.doubted()[frame]:
                doubts.lose(np.array([frame]), Why.MAYBE_THERE, edge - frame)
