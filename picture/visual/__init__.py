"""Matches two movies by their picture. `match_pictures` names each step, and so the file to open next."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from ..guide import Heard
from ..match import Match
from ..together import together
from .blanks import BLANK
from .calibration import calibrate
from .candidates import Block, Search, add_leads
from .dissolves import blurred_edits, follow_dissolves
from .distrust import distrust_ends
from .doubts import Doubts
from .evidence import weigh
from .film import Film
from .looks import changed_shots
from .path import Path, find_path, find_regrets
from .placing import bridge_gaps, placing_of
from .prices import edit_prices, priced_by_length
from .refitting import refit
from .review import unsure_spans
from .runs import runs_of
from .sound import leads, settle, slips
from .support import Support, support_of
from .views import View

__all__ = ["Film", "match_pictures"]

_LEAST_FRAMES = 6
_ALIKE = 0.02


def match_pictures(old: Film, new: Film, hear: Callable[[], Sequence[Heard]], fps: Fraction) -> Match:
    """Movies with no picture in common, but for black, give no runs. `hear` gives what their sound says."""

    def look() -> tuple[Search, list[Block]]:
        search = Search(*calibrate(old, new))
        blocks = search.blocks()
        refit(search, blocks)
        return search, blocks

    (search, blocks), sound = together(look, hear)
    passages = leads(sound, fps)
    add_leads(blocks, passages)
    evidence = weigh(search, blocks)
    prices = priced_by_length(old, new, find_path(evidence, edit_prices(new)))

    def solved() -> tuple[Path, Support]:
        path, regrets = together(lambda: find_path(evidence, prices), lambda: find_regrets(evidence, prices))
        return path, support_of(path, regrets, evidence)

    path, support = solved()
    slipped = slips(path, support, sound, fps)
    if settle(evidence, path, support, passages):
        path, support = solved()
    lit = evidence.energy > BLANK
    shared = support.confirmed & lit & (support.pinned | (support.misfit < _ALIKE))
    if np.count_nonzero(shared) < min(_LEAST_FRAMES, np.count_nonzero(lit)):
        return Match([], [])

    def view_at(frame: int) -> View:
        block = blocks[bisect_right(blocks, frame, key=lambda block: block.start) - 1]
        return block.reframed if block.reframed and evidence.reframed[frame] else search.new

    placing = placing_of(old, new, path, support, ~lit)
    faint_ends = follow_dissolves(placing, support, search.old, view_at)
    faint_ends += blurred_edits(placing, support)
    distrust_ends(placing, support, evidence, has_sound=bool(sound))
    bridge_gaps(placing)
    runs = runs_of(placing, evidence)
    unsure = unsure_spans(Doubts(placing, runs), support, search, evidence.motion, faint_ends)
    return Match(runs, unsure, changed_shots(placing, support, evidence, search.old, view_at), slipped)
