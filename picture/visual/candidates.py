"""For each short block of the new movie, the old frames that it may show."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ...store.progress import report
from .blanks import BLANK, are_unlike, tones
from .calibration import REFRAMES
from .film import Floats, Ints
from .index import Index, outlines
from .views import FAINT, View, energies, likeness, register, spread

STAGE = "Matching the picture"
_BLOCK = 48
_KEY_STEP = 6
_HITS = 12
_SHOTS_TRIED = 3
_REACH = 14
"""How many frames to each side of a lead are tried."""
_LEAST_SPREAD = 25
"""One object on a plain ground can be moved onto any other frame of it, so it tells no framing."""
_WORTH_REFINING = 0.85
_ALIKE = 0.45
_MOST_LEADS = 3
_MOST_SHIFTS = 24


@dataclass
class Block:
    """New frames `[start, stop)`, all of one shot."""

    start: int
    stop: int
    keys: Ints
    """The frames that are looked up."""
    shifts: set[int] = field(default_factory=set)
    """Each lead, as old frame less new frame."""
    best: list[int] = field(default_factory=list)
    """The best lead of each key that has one."""
    misfits: dict[int, float] = field(default_factory=dict)
    """For each key, 1 less its likeness to the old frame that it is most like. It is 0 for a dark key."""
    reframed: View | None = None
    """A view of its own, for the old shot `reframed_shot`."""
    reframed_shot: tuple[int, int] = (0, 0)

    @property
    def misfit(self) -> float:
        return max(self.misfits.values())

    def columns(self, old_length: int) -> Ints:
        """The old frames to try, in order."""
        spans = (np.arange(self.start + shift - _REACH, self.stop + shift + _REACH) for shift in self.shifts)
        frames = np.unique(np.concatenate([np.zeros(0, int), *spans]))
        return frames[(frames >= 0) & (frames < old_length)].astype(np.int32)


class Search:
    def __init__(self, old: View, new: View) -> None:
        self.old = old
        self.new = new
        self.known = old.detail(old.film.luma)
        """The detail of every old frame."""
        self.reframes = [new.reframed(new.framing.reframed(*reframe)) for reframe in REFRAMES]
        self._norms = np.sqrt(energies(self.known) + FAINT)
        self.is_blank = energies(self.known) < BLANK
        self.usual_misfit = 0.0
        """Of the keys that were found."""
        self._outlines = outlines(self.known)
        self._index = Index(self._outlines)

    def blocks(self) -> list[Block]:
        blocks = list(_blocks(self.new.film.edges.tolist()))
        keys = np.concatenate([block.keys for block in blocks])
        details = self.new.detail(self.new.film.luma[keys])
        hits = self._like(details, _HITS)
        edges = np.cumsum([0, *(len(block.keys) for block in blocks)]).tolist()
        rows = [np.s_[first:stop] for first, stop in pairwise(edges)]
        for block, own in zip(blocks, rows, strict=True):
            report(STAGE, block.start, 2 * len(self.new.film))
            self._follow_up(block, details[own], hits[own])
        self._look_back(blocks, keys, details)
        usual = float(np.percentile([block.misfit for block in blocks if block.misfit] or [0], 30))
        poor = min(0.25, 2.5 * usual + 0.02)
        for before, block in pairwise([None, *blocks]):
            report(STAGE)
            if block and block.misfit > poor:
                self._try_reframes(block, before)
        for after, block in [*pairwise(blocks[::-1]), *pairwise(blocks)]:
            if after.reframed and not block.reframed and block.misfit > poor / 2:
                self._try_reframes(block, after)
        found = [misfit for block in blocks for misfit in block.misfits.values() if 0 < misfit < 1 - _ALIKE]
        self.usual_misfit = float(np.percentile(found or [0], 30))
        self._find_blanks(blocks)
        _share_leads(blocks, len(self.known) - len(self.new.film))
        return blocks

    def _like(self, details: Floats, count: int) -> Ints:
        """Some old frames for each."""
        return self._index.nearest(outlines(details), count)

    def _follow_up(self, block: Block, details: Floats, hits: Ints) -> None:
        """Each key gives its best lead, and others that are about as good and lie elsewhere."""
        frames = np.unique(hits)
        block.misfits |= dict.fromkeys(block.keys[energies(details) < 4 * FAINT].tolist(), 0.0)
        for key, alike in zip(block.keys.tolist(), likeness(details, self.known[frames]), strict=True):
            block.misfits[key] = min(block.misfits.get(key, 1), 1 - float(alike.max()))
            enough = max(_ALIKE, 1 - 3 * (1 - float(alike.max())) - 0.02)
            for rank in range(_MOST_LEADS):
                if alike[at := alike.argmax()] < enough:
                    break
                block.shifts.add(int(frames[at]) - key)
                block.best += [int(frames[at]) - key] * (rank == 0)
                alike[np.abs(frames - frames[at]) <= _REACH] = 0

    def _look_back(self, blocks: list[Block], keys: Ints, details: Floats) -> None:
        """Old frames that nothing has led to are looked for in the new movie, before they are taken to be gone."""
        reached = np.zeros(len(self.known), bool)
        for block in blocks:
            reached[block.columns(len(reached))] = True
        missed = np.flatnonzero(~reached)[:: _KEY_STEP // 2]
        found = Index(outlines(details)).nearest(self._outlines[missed], 2)
        owners = [block for block in blocks for _ in block.keys]
        norms = np.sqrt(energies(details) + FAINT)
        for frame, rows in zip(missed.tolist(), found, strict=True):
            alike = details[rows] @ self.known[frame] / (norms[rows] * self._norms[frame])
            block = owners[row := rows[alike.argmax()]]
            key = int(keys[row])
            if alike.max() >= max(_ALIKE, 1 - 3 * block.misfits[key] - 0.02) and len(block.shifts) < _MOST_SHIFTS:
                block.shifts.add(frame - key)
                block.misfits[key] = min(block.misfits[key], 1 - float(alike.max()))

    def _find_blanks(self, blocks: list[Block]) -> None:
        """A blank shot may be any of the nearest old ones of its colour."""
        starts = self.old.film.edges[:-1][self.is_blank[self.old.film.edges[:-1]]]
        old_tones = tones(self.old, starts)
        for block in (block for block in blocks if not block.misfit):
            first = self.new.film.shot_of(block.start)[0]
            shifts = starts[~are_unlike(tones(self.new, block.keys[:1]), old_tones)[0]] - first
            block.shifts.update(sorted(shifts.tolist(), key=abs)[:_MOST_LEADS])

    def _try_reframes(self, block: Block, before: Block | None) -> None:
        poor = [key for key, misfit in block.misfits.items() if misfit >= block.misfit / 2]
        key = poor[len(poor) // 2]
        frame = self.new.film.luma[key]
        if spread(self.new.detail(frame[None])[0]) < _LEAST_SPREAD:
            return
        views = [self.new, *self.reframes, *([before.reframed] if before and before.reframed else ())]
        details = np.concatenate([view.detail(frame[None]) for view in views])
        leads = {key + shift for other in (block, before) if other for shift in other.best}
        hits = {*self._like(details, 3).ravel().tolist(), *leads}
        frames = np.unique(np.clip(list(hits), 0, len(self.known) - 1))
        alike = likeness(details, self.known[frames])
        fits = []
        while len(fits) < _SHOTS_TRIED and alike.max() > max(_ALIKE, *(1 - 4 * fit[-1] for fit in fits), 0):
            row, column = np.unravel_index(alike.argmax(), alike.shape)
            shot = self.old.film.shot_of(int(frames[column]))
            fits.append((shot, *self._fit(block, key, views[row], int(frames[column]) - key, shot)))
            alike[:, (frames >= shot[0]) & (frames < shot[1])] = 0
        if not fits:
            return
        shot, view, shift, misfit = min(fits, key=lambda fit: fit[-1])
        if misfit < min(0.3, 0.5 * block.misfits[key]) and view.framing.is_near(self.new.framing):
            block.reframed = view
            block.reframed_shot = shot
            block.best = [shift]
            block.shifts.add(shift)
            details = view.detail(self.new.film.luma[block.keys])
            self._follow_up(block, details, self._like(details, _HITS))

    def _fit(self, block: Block, key: int, view: View, shift: int, shot: tuple[int, int]) -> tuple[View, int, float]:
        """A pan or a zoom makes a frame nearby look like the right one reframed, so their motion chooses the frame."""
        luma = self.new.film.luma
        span = np.s_[max(block.start, key - 4) : min(block.stop, key + 5)]
        first, stop = max(shot[0], key + shift - 3 * _REACH), min(shot[1], key + shift + 3 * _REACH)

        def fitted(view: View, frame: int) -> tuple[View, float, int]:
            return *register(view, luma[key], self.old.grids(self.old.film.luma[frame])), frame

        best = fitted(view, key + shift)
        moves = likeness(np.diff(best[0].detail(luma[span]), axis=0), np.diff(self.known[first:stop], axis=0))
        scores = {step: np.trace(moves, step) for step in range(1 - len(moves), moves.shape[1])}
        tries = [first + step + key - span.start for step in sorted(scores, key=lambda step: -scores[step])[:2]]
        tried = {best[2]}
        while tries := [frame for frame in tries if shot[0] <= frame < shot[1] and frame not in tried]:
            tried.update(tries)
            best = max([best, *(fitted(best[0], frame) for frame in tries)], key=lambda fit: fit[1])
            tries = [best[2] + step for step in (-3, -1, 1, 3)] if best[1] > _WORTH_REFINING else []
        return best[0], best[2] - key, 1 - best[1]


def add_leads(blocks: list[Block], hints: Sequence[tuple[int, int, int]]) -> None:
    """A hint is a start and a stop in the new movie, and a lead for the frames between them."""
    starts = [block.start for block in blocks]
    for start, stop, shift in hints:
        for block in blocks[max(0, bisect_right(starts, start) - 1) : bisect_left(starts, stop)]:
            block.shifts.add(shift)


def _blocks(edges: list[int]) -> Iterator[Block]:
    for first, last in pairwise(edges):
        count = -((first - last) // _BLOCK)
        for start, stop in pairwise(first + (last - first) * part // count for part in range(count + 1)):
            keys = np.linspace(start, stop, 2 * max(1, round((stop - start) / _KEY_STEP)) + 1)[1::2]
            yield Block(start, stop, keys.astype(np.int32))


def _share_leads(blocks: list[Block], at_the_end: int) -> None:
    """Picture that goes on from its neighbours needs no lead of its own. The movies' ends count as neighbours."""
    for side, leads in ((blocks, [0]), (blocks[::-1], [at_the_end])):
        for block in side:
            block.shifts.update(leads)
            is_telling = len(block.best) > 1 and max(block.best) - min(block.best) <= 2
            leads = (
                block.best[:1] if is_telling else list(dict.fromkeys([*leads[:2], *block.best[-1:], *block.best[:1]]))
            )
