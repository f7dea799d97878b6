"""Follows each stretch into a dissolve or a fade, for as long as it can be seen in the mix."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from .film import Floats
from .placing import NEW, Placing
from .views import View, energies

_LONGEST = 72
"""Frames to each side of the middle."""
_FAINTEST = 0.06
_EVIDENT = 0.3
"""The correlation of a picture with what the other one leaves unexplained."""
_TOO_ALIKE = 0.8
_SLACK = 2

Stretch = tuple[int, int]


def follow_dissolves(placing: Placing, old: View, view_at: Callable[[int], View]) -> list[tuple[int, int, int]]:
    """Gives the old frames at the faint end of each, which may or may not be in it: a start, a stop and a shift."""
    faint_ends = []
    stretches = [(start, stop) for start, stop in placing.stretches() if placing.confirmed[start:stop].any()]
    for going, coming in pairwise([None, *stretches, None]):
        is_joined = going and coming and coming[0] - going[1] < _LONGEST // 2
        if is_joined and going and coming and not placing.new.cuts_to[going[1] : coming[0] + 1].any():
            faint_ends += _cross(placing, old, view_at, going, coming)
            continue
        if going and not placing.new.cuts_to[going[1]]:
            faint_ends += _cross(placing, old, view_at, going, None)
        if coming and not placing.new.cuts_to[coming[0]]:
            faint_ends += _cross(placing, old, view_at, None, coming)
    return faint_ends


def _cross(
    placing: Placing, old: View, view_at: Callable[[int], View], going: Stretch | None, coming: Stretch | None
) -> list[tuple[int, int, int]]:
    edges = (going and going[1] - 1, coming and coming[0])
    if any(edge is not None and placing.frames[edge] == NEW for edge in edges):
        return []
    out_shift, in_shift = (None if edge is None else int(placing.frames[edge]) - edge for edge in edges)
    if out_shift == in_shift:
        return []
    middle = next(edge for edge in edges if edge is not None)
    shot = placing.new.shot_of(middle)
    first = max(shot[0], middle - _LONGEST, going[0] + 1 if going else 0)
    stop = min(shot[1], middle + _LONGEST, coming[1] - 1 if coming else shot[1])
    frames = np.arange(first, stop)
    if len(frames) < 3:
        return []
    outgoing, incoming = (_old_relief(old, frames, shift) for shift in (out_shift, in_shift))
    out_shows, in_shows = (
        _shows(_new_relief(view_at(edge or middle), frames), one, other)
        for edge, one, other in ((edges[0], outgoing, incoming), (edges[1], incoming, outgoing))
    )
    ends = first + _reach(out_shows, going[1] - first) if going else None
    starts = stop - _reach(in_shows[::-1], stop - coming[0]) if coming else None
    if going and coming and (ends, starts) == (going[1], coming[0]):
        return []
    length = max(ends or 0, middle) - min(stop if starts is None else starts, middle)
    slack = _SLACK + length // (6 if going and coming else 2)
    faint_ends = []
    if going and ends is not None and out_shift is not None and not placing.retimed[going[1] - 1]:
        _lay_over_new(placing, going[1], ends, out_shift)
        faint_ends.append((ends + out_shift, ends + out_shift + slack, -out_shift))
    if coming and starts is not None and in_shift is not None and not placing.retimed[coming[0]]:
        is_crossing = going and ends is not None and ends > starts and not placing.retimed[going[1] - 1]
        if is_crossing and ends is not None and out_shift is not None:
            placing.lay(starts, max(ends, coming[0]), in_shift, confirmed=True)
            placing.contested[max(first, starts - _SLACK) : starts] = False
            placing.tails[starts] = min(ends, placing.old.shot_of(starts - 1 + out_shift)[1] - out_shift) - starts
            faint_ends.append((starts + placing.tails[starts] + out_shift, ends + out_shift, -out_shift))
        _lay_over_new(placing, starts, coming[0], in_shift)
        faint_ends.append((starts + in_shift - slack, starts + in_shift, -in_shift))
    placing.mixed[max(0, min(middle, starts or middle) - slack - length) : max(middle, ends or 0) + slack + length] = (
        True
    )
    return faint_ends


def _lay_over_new(placing: Placing, start: int, stop: int, shift: int) -> None:
    for frame in range(start, stop):
        if not placing.confirmed[frame]:
            placing.lay(frame, frame + 1, shift, confirmed=True)


def _old_relief(old: View, frames: np.ndarray, shift: int | None) -> Floats:
    """Blank for a side that is not known."""
    wanted = frames + (shift or 0)
    exists = (wanted >= 0) & (wanted < len(old.film)) & (shift is not None)
    return _new_relief(old, np.clip(wanted, 0, len(old.film) - 1)) * exists[:, None]


def _new_relief(view: View, frames: np.ndarray) -> Floats:
    """Of the luma itself, in which a dissolve is a sum."""
    return view.relief(view.grids(view.film.luma[frames]))


def _shows(mix: Floats, one: Floats, other: Floats) -> Floats:
    """How much of `one` is in each frame of the mix, beside `other`. It is 0 where that is not evident."""

    def without_other(frames: Floats) -> Floats:
        return frames - other * (np.einsum("ij,ij->i", frames, other) / (energies(other) + 1))[:, None]

    rest = without_other(mix)
    own = without_other(one)
    shared = np.einsum("ij,ij->i", rest, own)
    is_evident = shared > _EVIDENT * np.sqrt(energies(rest) * energies(own))
    is_distinct = energies(own) > (1 - _TOO_ALIKE**2) * energies(one)
    return shared / (energies(own) + 1) * (is_evident & is_distinct)


def _reach(shares: Floats, at: int) -> int:
    """From `at` on, the first frame in which a picture has faded out, or is fading no more."""
    if not 0 < at <= len(shares):
        return at
    full = float(shares[:at].max())
    while at < len(shares) and _FAINTEST * full < shares[at] < shares[max(0, at - 4)] - 0.02 * full:
        at += 1
    return at
