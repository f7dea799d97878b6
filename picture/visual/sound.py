"""Sets what the guide sound says beside what the picture says. Picture decides, and sound settles what it cannot."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from ..guide import Heard
from ..match import Slip
from .evidence import LOOK, UNIT, Evidence
from .path import Path
from .support import Support

_WORTH = UNIT
"""Of one frame of sound."""
_MOSTLY = 0.9
_LEAST_SLIP = Fraction(2, 5)
"""In frames."""
_MOST_SLIP_S = 5
_SHORTEST_SLIP_S = Fraction(1, 2)
_LONGEST_GAP_S = 4


def leads(sound: Sequence[Heard], fps: Fraction) -> list[tuple[int, int, int]]:
    """The start and stop of each passage in the new movie, and how many frames later it is in the old one."""
    return [(span.start, span.stop, -round(span.shift_s * fps)) for span in sound]


def settle(evidence: Evidence, path: Path, support: Support, passages: Sequence[tuple[int, int, int]]) -> bool:
    """Makes every way but the sound's dearer where the picture is unsure, and says whether that may change anything.

    Music often stays put while the picture moves. So sound counts only if it has moved with the picture wherever the
    picture is sure: sound of the same shift, or else the guide as a whole.
    """
    sure = support.sure & support.pinned
    shifts = path.old_frames - np.arange(len(sure))
    votes: dict[int, list[int]] = {shift: [0, 0] for _, _, shift in passages}
    for start, stop, shift in passages:
        known = shifts[start:stop][sure[start:stop] & ~path.retimed[start:stop]]
        votes[shift][0] += int((known == shift).sum())
        votes[shift][1] += len(known)
    overall = [sum(column) for column in zip(*votes.values(), strict=True)]
    has_settled = False
    for start, stop, shift in passages:
        agreed, asked = votes[shift] if votes[shift][1] else overall
        for frame in start + np.flatnonzero(~sure[start:stop]) if agreed >= _MOSTLY * asked else ():
            states = np.s_[evidence.first_state[frame] : evidence.first_state[frame + 1]]
            costs = evidence.costs[states, : LOOK + 1]
            others = evidence.old_frames[states] != frame + shift
            if not others.all() and costs[~others].min() <= UNIT:
                costs[others] = np.minimum(costs[others], 255 - _WORTH) + _WORTH
                evidence.as_new[frame] += _WORTH
                has_settled |= bool(support.contested[frame] or shifts[frame] != shift)
    return has_settled


def slips(path: Path, support: Support, sound: Sequence[Heard], fps: Fraction) -> list[Slip]:
    sure = support.sure & support.pinned
    moved = np.arange(len(sure)) - path.old_frames
    found: list[Slip] = []
    for span in sound:
        frames = span.start + np.flatnonzero((sure & ~path.retimed)[span.start : span.stop])
        for part in np.split(frames, np.flatnonzero(np.diff(moved[frames])) + 1) if len(frames) else ():
            late_s = span.shift_s - int(moved[part[0]]) / fps
            last = found[-1] if found else None
            if last and abs(last.late_s - late_s) * fps < _LEAST_SLIP and part[0] - last.stop < _LONGEST_GAP_S * fps:
                found[-1] = Slip(last.start, int(part[-1]) + 1, last.late_s)
            else:
                found.append(Slip(int(part[0]), int(part[-1]) + 1, late_s))
    long_enough = (slip for slip in found if slip.stop - slip.start >= _SHORTEST_SLIP_S * fps)
    return [slip for slip in long_enough if _LEAST_SLIP / fps <= abs(slip.late_s) <= _MOST_SLIP_S]
