"""Doubts the first frames of shots, where a cue may be meant for a cut whose place is not known."""

import numpy as np

from .candidates import Search
from .doubts import LASTING, Doubts, Why
from .placing import NEW
from .views import likeness

_RESEMBLES = 0.5


def doubt_soft_start(doubts: Doubts, start: int, search: Search) -> None:
    """New frames before a shot, with no cut between, are taken for its head. They must look like it."""
    placing = doubts.placing
    if placing.new.cuts_to[start] or placing.frames[start - 1] != NEW:
        return
    head = placing.new.shot_of(start)[0]
    details = search.new.detail(placing.new.luma[[head, start]])
    has_jump = any(head < jump <= start for jump in placing.new.jumps)
    is_unlike = start - head > LASTING and likeness(details[:1], details[1:])[0, 0] < _RESEMBLES
    if has_jump or is_unlike or (placing.frames[head:start] != NEW).any():
        cut = placing.old.shot_of(int(placing.frames[start]))[0]
        doubts.doubt(np.array([cut]), Why.NO_CUT)
        doubts.shifts[cut] = start - cut


def doubt_jumps(doubts: Doubts) -> None:
    """A cue there may be meant for a cut. That matters if the frame is gone, or has other frames before it."""
    placing = doubts.placing
    for frame in placing.old.jumps:
        places = np.flatnonzero(placing.frames == frame)
        is_extended = any(
            not placing.new.cuts_to[at] and at not in placing.new.jumps and placing.frames[at - 1] == NEW
            for at in places.tolist()
        )
        rest = doubts.shown[frame : placing.old.shot_of(frame)[1]]
        if is_extended or (not rest[0] and rest.any()):
            doubts.doubt(np.array([frame]), Why.MAYBE_CUT)
            doubts.shifts[frame] = np.argmax(placing.frames == frame + rest.argmax()) - frame
