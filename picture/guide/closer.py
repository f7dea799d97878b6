"""Where other sound lies over the guides, listens again at each edit and lull, and carries the pieces further."""

import itertools

import numpy as np

from ..fingerprint import GUIDE_RATE
from .buried import Hearing, hear
from .pieces import SHORTEST_S, level_spans, spans_of
from .placing import NOWHERE, Placing
from .proof import is_heard, proven
from .stretches import LEAST_EFFORT_S
from .track import Flags, Track

_SIDE_S = 1.5
_FURTHEST_S = 10.0
_PASSES = 0.8
"""The ration, as a share of the guide."""
_LEAST_SPAN = 6
"""The frames of the shortest piece that is looked for, without its first and last."""
_LEAST_CROSSED = 3
_LONG_FADE_S = 0.2
_EDIT_SCORE = 3.4
_LULL_SCORE = 2.8
"""Less proof will do if it joins two sides that moved alike, because an edit between those is rare."""


def look_closer(placing: Placing, old: Track, new: Track, beside: Flags) -> None:
    """At the gaps that have any of the new frames `beside` for a side."""
    shortest = new.frames_in(SHORTEST_S)
    settled = placing.shown(placing.sure)
    ration = _PASSES * max(new.frames, new.frames_in(LEAST_EFFORT_S))
    runs = [(start, stop) for start, stop in level_spans(placing.shift) if placing.shift[start] != NOWHERE]
    gaps = [(before[1], after[0]) for before, after in itertools.pairwise([(0, 0), *runs, (new.frames, new.frames)])]
    for start, stop in sorted(gaps, key=lambda gap: gap[0] - gap[1]):
        if ration > 0 and beside[max(start - 1, 0) : stop + 1].any() and placing.is_covered(start, stop, shortest):
            ration -= _share_out(placing, settled, start, stop, old, new)


def _share_out(placing: Placing, settled: Flags, start: int, stop: int, old: Track, new: Track) -> int:
    """Gives the new frames `[start, stop)` to their sides, but none that both claim. Returns the frames listened to."""
    shortest, furthest, flank = (new.frames_in(seconds) for seconds in (SHORTEST_S, _FURTHEST_S, _SIDE_S))
    sides = [side for side in (start - 1, stop) if 0 <= side < new.frames]
    is_lull = len(sides) == 2 and placing.shift[start - 1] == placing.shift[stop] and stop - start <= 2 * furthest
    if is_lull and stop - start < shortest:
        return 0
    claims = {}
    hearings = []
    for side in sides[:1] if is_lull else sides:
        if not placing.sure[side]:
            continue
        if is_lull:
            first, last = start - flank, stop + flank
        elif side < start:
            first, last = start - flank, min(stop, start + furthest) + shortest
        else:
            first, last = max(start, stop - furthest) - shortest, stop + flank
        frames = np.arange(max(first, 0), min(last, new.frames))
        known = (placing.shift[frames] == placing.shift[side]) & placing.sure[frames]
        hearing = hear(old, new, int(frames[0]), known, float(placing.shifts_s[placing.shift[side]] * GUIDE_RATE))
        inside = _inside(hearing, max(shortest - 1, _LEAST_SPAN), is_lull)
        placing.proven[side] |= inside[side - frames[0]]
        shown = frames - placing.offset[side]
        free = (frames >= start) & (frames < stop) & (shown >= 0) & (shown < old.frames)
        claims[side] = np.isin(np.arange(start, stop), frames[inside & free & ~settled[shown.clip(0, old.frames - 1)]])
        hearings.append((frames, hearing))
    for side, claim in claims.items():
        for first, last in spans_of(claim & (sum(claims.values()) == 1)):
            joined = start + first - 1 == side or start + last == side
            if joined or is_lull or last - first >= shortest:
                here = slice(start + first, start + last)
                placing.shift[here] = placing.shift[side]
                placing.offset[here] = placing.offset[side]
                placing.sure[here] = placing.proven[here] = True
    if len(hearings) == 2:
        both = np.intersect1d(*(frames[is_heard(hearing)] for frames, hearing in hearings))
        if len(both) >= _LEAST_CROSSED and both[-1] - both[0] >= new.frames_in(_LONG_FADE_S):
            placing.long_fades.append(start)
    return sum(len(frames) for frames, _ in hearings)


def proven_frames(old: Track, new: Track, start: int, known: Flags, shift: float) -> Flags:
    """Those that cannot belong to another shot. The arguments are `hear`'s."""
    return proven(hear(old, new, start, known, shift), max(new.frames_in(SHORTEST_S) - 1, _LEAST_SPAN), _EDIT_SCORE)


def _inside(hearing: Hearing, span: int, is_lull: bool) -> Flags:
    inside = proven(hearing, span, _EDIT_SCORE)
    if is_lull:
        likely = proven(hearing, span, _LULL_SCORE)
        for start, stop in spans_of(~inside):
            inside[start:stop] = likely[start:stop].all()
    return inside
