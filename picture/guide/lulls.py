"""Carries the pieces into the new frames in which nothing was heard at first."""

import numpy as np

from ..fingerprint import GUIDE_RATE
from . import doubts
from .buried import heard_under
from .pieces import CLEAN_FIT, SHORTEST_S, spans_of
from .placing import NOWHERE, Placing
from .stretches import LEAST_EFFORT_S
from .track import Flags, Track

_SIDE_S = 2.0
_FURTHEST_S = 10.0
_PASSES = 0.6
"""The ration of the closer look, as a share of the guide."""


def fill_lulls(placing: Placing, old: Track, new: Track) -> None:
    """A lull whose two sides moved alike goes with them. The guides' starts count as a side, and so do their ends."""
    heard = placing.shift != NOWHERE
    if not heard.any():
        return
    shortest = new.frames_in(SHORTEST_S)
    settled = placing.shown(placing.sure)
    clean = placing.is_clean
    ration = _PASSES * max(new.frames, new.frames_in(LEAST_EFFORT_S))
    for start, stop in sorted(spans_of(~heard), key=lambda span: span[0] - span[1]):
        sides = [side for side in (start - 1, stop) if 0 <= side < new.frames]
        before = placing.offset[start - 1] if start else 0
        after = placing.offset[stop] if stop < new.frames else new.frames - old.frames
        shown = np.arange(start, stop) - before
        alike = before == after and not settled[shown].any()
        differs = ~old.faint[shown] | (clean & ~new.faint[start:stop]) if alike else np.ones(stop - start, bool)
        trusted = placing.sure[sides].all()
        flanks = np.r_[placing.fit[max(start - shortest, 0) : start], placing.fit[stop : stop + shortest]]
        if differs.sum() >= shortest and np.median(flanks) < CLEAN_FIT and ration > 0:
            ration -= min(stop - start, new.frames_in(_FURTHEST_S)) * 2 + new.frames_in(_SIDE_S)
            _look_closer(placing, settled, sides, start, stop, old, new)
        if not alike:
            continue
        for first, last in spans_of(placing.shift[start:stop] == NOWHERE):
            here = slice(start + first, start + last)
            placing.shift[here] = placing.shift[sides[0]]
            placing.offset[here] = before
            same_shift = len(set(placing.shift[sides].tolist())) == 1
            if trusted and same_shift and differs[first:last].sum() < shortest:
                placing.sure[here] = True
            else:
                reason = doubts.COVERED if differs[first:last].any() else doubts.SILENT
                placing.doubts.add(shown[first:last], reason if same_shift else doubts.EDGE, int(before))


def _look_closer(
    placing: Placing, settled: Flags, sides: list[int], start: int, stop: int, old: Track, new: Track
) -> None:
    """Frames that both sides claim go to neither."""
    furthest = new.frames_in(_FURTHEST_S)
    one_shift = len(set(placing.shift[sides].tolist())) == 1 and stop - start <= 2 * furthest
    claims = []
    for side in sides[:1] if one_shift else sides:
        first, last = (start, stop) if one_shift else (max(start, side - furthest), min(stop, side + furthest))
        around = slice(max(first - new.frames_in(_SIDE_S), 0), last + new.frames_in(_SIDE_S))
        known = (placing.shift[around] == placing.shift[side]) & placing.sure[around]
        claim = np.zeros(stop - start, bool)
        if placing.sure[side]:
            shift = float(placing.shifts_s[placing.shift[side]] * GUIDE_RATE)
            found = heard_under(old, new, around.start, known, shift)
            claim[first - start : last - start] = found[first - around.start : last - around.start]
        shown = np.arange(start, stop) - placing.offset[side]
        claims.append(claim & (shown >= 0) & (shown < old.frames) & ~settled[shown.clip(0, old.frames - 1)])
    for side, claim in zip(sides, claims, strict=False):
        for first, last in spans_of(claim & (sum(claims) == 1)):
            joined = start + first - 1 == side or start + last == side
            if joined or last - first >= new.frames_in(SHORTEST_S):
                here = slice(start + first, start + last)
                placing.shift[here] = placing.shift[side]
                placing.offset[here] = placing.offset[side]
                placing.sure[here] = True
