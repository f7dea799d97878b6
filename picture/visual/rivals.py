"""Doubts old frames that fit about as well in another place."""

import numpy as np

from .doubts import NO_SHIFT, Doubts, Why
from .film import Ints
from .placing import NEW

_BLURRED = 3
_SHORT = 6
"""So few frames from the middle of a shot may match by chance."""
_MOSTLY = 0.8


def doubt_rivals(doubts: Doubts, new: Ints, old: Ints) -> None:
    placing = doubts.placing
    places = np.flatnonzero(placing.frames != NEW)
    first, last = np.full(len(placing.old), len(placing.new)), np.full(len(placing.old), -1)
    np.minimum.at(first, placing.frames[places], places)
    np.maximum.at(last, placing.frames[places], places)
    elsewhere = (new < first[old] - 1) | (new > last[old] + 1)
    new, old = new[elsewhere], old[elsewhere]
    contested = placing.contested & (placing.frames != NEW)
    for start, stop in placing.stretches():
        own = contested[start:stop]
        # Where unknown frames stand inside a shot, its own frames and theirs are much alike.
        if not (placing.new.cuts_to[start] or placing.old.cuts_to[placing.frames[start]]):
            own[:_BLURRED] |= placing.frames[start - 1] == NEW
        if not (placing.new.cuts_to[stop] or placing.old.cuts_to[placing.frames[stop - 1] + 1]):
            own[-_BLURRED:] |= placing.frames[stop] == NEW
        own |= own.mean() > _MOSTLY or (stop - start < _SHORT and not placing.old.cuts_to[placing.frames[start]])
    lost = ~doubts.shown[old]
    contested[new[lost & (np.abs(placing.frames[new] - old) == 1) & ~placing.retimed[new]]] = True
    doubts.doubt(placing.frames[contested], Why.STILL)
    doubts.doubt(old[lost], Why.STILL)

    shots = np.cumsum(placing.old.cuts_to)
    chosen = placing.frames[new]
    has_twin = chosen[(chosen != NEW) & (shots[chosen] != shots[old])]
    kept = doubts.are(Why.STILL)[old]
    new, old = new[kept], old[kept]
    doubts.shifts[old] = (new - old)[:, None]
    np.minimum.at(doubts.shifts[:, 1], old, new - old)
    np.maximum.at(doubts.shifts[:, 2], old, new - old)
    for shot in {placing.old.shot_of(frame) for frame in np.flatnonzero(doubts.are(Why.STILL)).tolist()}:
        _name_the_doubt(doubts, *shot)
    doubts.doubt(has_twin[doubts.are(Why.STILL)[has_twin]], Why.TWINS)


def _name_the_doubt(doubts: Doubts, start: int, stop: int) -> None:
    """`Why.STILL` is kept for an old shot that is surely one new shot, so that a cue on its cut is safe."""
    placing = doubts.placing
    frames = start + np.flatnonzero(doubts.are(Why.STILL)[start:stop])
    own = np.flatnonzero((placing.frames >= start) & (placing.frames < stop))
    shifts = doubts.shifts[frames]
    places = np.concatenate([own, (frames[:, None] + shifts)[shifts != NO_SHIFT]])
    first, last = placing.new.shot_of(int(own[0])) if len(own) else (0, 0)
    is_elsewhere = ((places < first) | (places >= last)).any()
    others = placing.frames[first:last]
    is_alone = ((others == NEW) | ((others >= start) & (others < stop))).all()
    if is_elsewhere or not is_alone or not len(own):
        doubts.doubt(frames, Why.TWINS)
        doubts.doubt(frames[~doubts.shown[frames]], Why.MAYBE_THERE)


def doubt_retimed(doubts: Doubts, start: int, stop: int) -> None:
    """Fast motion skips frames at its ends, and where its speed changes."""
    frames = doubts.placing.frames
    skipped = max(1, int(np.abs(np.diff(frames[start:stop])).max(initial=0)))
    for place in start + np.flatnonzero(~(doubts.placing.confirmed & ~doubts.placing.contested)[start:stop]):
        around = np.arange(frames[place] - skipped + 1, frames[place] + skipped)
        doubts.doubt(around[(around >= 0) & (around < len(doubts.shown))], Why.RETIMED)
    for frame in range(frames[start:stop].min() - skipped, frames[start:stop].max() + skipped + 1):
        if 0 <= frame < len(doubts.shown) and not doubts.shown[frame]:
            doubts.lose(
                np.array([frame]), Why.RETIMED, start + int(np.abs(frames[start:stop] - frame).argmin()) - frame
            )
