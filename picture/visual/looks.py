"""Finds shots that are the same footage, but with something added, taken out or moved."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..fingerprint import CHROMA_WIDTH, WIDTH
from .evidence import Evidence
from .film import Flags, Floats, ndimage
from .placing import Placing
from .support import Support
from .views import COLUMNS, FAINT, ROWS, View, register

_LEAST_MISFIT = 0.002
_LEAST_LEVELS = 12
_LEAST_EXCESS = 1.5
"""The sum over the cells of how far each differs beyond what is allowed, in multiples of that."""
_LEAST_FRAMES = 2
_CLEAR = 0.98
_CHROMA_SCALE = WIDTH // CHROMA_WIDTH
_AROUND = np.array([0, -8, 8, -48, 48])
_EDGE = 6
_TRIED = 6
_SAMPLES = 40
_TEXT_ROWS = ROWS // 4
_TEXT_REACH = COLUMNS // 4


def changed_shots(
    placing: Placing, support: Support, evidence: Evidence, old: View, view_at: Callable[[int], View]
) -> list[tuple[int, int]]:
    """Spans of the new movie. A grade is no change, and nor is what the whole movie has, like a watermark."""

    def excess(frame: int, view: View, *, refit: bool = False) -> Floats:
        before = old.grids(old.film.luma[placing.frames[frame]])
        view = register(view, view.film.luma[frame], before)[0] if refit else view
        chroma = old.film.chroma[placing.frames[frame]]
        colour = replace(old, grade=None).grids(chroma.repeat(_CHROMA_SCALE, 1).repeat(_CHROMA_SCALE, 2))
        is_clear = (view.shown > 0) & _clear_cells(view) & _clear_cells(old)
        return _unexplained(before, view.grids(view.film.luma[frame]), colour, is_clear)

    def differs(frame: int) -> bool:
        """The framing of the frames around may be the right one."""
        views = {view_at(near) for near in np.clip(frame + _AROUND, 0, len(placing.new) - 1).tolist()}
        tries = ((view, refit) for refit in (False, True) for view in views)
        return all(
            np.maximum(excess(frame, view, refit=refit) / allowed - 1, 0).sum() >= _LEAST_EXCESS
            for view, refit in tries
        )

    plain = np.flatnonzero(placing.confirmed & ~placing.mixed)
    if not len(plain):
        return []
    everywhere = np.percentile(
        [excess(frame, view_at(frame)) for frame in plain[:: len(plain) // _SAMPLES + 1]], 60, axis=0
    )
    allowed = _LEAST_LEVELS + 3 * np.maximum(everywhere, 0)
    is_regraded = old.grade is not None or view_at(0).grade is not None
    suspect = (
        support.misfit > 1.5 * support.usual_misfit + _LEAST_MISFIT * (1 + 6 * is_regraded + 8 * evidence.reframed)
    ) & ~placing.mixed
    black = np.flatnonzero(np.diff(evidence.energy < FAINT / 2)) + 1
    edges = np.union1d(placing.new.edges, black)
    changed = []
    for first, last in placing.stretches():
        # Where a shot was trimmed, what differs at the edit is a part of the next shot.
        suspect[first : first + _EDGE] &= placing.old.cuts_to[placing.frames[first]]
        suspect[max(first, last - _EDGE) : last] &= placing.old.cuts_to[placing.frames[last - 1] + 1]
        for start, stop in pairwise([first, *edges[(edges > first) & (edges < last)].tolist(), last]):
            frames = start + np.flatnonzero(suspect[start:stop])
            worst = frames[np.argsort(-support.misfit[frames])[:_TRIED]]
            if sum(map(differs, worst)) >= _LEAST_FRAMES:
                changed.append((start, stop))
    return changed


def _clear_cells(view: View) -> Flags:
    """Burnt-in text is a line near the top or the bottom, and some of its letters may have been missed."""
    is_hidden = view.clear_share <= _CLEAR
    is_text = is_hidden & ~is_hidden.all(0)
    is_text[_TEXT_ROWS:-_TEXT_ROWS] = False
    return ~is_hidden & ~ndimage.maximum_filter1d(is_text, 2 * _TEXT_REACH + 1, axis=1)


def _unexplained(old: Floats, new: Floats, colour: Floats, shown: np.ndarray) -> Floats:
    """For each cell, the levels of difference that neither a grade, a vignette nor a slight misalignment explains."""
    y, x = np.mgrid[-1 : 1 : ROWS * 1j, -1 : 1 : COLUMNS * 1j]
    level = (old - old.mean()) / (old.std() + 1)
    down, across = np.gradient(old)
    terms = [np.ones_like(level), level, level**2, np.tanh(level), *(old * slope for slope in (x, y, x * x, y * y))]
    table = np.stack([*terms, *colour, down, across], -1)
    kept = shown
    difference = np.zeros_like(new)
    for _ in range(3 if shown.any() else 0):
        difference = np.abs(new - table @ np.linalg.lstsq(table[kept], new[kept])[0])
        kept = shown & (difference <= 3 * np.median(difference[shown]) + 1)
    return (difference - 0.3 * np.linalg.norm(np.gradient(new), axis=0)) * shown
