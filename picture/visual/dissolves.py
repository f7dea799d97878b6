"""Follows each stretch into a dissolve or a fade, for as long as it can be seen in the mix."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .film import Flags, Floats
from .placing import NEW, Placing
from .support import Support
from .views import View, energies

_LONGEST = 72
"""Frames to each side of the middle."""
_SHORTEST = 5
"""Likewise, for a dissolve so short that it was taken for a cut."""
_FAINTEST = 0.06
_EVIDENT = 0.3
"""The correlation of a picture with what the other one leaves unexplained."""
_TOO_ALIKE = 0.8
_POOR = 0.03
_SLACK = 2
_UNSURE_SLACK = 8
_UNEXPLAINED = 0.25
_PROOF = 8
"""A shot must be sure in most of this many frames before it is trusted to lead back into a dissolve."""


class FaintEnd(NamedTuple):
    """The old frames `[start, stop)` may or may not be in a dissolve, `shift` frames later."""

    start: int
    stop: int
    shift: int


@dataclass(frozen=True)
class _Side:
    """The stretch that goes out or comes in."""

    start: int
    stop: int
    ahead: int
    """Its old frame less its new frame, at the end that is meant."""
    view: View


def follow_dissolves(placing: Placing, support: Support, old: View, view_at: Callable[[int], View]) -> list[FaintEnd]:
    def side(stretch: tuple[int, int] | None, end: int) -> _Side | None:
        if not stretch:
            return None
        edge = stretch[end] - end
        return _Side(*stretch, int(placing.frames[edge]) - edge, view_at(edge))

    stretches = [(start, stop) for start, stop in placing.stretches() if placing.confirmed[start:stop].any()]
    joints = [(side(going, 1), side(coming, 0)) for going, coming in pairwise([None, *stretches, None])]
    is_mix = _fits_poorly(support) | (placing.frames == NEW)
    cuts_to = placing.new.cuts_to
    faint_ends = []
    for going, coming in joints:
        gap = coming.start - going.stop if going and coming else _LONGEST
        if going and coming and not is_mix[max(0, going.stop - _SLACK) : coming.start + _SLACK].any():
            continue
        if going and coming and gap < _LONGEST // 2 and _may_cross(placing, old, going, coming):
            faint_ends += _follow(placing, old, going, coming)
            continue
        if going and not cuts_to[going.stop]:
            faint_ends += _follow(placing, old, going, None)
        if coming and not cuts_to[coming.start]:
            faint_ends += _follow(placing, old, None, coming)
    return faint_ends


def blurred_edits(placing: Placing, support: Support) -> list[FaintEnd]:
    """The edits that fit worse than the frames around them: dissolves, however far they could be followed."""
    poor = _fits_poorly(support) & (placing.frames != NEW)
    faint_ends = []
    placed = np.flatnonzero(placing.frames != NEW)
    for start, stop in placing.stretches():
        for edge, inwards in ((start, 1), (stop - 1, -1)):
            inside = _run_of(poor, edge, inwards)
            outside = _run_of(poor, edge - inwards, -inwards)
            is_cut = placing.new.cuts_to[edge + (inwards < 0)]
            is_blurred = min(inside, outside) if is_cut else max(inside, outside)
            if not is_blurred or max(inside, outside) >= _LONGEST // 2:
                continue
            first, last = sorted((edge, edge + inwards * (2 * inside + _SLACK)))
            placing.mixed[max(first, 0) : last + 1] = True
            is_followed = edge in placing.tails or edge + 1 in placing.tails
            frame = int(placing.frames[edge])
            first, last = sorted(
                (frame, frame - inwards * (max(outside, inside * (not is_followed)) * 3 // 2 + 2 * _SLACK))
            )
            # A dissolve that is well under way at an old cut may hold frames from beyond that cut.
            is_under_way = inside > _SLACK and not (is_cut or is_followed)
            shot = (0, len(placing.old)) if is_under_way else placing.old.shot_of(frame)
            faint_ends.append(FaintEnd(max(first, shot[0]), min(last + 1, shot[1]), edge - frame))
            beyond = int(np.searchsorted(placed, edge)) - inwards
            if inside > _SLACK and 0 <= beyond < len(placed) and 1 < abs(placed[beyond] - edge) <= inside + _SLACK:
                faint_ends.append(_reaching(placing, int(placed[beyond]), edge + inwards * (inside * 3 // 2 + _SLACK)))
    return faint_ends


def _reaching(placing: Placing, edge: int, to: int) -> FaintEnd:
    """The stretch on the far side of a few unknown frames may be the other picture in the mix, as far as `to`."""
    shift = edge - int(placing.frames[edge])
    return FaintEnd(min(edge, to) - shift, max(edge, to) + 1 - shift, shift)


def _fits_poorly(support: Support) -> Flags:
    return support.misfit > 2 * support.usual_misfit + _POOR


def _run_of(flags: Flags, first: int, way: int) -> int:
    """How many are set in a row, up to `_LONGEST`."""
    ahead = flags[first::way][:_LONGEST] if first >= 0 else flags[:0]
    return len(ahead) if ahead.all() else int(ahead.argmin())


def _may_cross(placing: Placing, old: View, going: _Side, coming: _Side) -> bool:
    """A quick dissolve may have been taken for a cut."""
    if not placing.new.cuts_to[going.stop : coming.start + 1].any():
        return True
    frames = np.arange(max(going.start + 1, going.stop - _SHORTEST), min(coming.stop - 1, coming.start + _SHORTEST))
    return coming.start - going.stop < _SHORTEST and _extent(old, going, coming, frames) != (coming.start, going.stop)


def _follow(placing: Placing, old: View, going: _Side | None, coming: _Side | None) -> list[FaintEnd]:
    """One side may be unknown."""
    middle = going.stop if going else coming.start if coming else 0
    first, stop = placing.new.shot_of(middle)
    first = max(going.start + 1 if going else first, middle - _LONGEST)
    stop = min(coming.stop - 1 if coming else stop, middle + _LONGEST)
    starts, ends = _extent(old, going, coming, np.arange(first, stop))
    if going and coming and (ends, starts) == (going.stop, coming.start):
        return []
    length = max(ends, middle) - min(starts, middle)
    slack = _SLACK + length // (4 if going and coming else 2)
    placing.mixed[max(0, middle - length - slack) : middle + length + slack] = True
    if (
        going
        and coming
        and _is_clear(placing, going, coming, starts, ends)
        and _is_mix(old, going, coming, starts, ends)
    ):
        return _lay(placing, going, coming, starts, ends, slack)
    slack += length + _UNSURE_SLACK * (length > _SLACK)
    faint_ends = []
    # With nothing known on one side, what goes on past an old cut is more likely a longer shot than a dissolve.
    is_crossing = going and coming and starts + _SLACK < ends
    if going:
        limit = len(placing.old) if is_crossing else placing.old.shot_of(going.stop - 1 + going.ahead)[1]
        faint_ends.append(FaintEnd(going.stop + going.ahead, min(ends + slack + going.ahead, limit), -going.ahead))
    if coming:
        limit = 0 if is_crossing else placing.old.shot_of(coming.start + coming.ahead)[0]
        faint_ends.append(
            FaintEnd(max(starts - slack + coming.ahead, limit), coming.start + coming.ahead, -coming.ahead)
        )
    return faint_ends


def _extent(old: View, going: _Side | None, coming: _Side | None, frames: np.ndarray) -> tuple[int, int]:
    """Where the incoming side first shows, and where the outgoing one shows no more."""
    ends = going.stop if going else coming.start if coming else 0
    starts = coming.start if coming else ends
    if len(frames) < 3 or (going and coming and going.ahead == coming.ahead):
        return starts, ends
    first = int(frames[0])
    stop = first + len(frames)
    outgoing = _old_relief(old, frames, going)
    incoming = _old_relief(old, frames, coming)
    if going:
        ends = first + _reach(_shares(_relief(going.view, frames), outgoing, incoming), going.stop - first)
    if coming:
        starts = stop - _reach(_shares(_relief(coming.view, frames), incoming, outgoing)[::-1], stop - coming.start)
    return starts, ends


def _is_clear(placing: Placing, going: _Side, coming: _Side, starts: int, ends: int) -> bool:
    """Whether both sides are sure where they show alone."""
    is_sure = placing.confirmed & ~placing.contested & ~placing.retimed
    alone = (is_sure[max(going.start, starts - _PROOF) : starts], is_sure[ends : min(coming.stop, ends + _PROOF)])
    return starts < ends and all(np.count_nonzero(frames) > _PROOF // 2 for frames in alone)


def _is_mix(old: View, going: _Side, coming: _Side, starts: int, ends: int) -> bool:
    """Whether the two sides account for every frame. The frames that a shot has gained fade from it too."""
    frames = np.arange(starts, ends)
    mix = _relief(going.view, frames)
    sides = np.stack([_old_relief(old, frames, side) for side in (going, coming)], -1)
    explained = (sides @ (np.linalg.pinv(sides) @ mix[..., None]))[..., 0]
    return bool((energies(mix - explained) < _UNEXPLAINED * energies(mix) + 1).all())


def _lay(placing: Placing, going: _Side, coming: _Side, starts: int, ends: int, slack: int) -> list[FaintEnd]:
    """As in a list, a dissolve belongs to the incoming shot, and the outgoing one has a tail under it."""
    placing.lay(going.stop, starts, going.ahead, confirmed=True)
    placing.lay(starts, max(ends, coming.start), coming.ahead, confirmed=True)
    # Inside one shot, the first frames that seem to come in may be the last that go out.
    first = np.arange(starts, min(starts + _SLACK, ends))
    under = first + coming.ahead - going.ahead
    placing.contested[first] = (under >= starts) & (under < ends + slack)
    placing.tails[starts] = min(ends, placing.old.shot_of(starts - 1 + going.ahead)[1] - going.ahead) - starts
    return [
        FaintEnd(starts + going.ahead, ends + slack + going.ahead, -going.ahead),
        FaintEnd(starts - slack + coming.ahead, starts + coming.ahead, -coming.ahead),
    ]


def _old_relief(old: View, frames: np.ndarray, side: _Side | None) -> Floats:
    """What a side would show in these new frames. It is blank where that is not known."""
    wanted = frames + (side.ahead if side else 0)
    exists = (wanted >= 0) & (wanted < len(old.film)) & bool(side)
    return _relief(old, np.clip(wanted, 0, len(old.film) - 1)) * exists[:, None]


def _relief(view: View, frames: np.ndarray) -> Floats:
    """Of the luma itself, in which a dissolve is a sum."""
    return view.relief(view.grids(view.film.luma[frames]))


def _shares(mix: Floats, one: Floats, other: Floats) -> Floats:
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
