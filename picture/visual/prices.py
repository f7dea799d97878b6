"""What an edit costs before each frame of the new movie, and after its last."""

from itertools import pairwise

import numpy as np

from .evidence import UNIT
from .film import Film
from .path import Path, Prices

_EDIT = 7 * UNIT
_AT_A_CUT = 6 * UNIT
"""Nearly as much, or a trim inside a still shot would surely be taken for one at its end."""
_AT_A_TRIM = UNIT


def edit_prices(new: Film) -> Prices:
    edits = np.where(new.cuts_to, _AT_A_CUT, _EDIT).astype(np.int32)
    return Prices(edits, np.full_like(edits, _AT_A_TRIM))


def priced_by_length(old: Film, new: Film, path: Path) -> Prices:
    """A shot that has changed its length may have done so at either end, whatever its neighbours did."""
    prices = edit_prices(new)
    for start, stop in pairwise(new.edges.tolist()):
        first, last = path.old_frames[[start, stop - 1]].tolist()
        if first >= 0 and last - first == stop - start - 1 and old.cuts_to[first] and old.cuts_to[last + 1]:
            prices.overhangs[start + 1 : stop] = _EDIT
        else:
            prices.edits[[start, stop]] = _AT_A_TRIM
    return prices
