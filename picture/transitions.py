"""Finds where one shot ends and the next begins."""

import numpy as np
from numpy.typing import NDArray

from ..dsp.blas import one_blas_thread
from .change import Area, Changes, Curve, change_between, likeness, measure_changes, picture_area
from .fingerprint import Fingerprint

Frames = NDArray[np.intp]

_STANDS_OUT = 0.15
_STANDS_OUT_WHEN_PLAIN = 0.03
_STANDS_FAR_OUT = 0.3
_UNRELATED = 0.6
_HELD_SHARE = 0.3
_HELD_CHANGE = 0.12
_SHORT_HOLD = 4
_LONG_HELD_CHANGE = 0.04
_LONGEST_HOLD = 11
_LONGEST_FLASH = 6
_FLASH_LEVELS = 8
_SAME_SHOT = 0.62
_CAME_BACK = 0.8
_RELIT_LEVELS = 12
_LEVEL_WEIGHT = 0.002
_PLAIN = 0.15
_BLANK = 0.03
_JUMP = 0.5
_RELIT = 0.45


def hard_cuts(fingerprint: Fingerprint) -> list[int]:
    """In order, the first frame after each straight cut, also to and from black. Frame 0 is not among them."""
    if not fingerprint.has_picture:
        return []
    area = picture_area(fingerprint.luma)
    with one_blas_thread():
        return cuts_among(measure_changes(fingerprint, area), fingerprint, area)


def cuts_and_jumps(fingerprint: Fingerprint) -> tuple[list[int], list[int]]:
    """The `hard_cuts` between unlike pictures, and the others: jump cuts, or things that suddenly appear."""
    cuts = np.array(hard_cuts(fingerprint), np.intp)
    if not len(cuts):
        return [], []
    is_jump = likeness(fingerprint, picture_area(fingerprint.luma), cuts - 1, cuts) > _JUMP
    return cuts[~is_jump].tolist(), cuts[is_jump].tolist()


def cuts_among(changes: Changes, fingerprint: Fingerprint, area: Area) -> list[int]:
    """A cut changes the picture more than the frames around it do, and the picture does not come back."""
    detail = np.maximum(changes.detail, np.roll(changes.detail, 1))
    jump = np.abs(np.diff(changes.level, prepend=changes.level[:1]))
    change = changes.change + np.where(detail < _PLAIN, _LEVEL_WEIGHT * jump, 0).astype(np.float32)
    margin = np.clip(detail / 2, _STANDS_OUT_WHEN_PLAIN, _STANDS_OUT, dtype=np.float32)
    fresh = fresh_frames(changes)[1:]
    found = fresh[_stand_out(change[fresh], margin[fresh])]
    return found[~_are_flashes(found, changes, fingerprint, area)].tolist()


def fresh_frames(changes: Changes) -> Frames:
    """All but those that repeat the frame before: in slow motion, after a pulldown, or in animation on twos."""
    change = changes.change
    is_blank = changes.detail < _BLANK
    at_blank = is_blank | np.roll(is_blank, 1)
    held = np.zeros(len(change), bool)
    for length in range(1, min(_LONGEST_HOLD + 1, len(change) - 1)):
        first, last = change[: -length - 1], change[length + 1 :]
        between = np.max([change[1 + frame : frame - length] for frame in range(length)], 0)
        moves = np.minimum(first, last)
        noise = _HELD_CHANGE if length <= _SHORT_HOLD else _LONG_HELD_CHANGE
        # Between two unrelated pictures, it is a short shot that hardly moves.
        is_hold = (between < np.minimum(_HELD_SHARE * moves, noise)) & (moves < _UNRELATED)
        is_hold &= ~(at_blank[: -length - 1] | at_blank[length + 1 :])
        for frame in range(length):
            held[1 + frame : frame - length] |= is_hold
    return np.flatnonzero(~held)


def _stand_out(change: Curve, margin: Curve) -> NDArray[np.bool_]:
    padded = np.pad(change, 2)
    second_last, last, following, second_next = padded[:-4], padded[1:-3], padded[3:-1], padded[4:]
    near = np.maximum(last, following)
    alone = change > np.maximum(near, np.maximum(second_last, second_next)) + margin
    beside_short_shot = change > near + _STANDS_FAR_OUT
    into_single_frame = np.minimum(change, following) > np.maximum(last, second_next) + _STANDS_FAR_OUT
    into_single_frame &= np.minimum(change, following) > _UNRELATED
    return alone | beside_short_shot | into_single_frame | np.roll(into_single_frame, 1)


def _are_flashes(cuts: Frames, changes: Changes, fingerprint: Fingerprint, area: Area) -> NDArray[np.bool_]:
    """Whether the lighter side of each soon gives way to the picture on its darker side."""
    level = changes.level
    rises = level[cuts] > level[cuts - 1]
    dark, light = cuts - rises, cuts - ~rises
    beyond = light[:, None] + np.where(rises, 1, -1)[:, None] * np.arange(1, _LONGEST_FLASH + 1)
    beyond = np.clip(beyond, 0, len(level) - 1)
    jump = level[light] - level[dark]
    is_over = (jump > _FLASH_LEVELS)[:, None] & (level[beyond] < (level[light] - 0.7 * jump)[:, None])
    asked, lag = np.nonzero(is_over & (changes.detail[dark] > _BLANK)[:, None])
    across = change_between(fingerprint, area, dark[asked], beyond[asked, lag])
    flashes = (jump > _RELIT_LEVELS) & (likeness(fingerprint, area, dark, light) > _RELIT)
    flashes[asked[across < np.minimum(_SAME_SHOT, _CAME_BACK * changes.change[cuts[asked]])]] = True
    return flashes
