"""How well each new frame fits each old frame that it may show.

Evidence is the logarithm of the energy that a pairing leaves unexplained. There are two kinds: of the picture, and of
its change from the frame before, which no watermark or grade can fake. Costs are bytes, in `UNIT`s of a natural log.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from math import log

import numpy as np
from numpy.typing import NDArray

from ...dsp.compiled import kernel
from ...dsp.mix import THREADS
from ...store.progress import report
from .blanks import BLANK, are_unlike, tones
from .candidates import STAGE, Block, Search
from .film import Flags, Floats, Ints
from .views import FAINT, View, energies

UNIT = 16
STEPS = np.array([1, 0, 2, 3, 4, -1, -2], np.int32)
"""How far the old movie may go on for one new frame. The first is normal speed."""
LOOK = len(STEPS)
"""The place in a state's costs of what it costs with no frame before it."""
MISFIT = LOOK + 1
"""And of the logarithm of the misfit that noise does not explain, without its minus sign."""
_BATCH = 64
_TIGHT = 0.006
_CLEARLY = 0.7
_PERFECT = 0.003
_MOST_MOTION = 3.0
_MOST_LOOK = 8.0
_STRANGER = log(0.45)
"""A frame that fits no old one better than this is new."""
_REFRAMED_TRUST = 0.4
"""A framing that was fitted to a frame flatters that frame."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """New frame `j` has the states `[first_state[j], first_state[j + 1])`, one for each old frame that it may show."""

    first_state: NDArray[np.int64]
    old_frames: Ints
    costs: NDArray[np.uint8]
    """States by the `STEPS`, `LOOK` and `MISFIT`."""
    as_new: Ints
    """For each new frame, what it costs to show no old one."""
    motion: Floats
    """For each new frame, from 0 if it is still or follows a cut, to 1 if it surely moves."""
    energy: Floats
    """Of each new frame's detail."""
    reframed: Flags
    """Whether each new frame was seen through its block's own view."""
    old_cuts: Flags


def weigh(search: Search, blocks: Sequence[Block]) -> Evidence:
    length = len(search.new.film)
    columns = [block.columns(len(search.known)) for block in blocks]
    counts = np.repeat([len(frames) for frames in columns], [block.stop - block.start for block in blocks])
    first_state = np.concatenate([[0], np.cumsum(counts)])
    evidence = Evidence(
        first_state,
        np.empty(first_state[-1], np.int32),
        np.empty((first_state[-1], MISFIT + 1), np.uint8),
        np.zeros(length, np.int32),
        np.zeros(length, np.float32),
        np.zeros(length, np.float32),
        np.zeros(length, bool),
        search.old.film.cuts_to,
    )
    with ThreadPoolExecutor(THREADS) as pool:
        for first in range(0, len(blocks), _BATCH):
            report(STAGE, length + blocks[first].start, 2 * length)
            batch = np.s_[first : first + _BATCH]
            list(pool.map(partial(_weigh_block, search, evidence), blocks[batch], columns[batch]))
    return evidence


def _weigh_block(search: Search, evidence: Evidence, block: Block, frames: Ints) -> None:
    rows = np.s_[block.start : block.stop]
    misfits, moves, evidence.motion[rows], evidence.energy[rows] = _compared(
        search.new, block, search.known[frames], frames
    )
    trust = np.ones(len(moves), np.float32)
    shot = np.s_[np.searchsorted(frames, block.reframed_shot[0]) : np.searchsorted(frames, block.reframed_shot[1])]
    if block.reframed and len(frames[shot]):
        old = block.reframed.detail_of(search.old.grids(search.old.film.luma[frames[shot]]))
        own_misfits, own_moves, motion, _ = _compared(block.reframed, block, old, frames[shot])
        better = own_misfits[0].min(1) < _CLEARLY * misfits[0].min(1)
        misfits[:, better, shot] = own_misfits[:, better]
        moves[better, shot] = own_moves[better]
        trust[better] = _REFRAMED_TRUST
        evidence.motion[rows][better] = motion[better]
        evidence.reframed[rows] = better
    states = np.s_[evidence.first_state[block.start] : evidence.first_state[block.stop]]
    evidence.old_frames[states] = np.tile(frames, len(moves))
    limits = (_MOST_MOTION, _MOST_LOOK, _STRANGER, UNIT)
    misfit, by_noise = misfits
    _tell_blanks_apart(search, block, frames, evidence.energy[rows], misfit)
    is_tight = (misfit - by_noise).min(1, initial=1) < 3 * search.usual_misfit + _TIGHT
    evidence.costs[states, MISFIT] = -UNIT * np.log(np.clip(misfit - by_noise, _PERFECT, 1)).ravel()
    _to_costs(
        np.log(misfit + by_noise + _PERFECT),
        moves,
        trust,
        is_tight,
        *limits,
        evidence.costs[states],
        evidence.as_new[rows],
    )


def _tell_blanks_apart(search: Search, block: Block, frames: Ints, energy: Floats, misfit: Floats) -> None:
    """Black, a flash and a coloured card all have no detail."""
    rows = np.flatnonzero(energy < BLANK)
    columns = np.flatnonzero(search.is_blank[frames])
    if len(rows) and len(columns):
        unlike = are_unlike(tones(search.new, block.start + rows), tones(search.old, frames[columns]))
        misfit[np.ix_(rows, columns)] = np.maximum(misfit[np.ix_(rows, columns)], unlike)


def _compared(view: View, block: Block, old: Floats, frames: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """The misfits and moves of `_compare`, and the new frames' motion and energy. `old` is the detail of `frames`."""
    grids = view.grids(view.film.luma[np.maximum(np.arange(block.start - 1, block.stop), 0)])
    detail = view.detail_of(grids)
    change = energies(np.diff(detail, axis=0))
    energy = energies(detail)
    # Any two frames of the right shots explain the change at a cut, so it says nothing of the timing.
    change[change > 0.8 * (energy[1:] + energy[:-1]) + FAINT] = -1
    change[0] = -1 if view.film.cuts_to[block.start] else change[0]
    noise = view.noise(grids[1:])
    misfits = np.empty((2, len(noise), len(frames)), np.float32)
    moves = np.zeros((len(noise), len(frames), LOOK), np.float32)
    _compare(detail @ old.T, energy, change, noise, old, frames, STEPS, FAINT, misfits, moves)
    return misfits, moves, np.maximum(change, 0) / (np.maximum(change, 0) + 6 * noise), energy[1:]


@kernel("contract", "reassoc")
def _compare(
    products: Floats,
    new_energy: Floats,
    new_change: Floats,
    noise: Floats,
    old: Floats,
    frames: Ints,
    steps: Ints,
    faint: float,
    misfits: Floats,
    moves: Floats,
) -> None:
    """`misfits` get 1 less each likeness, and how much of that may be noise.

    The products of two frames' changes follow from those of the frames, so every speed is tried at little cost.
    """
    for i in range(len(frames)):
        old_energy = (old[i] * old[i]).sum()
        for j in range(len(noise)):
            both = (new_energy[j + 1] + faint) * (old_energy + faint)
            misfits[0, j, i] = max(1 - (products[j + 1, i] + faint) / np.sqrt(both), 0)
            misfits[1, j, i] = min(noise[j] / (new_energy[j + 1] + old_energy + 2 * faint), 0.3)
        for way, step in enumerate(steps):
            before = i - step
            if not step or not 0 <= before < len(frames) or frames[before] != frames[i] - step:
                continue
            old_change = np.float32(0)
            for cell in range(old.shape[1]):
                old_change += (old[i, cell] - old[before, cell]) ** 2
            for j in range(len(noise)):
                shared = products[j + 1, i] - products[j + 1, before] - products[j, i] + products[j, before]
                gain = min(max((new_energy[j + 1] + faint) / (old_energy + faint), 0.25), 4)
                if 0 <= 8 * new_change[j] < gain * old_change - 6 * noise[j]:
                    moves[j, i, way] = -1
                elif new_change[j] >= 0 and shared > 0:
                    moves[j, i, way] = 2 * np.sqrt(gain) * shared / (new_change[j] + gain * old_change + noise[j])


@kernel()
def _to_costs(
    misfits: Floats,
    moves: Floats,
    trust: Floats,
    is_tight: Flags,
    most_motion: float,
    most_look: float,
    stranger: float,
    unit: int,
    costs: NDArray[np.uint8],
    as_new: Ints,
) -> None:
    """`moves` are the shares of the motion that are explained, or -1 where only the old frame moves.

    Each frame's cheapest cost is 0.
    """
    count, ways = moves.shape[1:]
    least = np.exp(-most_motion)
    row = np.empty((count, ways + 1), np.float32)
    for j in range(len(misfits) if count else 0):
        best = misfits[j].min()
        for i in range(count):
            behind = misfits[j, i] - best
            # Being unlike costs more than being a little less alike does.
            look = min(behind * trust[j] + 2 * max(0, misfits[j, i] - max(best, stranger)), most_look)
            row[i] = look
            for way in range(ways):
                if moves[j, i, way] > 0.15:
                    row[i, way] += np.log(max(1 - moves[j, i, way], least) / 0.85)
                elif moves[j, i, way] < 0:
                    row[i, way] += 1
        strange = min(max(1.5 * (stranger - best), -2), most_look)
        # The frames that a shot has gained look much like its old ones, but do not move quite as any of them does.
        moves_alike = max(0, row[:, ways].min() - row.min() - 1)
        strange = min(strange, row.min() + (0.8 + 1.5 * moves_alike if is_tight[j] else 0.45 + 0.6 * moves_alike))
        cheapest = min(row.min(), strange)
        as_new[j] = round(unit * (strange - cheapest))
        for i in range(count):
            for way in range(ways + 1):
                costs[j * count + i, way] = min(255, unit * (row[i, way] - cheapest) + 0.5)
