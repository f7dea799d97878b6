"""In a long crossfade, sound is heard well past the picture's cut. This finds the frames that may lie past it.

The level of the old sound at each edge is fitted with fades of many lengths, cut at every frame near it.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, binary_erosion, gaussian_filter1d, maximum_filter1d, uniform_filter1d
from scipy.special import logsumexp

from ...dsp.compiled import kernel
from ..fingerprint import GUIDE_RATE
from .levels import LOWEST_DB, STEPS, level_scores
from .pieces import level_spans
from .placing import NOWHERE, Placing
from .track import Flags, Indices, Track, Values

_CHUNK_S = 15.0
_INSIDE_S = 0.9
_OUTSIDE_S = 0.4
_LENGTHS_S = np.array([0, 2, 4, 8, 12, 18]) / 24
_IS_LONG = _LENGTHS_S > 0.2
_USUAL = np.array([0.55, 0.25, 0.18, 0.007, 0.01, 0.003])
"""How likely each length is before the guide's own edits are known."""
_USUAL_EDGES = 3
_SMEAR_S = 0.025
_LEVELS_DB = np.arange(-3, 5)
_RIDES_DB_PER_S = np.array(list(itertools.product((-10, 0, 10), (-16, -8, 0, 10))))
"""The slopes of a level ride in the first and the second half of `_INSIDE_S`."""
_RIDE_COSTS = (_RIDES_DB_PER_S**2).sum(1) / 200
_WEIGHT = 0.5
_RISK = 0.05
_HABIT = 0.3
"""If this share of the edits has long fades, each edge loses further frames, and dips in level are looked for."""
_HEARD_HABIT = 0.06
_RIDE_S = 0.6
"""A longer fade is not told from a level ride."""
_DIP_S = 0.5
_DIP_DB = 4
_DIP_SCORE = 2.5
_DIP_REACH_S = 0.33
_UNHEARD_FRAMES = 7
_UNHEARD_SCORE = 5.0


@dataclass(frozen=True, eq=False)
class _Edge:
    frames: Indices
    """The sure new frames that lead up to it."""
    evidence: Values
    """The log likelihood of each length of fade, by the number of frames before its cut, from `_INSIDE_S` away."""
    is_edit: bool
    """The sound does not come back at the same shift, as it does after a lull."""


def doubt_fades(placing: Placing, old: Track, new: Track) -> None:
    edges = list(_edges(placing, old, new))
    edits = [logsumexp(edge.evidence, axis=1) for edge in edges if edge.is_edit]
    lengths = _likely_lengths(np.array(edits)) if edits else _USUAL
    inside = new.frames_in(_INSIDE_S)
    faded = np.zeros(new.frames, bool)
    for edge in edges:
        cuts = np.exp(edge.evidence - edge.evidence.max()) * lengths[:, None]
        past = np.cumsum(cuts[_IS_LONG].sum(0))[inside - len(edge.frames) : inside]
        faded[edge.frames] |= past > _RISK * cuts.sum()
    if lengths[_IS_LONG & (_LENGTHS_S < _RIDE_S)].sum() > _HABIT or len(placing.long_fades) > _HEARD_HABIT * len(edits):
        dips = _dips(placing, old, new) & np.logical_not(binary_dilation(faded))
        faded |= binary_dilation(dips, iterations=new.frames_in(_DIP_REACH_S))
        placing.proven[:] = placing.abrupt[:] = False
        faded |= binary_dilation(placing.shift == NOWHERE)
        faded[1:] |= np.diff(placing.shift) != 0
        faded[:-1] |= np.diff(placing.shift) != 0
    else:
        placing.proven[:] |= binary_dilation(faded) & ~faded  # These need no further margin.
    placing.unsettle(placing.sure & faded)


def _edges(placing: Placing, old: Track, new: Track) -> Iterator[_Edge]:
    """Without the plain cuts, and the lulls in which the old sound is faint."""
    inside, outside = new.frames_in(_INSIDE_S), new.frames_in(_OUTSIDE_S)
    shifts = np.where(placing.sure, placing.shift, NOWHERE)
    for start, stop in level_spans(shifts):
        for last, way in ((stop - 1, 1), (start, -1)) if placing.sure[start] else ():
            frames = last + way * np.arange(1 - inside, outside + 1)
            if placing.abrupt[last] or not 0 <= frames[-1] < new.frames:
                continue
            is_edit = bool((placing.shift[frames[inside:]] != shifts[start]).any())
            if not is_edit and old.faint[frames[inside:] - placing.offset[last]].sum() > outside // 3:
                continue
            frames = frames[frames >= start] if way > 0 else frames[frames < stop]
            scores = _scores(placing, int(shifts[start]), frames[::way], old, new)[::way]
            scores = np.pad(scores, ((inside + outside - len(frames), 0), (0, 0)))
            yield _Edge(frames[:-outside], _evidence(scores, float(new.fps)), is_edit)


def _scores(placing: Placing, shift: int, frames: Indices, old: Track, new: Track) -> Values:
    known = (placing.shift[frames] == shift) & placing.sure[frames]
    return level_scores(old, new, int(frames[0]), known, float(placing.shifts_s[shift] * GUIDE_RATE))


def _dips(placing: Placing, old: Track, new: Track) -> Flags:
    dips = np.zeros(new.frames, bool)
    chunk, reach = new.frames_in(_CHUNK_S), new.frames_in(_DIP_S)
    for start, stop in level_spans(placing.shift):
        shift = int(placing.shift[start])
        for first in range(start, stop, chunk):
            if placing.sure[first : min(first + chunk, stop)].any():
                frames = np.arange(max(first - reach, 0), min(min(first + chunk, stop) + reach, new.frames))
                own = placing.shift[frames] == shift
                dips[frames] |= own & _low(_scores(placing, shift, frames, old, new), ~own, reach)
    return dips & placing.sure


def _low(scores: Values, beyond: Flags, reach: int) -> Flags:
    """The frames of a lull or a short fall in level. Either may be a shot hardly longer than its crossfades.

    Frames `beyond` the piece count as loud, so that a fall next to them needs to show on one side only.
    """
    lasting = uniform_filter1d(scores, 3, axis=0)
    steps = np.where(lasting.max(1) > 1.5 * _DIP_SCORE, lasting.argmax(1), 0)
    steps[beyond] = STEPS - 1
    tops = maximum_filter1d(np.pad(steps, reach), reach | 1)
    beside = np.minimum(tops[reach // 2 :][: len(steps)], tops[reach + (reach + 1) // 2 :][: len(steps)])
    lead = scores.max(1) - scores[np.arange(len(steps)), beside].clip(0)
    is_low = (scores.argmax(1) <= beside - _DIP_DB) & (lead > _DIP_SCORE)
    is_unheard = binary_erosion(lasting.max(1) < _UNHEARD_SCORE, np.ones(_UNHEARD_FRAMES))
    return is_unheard | (is_low & np.roll(is_low, 1) & (beside < STEPS - 1))


def _evidence(scores: Values, fps: float) -> Values:
    """The log likelihood of each length of fade, with the cut before each of these frames."""
    usual_db = int(scores[: -round(_OUTSIDE_S * fps)].clip(0).sum(0).argmax()) + LOWEST_DB
    scores = np.pad(scores, ((0, 0), (STEPS, STEPS)))[:, STEPS + usual_db :][:, :STEPS].copy()
    scores[:, 0] = 0
    cells = _fades(len(scores), fps)
    fits = _WEIGHT * _sums(scores.ravel(), cells.reshape(-1, len(scores))).reshape(cells.shape[:-1])
    return (fits - _RIDE_COSTS[:, None]).max((2, 3))


@kernel("reassoc")
def _sums(scores: Values, cells: NDArray[np.uint16]) -> Values:
    sums = np.zeros(len(cells), np.float32)
    for row in range(len(cells)):
        total = np.float32(0)
        for frame in range(cells.shape[1]):
            total += scores[cells[row, frame]]
        sums[row] = total
    return sums


@cache
def _fades(frames: int, fps: float) -> NDArray[np.uint16]:
    """Equal-power fades by length, cut, ride, level and frame, as cells of the scores. Silence is in the first step."""
    past_s = (np.arange(frames) + 0.5 - np.arange(frames + 1)[:, None]) / fps
    gains = np.cos((0.5 + past_s / (_LENGTHS_S[:, None, None] + 1e-6)).clip(0, 1) * np.pi / 2)
    gains = gaussian_filter1d(gains, _SMEAR_S * fps, mode="nearest")
    times_s = np.arange(frames) / fps - _INSIDE_S / 2
    rides_db = (_RIDES_DB_PER_S[:, (times_s > 0).astype(int)] * times_s)[:, None] + _LEVELS_DB[:, None]
    levels_db = 20 * np.log10(gains + 1e-9)[:, :, None, None] + rides_db
    steps = np.rint(levels_db - LOWEST_DB).clip(0, STEPS - 1)
    return np.ascontiguousarray(steps + STEPS * np.arange(frames), np.uint16)


def _likely_lengths(evidence: Values) -> Values:
    """An editor tends to use the same fades throughout, so the clear edges speak for the buried ones."""
    likelihoods = np.exp(evidence - evidence.max(1, keepdims=True))
    lengths = _USUAL
    for _ in range(10):
        shares = likelihoods * lengths
        lengths = (shares / shares.sum(1, keepdims=True)).sum(0) + _USUAL_EDGES * _USUAL
    return lengths / lengths.sum()
