"""The cheapest way through the evidence, and how much dearer the cheapest way through each other state is.

The new movie plays the old one at its own speed, or retimed, or shows something new. Each edit has a price.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...dsp.compiled import kernel
from .evidence import STEPS, UNIT, Evidence
from .film import Flags, Ints

SURE = 4 * UNIT
"""A way that costs less than this more than the best may be the true one. It is less than an edit."""
_RETIMING = 6 * UNIT
_STEP_PRICES = np.array([2, 3, 3, 5, 6, 4, 7], np.int32)
"""For each of the `STEPS`. Without them, a retimed way would dart about to wherever the noise fits best."""
_SLIGHT = 3
"""A difference of this many units is what a grade or a codec can add to every frame, so it must not add up."""
HEEDED = np.maximum(np.arange(256) - _SLIGHT, 0).astype(np.int32)
_PLAIN_FRAMES = 14
_SURELY_PLAIN = 40
_PLAIN_SHARE = 0.4
_HOPELESS = 96
"""A state that costs this much is not tried at other speeds."""
_FAR = 20_000
_PAD = 8


@dataclass(frozen=True, eq=False)
class Path:
    states: NDArray[np.int64]
    """For each new frame, or -1 where it is new."""
    old_frames: Ints
    """Likewise."""
    edits: Flags
    """Whether each new frame does not go on from the one before."""
    retimed: Flags


class Prices(NamedTuple):
    """Before each new frame, and after the last."""

    edits: Ints
    overhangs: Ints
    """Of going from new frames into an old shot's first frame, or from its last into new ones."""


class Regrets(NamedTuple):
    """How much more than the best way the best one through each state costs, and through each frame as a new one."""

    of_states: NDArray[np.uint8]
    as_new: Ints


def find_path(evidence: Evidence, prices: Prices) -> Path:
    """Slight differences count here, so that they choose among the ways that are as good as each other."""
    length = len(evidence.as_new)
    so_far = _so_far(evidence, prices, np.arange(256, dtype=np.int32))
    states = np.empty(length, np.int64)
    edits = np.zeros(length, bool)
    retimed = np.zeros(length, bool)
    _trace(
        evidence.first_state,
        evidence.old_frames,
        prices.edits,
        evidence.old_cuts,
        prices.overhangs,
        STEPS,
        *so_far,
        states,
        edits,
        retimed,
    )
    old_frames = np.full(length, -1, np.int32)
    old_frames[states >= 0] = evidence.old_frames[states[states >= 0]]
    _take_out_plain_speed(old_frames, edits, retimed)
    return Path(states, old_frames, edits, retimed)


def _take_out_plain_speed(old_frames: Ints, edits: Flags, retimed: Flags) -> None:
    """A shot that gained frames is cheaply taken for a retimed one, which dawdles on its first or last old frames."""
    for start, stop in pairwise([*np.flatnonzero(edits).tolist(), len(edits)]):
        if retimed[start]:
            breaks = [start, *(start + 1 + np.flatnonzero(np.diff(old_frames[start:stop]) != 1)).tolist(), stop]
            enough = min(_SURELY_PLAIN, max(_PLAIN_FRAMES, _PLAIN_SHARE * (stop - start)))
            for first, last in (span for span in pairwise(breaks) if span[1] - span[0] >= enough):
                retimed[first:last] = False
                edits[first] = True
                edits[last : last + 1] = True


def find_regrets(evidence: Evidence, prices: Prices) -> Regrets:
    so_far = _so_far(evidence, prices, HEEDED)[:2]
    regrets = Regrets(np.empty(len(evidence.old_frames), np.uint8), np.empty(len(evidence.as_new), np.int32))
    _backward(*_graph(evidence, prices, HEEDED), *so_far, *regrets)
    return regrets


def _so_far(evidence: Evidence, prices: Prices, heeded: Ints) -> tuple[np.ndarray, ...]:
    states = (len(evidence.old_frames), 2)
    tables = (np.empty(states, np.int16), np.empty(len(evidence.as_new), np.int32), np.empty(states, np.int8))
    _forward(*_graph(evidence, prices, heeded), *tables)
    return tables


def _graph(evidence: Evidence, prices: Prices, heeded: Ints) -> tuple[object, ...]:
    states = (evidence.first_state, evidence.old_frames, evidence.costs, evidence.as_new)
    return (
        *states,
        prices.edits,
        evidence.old_cuts,
        prices.overhangs,
        heeded,
        STEPS,
        _RETIMING,
        _STEP_PRICES,
        _FAR,
        _PAD,
    )


@kernel()
def _forward(
    first_state: NDArray[np.int64],
    frames: Ints,
    costs: NDArray[np.uint8],
    as_new: Ints,
    edit_costs: Ints,
    old_cuts: Flags,
    overhangs: Ints,
    heeded: Ints,
    steps: Ints,
    retiming: int,
    step_prices: Ints,
    far: int,
    pad: int,
    so_far: NDArray[np.int16],
    so_far_new: Ints,
    came_by: NDArray[np.int8],
) -> None:
    """The cost up to each state, at normal speed and retimed, less that of the frame's best. -1 is an edit.

    -2 is the end of a shot's new head.
    """
    old_length = len(old_cuts) - 1
    last = np.full((old_length + 2 * pad, 2), far, np.int32)
    last[pad - 1, 0] = 0  # Both movies start together.
    last_new = last_new_or_end = far
    for j in range(len(as_new)):
        for state in range(first_state[max(j - 1, 0)], first_state[j]):
            if old_cuts[frames[state] + 1]:
                last_new_or_end = min(last_new_or_end, so_far[state, 0] + overhangs[j])
        best = new = min(last_new_or_end, edit_costs[j]) + heeded[min(as_new[j], 255)]
        for state in range(first_state[j], first_state[j + 1]):
            at = frames[state] + pad
            edited = edit_costs[j] + heeded[costs[state, len(steps)]]
            going_on = last[at - 1, 0] + heeded[costs[state, 0]]
            came_by[state, 0] = 0 if going_on <= edited else -1
            from_head = last_new + overhangs[j] + heeded[costs[state, len(steps)]]
            if old_cuts[frames[state]] and from_head < min(going_on, edited):
                going_on = from_head
                came_by[state, 0] = -2
            so_far[state, 0] = min(going_on, edited)
            came_by[state, 1] = -1
            cheapest = edited + retiming
            for way in range(len(steps) if costs[state, len(steps)] < _HOPELESS else 0):
                cost = last[at - steps[way], 1] + heeded[costs[state, way]] + step_prices[way]
                if cost < cheapest:
                    cheapest = cost
                    came_by[state, 1] = way
            so_far[state, 1] = cheapest
            best = min(best, going_on, edited, cheapest)
        last[pad - 1, 0] = far
        for state in range(first_state[max(j - 1, 0)], first_state[j]):
            last[frames[state] + pad, 0] = last[frames[state] + pad, 1] = far
        for state in range(first_state[j], first_state[j + 1]):
            for mode in range(2):
                so_far[state, mode] -= best
                last[frames[state] + pad, mode] = so_far[state, mode]
        last_new = last_new_or_end = so_far_new[j] = new - best


@kernel()
def _backward(
    first_state: NDArray[np.int64],
    frames: Ints,
    costs: NDArray[np.uint8],
    as_new: Ints,
    edit_costs: Ints,
    old_cuts: Flags,
    overhangs: Ints,
    heeded: Ints,
    steps: Ints,
    retiming: int,
    step_prices: Ints,
    far: int,
    pad: int,
    so_far: NDArray[np.int16],
    so_far_new: Ints,
    regrets: NDArray[np.uint8],
    regret_as_new: Ints,
) -> None:
    """`ahead` is the cost from each old frame on with no edit next, and `edited` that with one."""
    old_length = len(old_cuts) - 1
    ahead = np.full((old_length + 2 * pad, 2), far, np.int32)
    ahead[old_length - 1 + pad, 0] = 0  # Both movies end together.
    edited = edit_costs[len(as_new)]
    ahead_new = from_tail = far
    rest = np.empty((np.diff(first_state).max(), 2), np.int32)
    for j in range(len(as_new) - 1, -1, -1):
        first, stop = first_state[j], first_state[j + 1]
        rest_new = min(ahead_new, edited)
        best = so_far_new[j] + rest_new
        for state in range(first, stop):
            for mode in range(2):
                rest[state - first, mode] = min(ahead[frames[state] + pad, mode], edited)
                if old_cuts[frames[state] + 1] and not mode:
                    rest[state - first, 0] = min(rest[state - first, 0], from_tail)
                best = min(best, so_far[state, mode] + rest[state - first, mode])
        regret_as_new[j] = so_far_new[j] + rest_new - best
        ahead[old_length - 1 + pad, 0] = far
        for state in range(stop, first_state[min(j + 2, len(as_new))]):
            ahead[frames[state] + pad - 1, 0] = far
            for step in steps:
                ahead[frames[state] + pad - step, 1] = far
        edited = ahead_new = rest_new - best + heeded[min(as_new[j], 255)]
        from_tail = ahead_new + overhangs[j]
        for state in range(first, stop):
            normal, retimed = rest[state - first, 0] - best, rest[state - first, 1] - best
            regrets[state] = min(so_far[state, 0] + normal, so_far[state, 1] + retimed, 255)
            at = frames[state] + pad
            edited = min(edited, heeded[costs[state, len(steps)]] + min(normal, retimed + retiming))
            if old_cuts[frames[state]]:
                ahead_new = min(ahead_new, overhangs[j] + heeded[costs[state, len(steps)]] + normal)
            ahead[at - 1, 0] = normal + heeded[costs[state, 0]]
            for way in range(len(steps) if costs[state, len(steps)] < _HOPELESS else 0):
                cost = retimed + heeded[costs[state, way]] + step_prices[way]
                ahead[at - steps[way], 1] = min(ahead[at - steps[way], 1], cost)
        edited += edit_costs[j]


@kernel()
def _trace(
    first_state: NDArray[np.int64],
    frames: Ints,
    edit_costs: Ints,
    old_cuts: Flags,
    overhangs: Ints,
    steps: Ints,
    so_far: NDArray[np.int16],
    so_far_new: Ints,
    came_by: NDArray[np.int8],
    states: NDArray[np.int64],
    edits: Flags,
    retimed: Flags,
) -> None:
    """Back from the end. `wanted` is the old frame that the next goes on from; -1 is new, and -2 is any."""
    old_length = len(old_cuts) - 1
    wanted, mode = -2, 0
    for state in range(first_state[-2], first_state[-1]):
        if frames[state] == old_length - 1 and so_far[state, 0] <= edit_costs[-1]:
            wanted = old_length - 1
    for j in range(len(states) - 1, -1, -1):
        states[j] = -1
        for state in range(first_state[j], first_state[j + 1]):
            if frames[state] == wanted or (wanted == -2 and min(so_far[state, 0], so_far[state, 1]) == 0):
                states[j] = state
                mode = mode if wanted >= 0 else int(so_far[state, 0] != 0)
                break
        if states[j] < 0:
            cheapest = edit_costs[j]
            wanted = -2
            if j and so_far_new[j - 1] <= cheapest:
                cheapest, wanted = so_far_new[j - 1], -1
            for state in range(first_state[max(j - 1, 0)], first_state[j]):
                if old_cuts[frames[state] + 1] and so_far[state, 0] + overhangs[j] < cheapest:
                    cheapest, wanted, mode = so_far[state, 0] + overhangs[j], frames[state], 0
            edits[j] = wanted != -1
        else:
            way = came_by[states[j], mode]
            retimed[j] = mode == 1
            edits[j] = not j or way < 0
            wanted = -1 if way == -2 else -2 if edits[j] else frames[states[j]] - steps[way]
