"""The steps from two guides to what moved where."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..fingerprint import GUIDE_RATE, Guide
from ..match import Match, Run
from .doubts import Doubts
from .fades import doubt_fades
from .gaps import doubt_edges, doubt_gaps
from .landmarks import proposals
from .layers import find_layers
from .lulls import fill_lulls
from .path import choose
from .pieces import SHORTEST_S, find_pieces, level_spans, spans_of
from .placing import NOWHERE, Placing, place
from .search import search
from .stretches import LEAST_EFFORT_S, Stretches
from .timing import shifts_s
from .track import Track, prepare

_LONGEST_LULL_S = 0.5
_PROPOSALS_PER_S = 3
_TRIALS_PER_S = 5
_QUICK_PROPOSALS_PER_S = 1.5
_QUICK_TRIALS_PER_S = 0.4


@dataclass(frozen=True, slots=True)
class Heard:
    """The new frames `[start, stop)` have the sound that the old guide had `shift_s` earlier."""

    start: int
    stop: int
    shift_s: Fraction


def match_guides(old: Guide, new: Guide, fps: Fraction) -> Match:
    """Accounts for every old frame by sound alone. Unrelated guides give no runs."""
    old_track, new_track = prepare(old, fps), prepare(new, fps)
    placing = _listen(old_track, new_track, _PROPOSALS_PER_S, _TRIALS_PER_S)
    fill_lulls(placing, old_track, new_track)
    doubt_fades(placing, old_track, new_track)
    doubt_edges(placing, old_track, new_track)
    doubt_gaps(placing, old_track, new_track)
    runs = []
    taken = np.full(old_track.frames, np.iinfo(np.int32).min)
    for start, stop in level_spans(placing.shift):
        if placing.shift[start] != NOWHERE:
            offset = int(placing.offset[start])
            late_s = placing.shifts_s[placing.shift[start]] - offset / fps
            runs.append(Run(start, stop, Fraction(start - offset), late_s=late_s))
            taken[start - offset : stop - offset] = offset
    return Match(runs, placing.doubts.spans(taken, new_track.frames))


def heard(old: Guide, new: Guide, fps: Fraction) -> list[Heard]:
    """In order, the spans in which the sound matches at one shift and no other."""
    old_track, new_track = prepare(old, fps), prepare(new, fps)
    placing = _listen(old_track, new_track, _QUICK_PROPOSALS_PER_S, _QUICK_TRIALS_PER_S)
    shift = np.where(placing.sure, placing.shift, NOWHERE)
    for start, stop in spans_of(placing.shift == NOWHERE):
        if start and stop < len(shift) and stop - start <= new_track.frames_in(_LONGEST_LULL_S):
            offset = placing.offset[stop]
            sounding = (~old_track.faint[start - offset : stop - offset]).sum()
            if shift[start - 1] == shift[stop] and sounding < new_track.frames_in(SHORTEST_S):
                shift[start:stop] = shift[stop]
    spans = [(start, stop) for start, stop in level_spans(shift) if shift[start] != NOWHERE]
    return [Heard(start, stop, placing.shifts_s[shift[start]]) for start, stop in spans]


def _listen(old: Track, new: Track, proposals_per_s: float, trials_per_s: float) -> Placing:
    """The work is rationed by the new guide's length."""
    if not old.frames or not new.frames:
        none = np.zeros(new.frames, np.int64)
        never = none > 0
        return Placing([], none + NOWHERE, none, none.astype(np.float32), never, never, never, Doubts(old.frames))
    seconds = max(len(new.white) // GUIDE_RATE, LEAST_EFFORT_S)
    found = Stretches(old, new)
    found.try_proposals(proposals(old, new), round(proposals_per_s * seconds))
    search(found, round(trials_per_s * seconds))
    stretches = found.all()
    path = choose(stretches, new)
    pieces = find_pieces(stretches, path, old, new)
    layers = find_layers(stretches, pieces, old, new)
    return place(stretches, path, pieces, layers, shifts_s(pieces, old, new), old, new)
