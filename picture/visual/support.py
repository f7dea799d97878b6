"""What the evidence says for each pairing on a path, and which other pairings are nearly as good."""

from dataclasses import dataclass

import numpy as np

from .evidence import LOOK, MISFIT, STEPS, UNIT, Evidence
from .film import Flags, Floats, Ints, ndimage
from .path import SURE, Path, Regrets
from .views import FAINT

_WINDOW = 3
"""Motion is judged over this many frames to each side."""
_LOOSEST = 0.15
_UNLIKE = 0.6
_REFRAMED = 0.012
_MOST_LOOSE = 0.4
_SHORT_PAN = 24
_FAIRLY_EXPLAINED = 1.2
_WELL_EXPLAINED = 1.6
"""The right frames gain about 3 for each unit of motion."""
_MIXED = 0.08
"""Such a misfit beside an edit may be a dissolve, in which the other shot confuses the timing."""
_DOUBLE = STEPS.tolist().index(2)
DARK = 3 * FAINT


@dataclass(frozen=True, eq=False)
class Support:
    """Each array has a value for each new frame."""

    misfit: Floats
    """1 less its likeness to its old frame."""
    usual_misfit: float
    confirmed: Flags
    """It moves as its old frame does, or stands still and looks just like it."""
    contested: Flags
    """It may as well show another old frame, or none."""
    pinned: Flags
    """Its shot moves enough to tell its frames apart."""
    pairs: tuple[Ints, Ints]
    """The new and the old frame of every pairing that may be true, the likeliest last."""

    @property
    def sure(self) -> Flags:
        return self.confirmed & ~self.contested


def support_of(path: Path, regrets: Regrets, evidence: Evidence) -> Support:
    placed = path.states >= 0
    costs = np.zeros((len(placed), MISFIT + 1), np.float32)
    costs[placed] = evidence.costs[path.states[placed]] / UNIT
    step = np.diff(path.old_frames, prepend=0)
    way = (step[:, None] == STEPS).argmax(1)
    goes_on = placed & ~path.edits
    gains = (costs[:, LOOK] - costs[np.arange(len(placed)), way]) * goes_on
    explained = _around(gains, path.edits)
    shots = np.cumsum(path.edits | evidence.old_cuts[path.old_frames], dtype=np.int64)
    pinned = np.bincount(shots, np.maximum(gains, 0))[shots] * UNIT > 2 * SURE
    motion = _around(evidence.motion * goes_on, path.edits)
    misfit = np.exp(-costs[:, MISFIT])
    moves_alike = (motion > 1) & (explained > 0.45 * motion)
    telling = moves_alike if moves_alike.any() else placed & (evidence.energy > DARK)
    usual = float(np.median(misfit[telling])) if telling.any() else 0.0
    moves_otherwise = (motion > 2.5) & (explained < 0.15 * motion)
    looks_alike = misfit < min(3 * usual + 0.01, _LOOSEST)
    is_mixed = (misfit > _MIXED + 3 * usual) & (
        path.retimed | ndimage.binary_dilation(path.edits, iterations=_WINDOW + 1)
    )
    confirmed = placed & (moves_alike | (looks_alike & ~moves_otherwise)) & ~is_mixed
    confirmed |= between(confirmed, path.edits) & ~moves_otherwise & ~path.retimed & (misfit < _UNLIKE)

    # A framing that was fitted to the wrong frame of a pan fits fairly well, and only the right one fits closely.
    is_loose = evidence.reframed & (misfit > 3 * usual + _REFRAMED)
    confirmed &= ~ndimage.binary_opening(is_loose, np.ones(2 * _WINDOW))
    loose, reframed = (np.bincount(shots, flags)[shots] for flags in (is_loose, evidence.reframed))
    confirmed &= ~(evidence.reframed & (loose > _MOST_LOOSE * reframed))
    confirmed &= ~_fits_unevenly(misfit, usual, shots, evidence.reframed & placed)
    # The frames that a reframed pan has gained are much like its old ones, too.
    at_an_edit = path.edits | np.append(path.edits[1:], True)
    confirmed &= ~ndimage.binary_propagation(is_loose & at_an_edit, mask=is_loose)
    confirmed &= ~_moves_loosely(path, evidence, gains)

    states = np.flatnonzero(regrets.of_states < SURE)
    states = states[np.argsort(regrets.of_states[states], kind="stable")[::-1]]
    new = (np.searchsorted(evidence.first_state, states, "right") - 1).astype(np.int32)
    old = evidence.old_frames[states]
    contested = regrets.as_new < SURE
    contested[new[np.abs(old - path.old_frames[new]) > 1]] = True
    contested |= _may_skip(path, evidence)
    return Support(misfit, usual, confirmed, contested, pinned, (new, old))


def _fits_unevenly(misfit: Floats, usual: float, shots: Ints, is_reframed: Flags) -> Flags:
    """In a short pan, a framing for the wrong frame fits its few key frames far better than the rest."""
    closest = np.ones(shots[-1] + 1)
    np.minimum.at(closest, shots[is_reframed], misfit[is_reframed])
    is_worse = is_reframed & (misfit > 2 * np.maximum(closest[shots], usual) + usual)
    worse, reframed = (np.bincount(shots, flags)[shots] for flags in (is_worse, is_reframed))
    return is_reframed & (reframed <= _SHORT_PAN) & (worse > reframed / 2)


def _moves_loosely(path: Path, evidence: Evidence, gains: Floats) -> Flags:
    """In a slow pan a wrong frame fits closely if the framing is a little out, so motion must vouch for a shot."""
    counted = (path.states >= 0) & ~path.edits & ~path.retimed
    parts = np.cumsum(path.edits | evidence.old_cuts[path.old_frames])
    motion, explained = (np.bincount(parts, values * counted)[parts] for values in (evidence.motion, gains))
    return (motion > _WINDOW) & (explained < np.where(evidence.reframed, _WELL_EXPLAINED, _FAIRLY_EXPLAINED) * motion)


def _may_skip(path: Path, evidence: Evidence) -> Flags:
    """In slow picture, one frame that was taken out is not worth an edit. It shows as a double step that lasts."""
    own = np.maximum(path.states, 0)
    later = np.minimum(own + 1, len(evidence.old_frames) - 1)
    is_plain = (path.states >= 0) & ~path.edits & ~path.retimed & (evidence.old_frames[later] == path.old_frames + 1)
    cost = evidence.costs[own, 0].astype(np.int32)
    after = np.convolve((cost - evidence.costs[later, 0]) * is_plain, np.ones(2 * _WINDOW))[2 * _WINDOW - 1 :]
    return is_plain & (cost - evidence.costs[later, _DOUBLE] > UNIT / 2) & (after > 0)


def between(flags: Flags, edits: Flags) -> Flags:
    """Whether each frame has a flag before it and one after it, with no edit on the way."""
    part = np.cumsum(edits) + 1
    before = np.maximum.accumulate(np.where(flags, part, 0))
    after = np.minimum.accumulate(np.where(flags, part, len(part) + 2)[::-1])[::-1]
    return before == after


def _around(values: Floats, edits: Flags) -> Floats:
    """The sum over a window that stays between two edits. At an edit it is moved, and not cut short."""
    frames = np.arange(len(values))
    edges = np.append(np.flatnonzero(edits), len(values))
    part = np.cumsum(edits) - 1
    first = np.maximum(np.minimum(frames - _WINDOW, edges[part + 1] - 2 * _WINDOW - 1), edges[part])
    stop = np.minimum(first + 2 * _WINDOW + 1, edges[part + 1])
    sums = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    return (sums[stop] - sums[first]).astype(np.float32)
