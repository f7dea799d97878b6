"""Takes trust from the ends of stretches, where the price of an edit, and not the picture, may have chosen a frame."""

from itertools import pairwise

import numpy as np

from .blanks import BLANK
from .evidence import Evidence
from .film import Flags, Floats
from .placing import Placing
from .support import Support

_SMALL_SKIP = 6
_STILL_REACH = 12
_SOME_MOTION = 0.4
_HARDLY_ANY_MOTION = 0.08
_LOOSER = 1.6


def distrust_ends(placing: Placing, support: Support, evidence: Evidence, *, has_sound: bool) -> None:
    """Sound has already had its say on still and black picture."""
    _reframed_skips(placing, evidence.reframed)
    if not has_sound:
        _blank_ends(placing, evidence.energy <= BLANK)
    _still_ends(placing, evidence.motion)
    _loose_ends(placing, support.misfit, evidence.motion)
    if not has_sound:
        _still_skips(placing, evidence.motion)


def _reframed_skips(placing: Placing, reframed: Flags) -> None:
    """A small skip inside a reframed shot is more likely a framing that was fitted to the wrong frame of a pan."""
    for (first, stop), (start, last) in pairwise(placing.stretches()):
        skip = abs(placing.frames[start] - start - placing.frames[stop - 1] + stop - 1)
        before, after = placing.new.shot_of(stop - 1), placing.new.shot_of(start)
        both = np.s_[max(first, before[0]) : min(last, after[1])]
        is_one_shot = _is_one_shot(placing, stop - 1, start)
        if is_one_shot and 0 < skip <= _SMALL_SKIP and start - stop <= _SMALL_SKIP and reframed[both].any():
            placing.confirmed[both] &= ~reframed[both]


def _blank_ends(placing: Placing, is_blank: Flags) -> None:
    """Black that was trimmed beside an edit may have come from anywhere."""
    for start, stop in placing.stretches():
        for edge, way in ((start, 1), (stop - 1, -1)):
            if not placing.old.cuts_to[placing.frames[edge] + (way < 0)]:
                placing.contested[start:stop][::way] |= np.logical_and.accumulate(is_blank[start:stop][::way])


def _still_ends(placing: Placing, motion: Floats) -> None:
    """An edit with no cut, in picture that hardly moves, may lie further in than the frames that are in doubt."""
    for start, stop in placing.stretches():
        for edge, way in ((start, 1), (stop - 1, -1)):
            contested = placing.contested[start:stop][::way]
            if contested[0] and not placing.new.cuts_to[edge + (way < 0)]:
                first = int(contested.argmin())
                beyond = np.s_[first : first + _STILL_REACH]
                contested[beyond] |= np.cumsum(motion[start:stop][::way][beyond]) < _SOME_MOTION


def _loose_ends(placing: Placing, misfit: Floats, motion: Floats) -> None:
    """In slow picture, frames that the old cut lacks can pass for those beside them. They fit a little less well."""
    for start, stop in placing.stretches():
        for edge, way in ((start, 1), (stop - 1, -1)):
            if stop - start > _STILL_REACH and not placing.old.cuts_to[placing.frames[edge] + (way < 0)]:
                near = np.arange(edge, edge + way * _STILL_REACH, way)
                is_loose = (misfit[near] > _LOOSER * np.median(misfit[near])) & (motion[near] < _SOME_MOTION)
                placing.contested[near] |= np.logical_and.accumulate(is_loose)


def _still_skips(placing: Placing, motion: Floats) -> None:
    """Frames that were taken out of one shot may have come from anywhere in the still picture around the edit."""
    for (first, stop), (start, last) in pairwise(placing.stretches()):
        if stop == start and _is_one_shot(placing, stop - 1, start):
            placing.contested[first:stop] |= np.cumsum(motion[first:stop][::-1])[::-1] < _HARDLY_ANY_MOTION
            placing.contested[start + 1 : last] |= np.cumsum(motion[start + 1 : last]) < _HARDLY_ANY_MOTION
            placing.contested[start] |= motion[start + 1 : last][:1].sum() < _HARDLY_ANY_MOTION


def _is_one_shot(placing: Placing, one: int, other: int) -> bool:
    """Whether two new frames show the same old shot."""
    return placing.old.shot_of(placing.frames[one]) == placing.old.shot_of(placing.frames[other])
