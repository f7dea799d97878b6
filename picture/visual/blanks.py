"""Tells frames with no detail apart, by their brightness and colour."""

import numpy as np

from .film import Flags, Floats, Ints
from .views import FAINT, View

BLANK = 6 * FAINT
_TOLERANCES = np.array([24, 10, 10])
"""Of luma, Cb and Cr. A grade may change a frame by this much."""
_TINT = np.array([0, 0.18, 0.18])
"""And by this share of its luma, since a colour balance does more to what is bright."""
_MIDDLE = np.s_[:, :, 3:6, 4:12]


def tones(view: View, frames: Ints) -> Floats:
    """The mean luma, Cb and Cr of each frame."""
    level = (view.grids(view.film.luma[frames]) * view.shown).sum((1, 2)) / max(1, view.shown.sum())
    return np.column_stack([level, view.film.chroma[frames][_MIDDLE].mean((2, 3))])


def are_unlike(new: Floats, old: Floats) -> Flags:
    """For each pair of `tones`."""
    return np.any(np.abs(new[:, None] - old) > _TOLERANCES + _TINT * old[:, :1], axis=2)
