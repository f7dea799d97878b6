"""Carries the pieces into the new frames in which nothing was heard at first."""

import numpy as np

from . import doubts
from .closer import look_closer
from .finer import search_finer
from .pieces import SHORTEST_S, spans_of
from .placing import NOWHERE, Placing
from .track import Track


def fill_lulls(placing: Placing, old: Track, new: Track) -> None:
    """A lull whose two sides moved alike goes with them. The guides' starts count as a side, and so do their ends."""
    heard = placing.shift != NOWHERE
    if not heard.any():
        return
    shortest = new.frames_in(SHORTEST_S)
    settled = placing.shown(placing.sure)
    look_closer(placing, old, new, heard)
    added = search_finer(placing, old, new)
    look_closer(placing, old, new, added)
    heard |= added
    for start, stop in spans_of(~heard):
        sides = [side for side in (start - 1, stop) if 0 <= side < new.frames]
        before = placing.offset[start - 1] if start else 0
        after = placing.offset[stop] if stop < new.frames else new.frames - old.frames
        shown = np.arange(start, stop) - before
        alike = before == after and not settled[shown].any()
        differs = ~old.faint[shown] | ~new.faint[start:stop] if alike else np.ones(stop - start, bool)
        trusted = placing.sure[sides].all()
        if not alike:
            continue
        for first, last in spans_of(placing.shift[start:stop] == NOWHERE):
            here = slice(start + first, start + last)
            placing.shift[here] = placing.shift[sides[0]]
            placing.offset[here] = before
            same_shift = len(set(placing.shift[sides].tolist())) == 1
            if trusted and same_shift and min(differs.sum(), last - first) < shortest:
                placing.sure[here] = True
            else:
                reason = doubts.COVERED if differs[first:last].any() else doubts.SILENT
                placing.doubts.add(shown[first:last], reason if same_shift else doubts.EDGE, int(before))
