"""Decides from a closer hearing which frames cannot belong to another shot."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import binary_erosion

from .buried import Hearing
from .pieces import spans_of
from .track import Flags

_FADE_GAIN = 0.35
"""The most that a short crossfade leaves of a sound in the second frame past its cut."""
_LEAST_GAIN = 0.85
_ALONE_SCORE = 4.0
_OVER_FADE_SCORE = 2.5
_WEIGHTS = (1.0, 3.0)
"""A frame counts by how well the old sound could be heard in it, within these bounds."""
_FADED = 0.75
_HEARD_SCORE = 3.0


def is_heard(hearing: Hearing) -> Flags:
    return hearing.found > _HEARD_SCORE * hearing.spread


def proven(hearing: Hearing, span: int, least_score: float) -> Flags:
    """The frames around which the old sound is heard in every `span` frames in a row.

    The outermost are left out, because a crossfade is nearly at full level in the first frame past its cut.
    """
    inside = np.convolve(_heard_spans(hearing, span, least_score), np.ones(span, int), "valid") == span
    is_full = hearing.found + hearing.spread >= _FADED * hearing.expected
    unfaded = np.zeros(len(inside), bool)
    for start, stop in spans_of(inside):
        full = start + np.flatnonzero(is_full[start:stop])
        if len(full):
            unfaded[full[0] : full[-1] + 1] = True
    return unfaded & binary_erosion(inside, border_value=1)


def _heard_spans(hearing: Hearing, span: int, least_score: float) -> Flags:
    """For each span that holds any of the frames, whether it has more of the old sound than chance or a fade gives."""
    found, expected, likely, spread = (
        sliding_window_view(np.pad(values, span - 1, constant_values=beyond), span)
        for values, beyond in ((hearing.found, 0), (hearing.expected, 0), (hearing.likely, 0), (hearing.spread, 1))
    )
    gains = np.pad(found.sum(1) / (expected.sum(1) + 1e-10), span)
    gain_beside = np.maximum(gains[: -2 * span], gains[2 * span :]).clip(_LEAST_GAIN)
    fade = np.zeros(span)
    fade[[0, -1]] = _FADE_GAIN
    scores = found / spread
    over_fade = scores - fade * gain_beside[:, None] * expected / spread
    weights = (likely / spread).clip(*_WEIGHTS) * (1 - fade) ** 2
    weights /= np.linalg.norm(weights, axis=1)[:, None]
    alone = (scores > _ALONE_SCORE) & (over_fade > _OVER_FADE_SCORE)
    together = ((weights * scores).sum(1) > least_score) & ((weights * over_fade).sum(1) > least_score - 1)
    return alone.any(1) | together
