"""Gathers every doubt about a match."""

from collections.abc import Sequence

import numpy as np

from ...timeline.cut import Unsure
from .candidates import Search
from .dissolves import FaintEnd
from .doubts import LASTING, Doubts, Why
from .film import Floats, ndimage
from .heads import doubt_jumps, doubt_soft_start
from .losses import (
    doubt_beside_guesses,
    doubt_beside_soft_ends,
    doubt_next_frames,
    doubt_replaced,
    doubt_resembled,
    doubt_scraps,
    doubt_the_rest,
)
from .placing import NEW
from .rivals import doubt_retimed, doubt_rivals
from .support import DARK, Support
from .views import energies

_POOR = 0.04
_DIM = 4 * DARK


def unsure_spans(
    doubts: Doubts, support: Support, search: Search, motion: Floats, faint_ends: Sequence[FaintEnd]
) -> list[Unsure]:
    """A later reason replaces an earlier one."""
    placing = doubts.placing
    doubts.lose(np.flatnonzero(energies(search.known) < _DIM), Why.DARK)
    doubt_replaced(doubts)
    doubt_beside_guesses(doubts)
    doubt_beside_soft_ends(doubts, support)
    doubt_resembled(doubts, search)
    doubt_rivals(doubts, *support.pairs)
    for start, stop, shift in faint_ends:
        doubts.lose(np.arange(start, stop), Why.FADING, shift)
    for start, stop in placing.stretches():
        if placing.retimed[start]:
            doubt_retimed(doubts, start, stop)
        doubt_soft_start(doubts, start, search)
    doubt_jumps(doubts)
    doubts.doubt(placing.frames[(placing.frames != NEW) & ~placing.confirmed], Why.ALTERED)
    poor = (support.misfit > 4 * support.usual_misfit + _POOR) & (placing.frames != NEW)
    for start, length in placing.tails.items():
        poor[start : start + length] = False
    doubts.doubt(placing.frames[ndimage.binary_opening(poor, np.ones(LASTING))], Why.ALTERED)
    doubt_the_rest(doubts)
    doubt_scraps(doubts)
    doubt_next_frames(doubts, motion)
    return doubts.spans()
