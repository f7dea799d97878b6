"""Checks each reframed block's view against all its keys, and looks for a better one.

In a pan or a zoom, a framing can be fitted closely to the wrong old frame. Only the right one fits the other keys too.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ...store.progress import report
from .candidates import STAGE, Block, Search
from .film import Floats, Ints
from .views import View, likeness, register

_REACH = 10
"""A framing may have been fitted to an old frame this far from the right one."""
_PERFECT = 0.002
_BETTER = 0.9
_HOPELESS = 2
_EACH_FRAME = 0.7
_WORTH_A_SPLIT = 3
"""A sum of logarithms of how many times better frames fit, each less `_EACH_FRAME`."""


class _Fit(NamedTuple):
    view: View
    shot: tuple[int, int]
    shift: int


def refit(search: Search, blocks: list[Block]) -> None:
    misfits = {block.start: _misfit(search, block, fit) for block in blocks if (fit := _fit_of(block))}

    def is_loose(block: Block) -> bool:
        return misfits.get(block.start, 0) > search.usual_misfit + 1.5 * _PERFECT

    def offer(block: Block, fit: _Fit) -> bool:
        """Says whether it is near enough to the best for those beyond it to be worth trying."""
        misfit = _misfit(search, block, fit)
        if misfit < _BETTER * misfits[block.start] and fit.view.framing.is_near(search.new.framing):
            misfits[block.start] = misfit
            block.reframed, block.reframed_shot, shift = fit
            block.best = [shift]
            block.shifts.add(shift)
        return misfit < _HOPELESS * misfits[block.start]

    def share() -> None:
        for neighbour, block in [*pairwise(blocks), *pairwise(blocks[::-1])]:
            if is_loose(block) and (fit := _fit_of(neighbour)):
                offer(block, fit)

    share()
    for block in filter(is_loose, blocks):
        report(STAGE)
        for key, way in product(block.keys[[len(block.keys) // 4, 3 * len(block.keys) // 4]].tolist(), (-1, 1)):
            for fit in _fits_nearby(search, block, key, way):
                if not offer(block, fit):
                    break
    share()
    blocks[:] = [
        part
        for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False)
        for part in _parts(search, block, before, after)
    ]


def _parts(search: Search, block: Block, before: Block | None, after: Block | None) -> list[Block]:
    """Two, if the framing changes inside the block with no cut, to that of a neighbour."""
    if not (own := _fit_of(block)):
        return [block]
    frames = np.arange(block.start, block.stop)
    for neighbour, way in ((before, 1), (after, -1)):
        other = neighbour and _fit_of(neighbour)
        if not other or other.shot != own.shot or other.view is own.view:
            continue
        gains = np.log(_misfits(search, block, own, frames) / _misfits(search, block, other, frames))
        worth = np.cumsum(gains[::way] - _EACH_FRAME)[:-1]
        if worth.max(initial=0) > _WORTH_A_SPLIT:
            count = int(worth.argmax()) + 1
            at = block.start + count if way > 0 else block.stop - count
            first, second = (other, own)[::way]
            shifts = block.shifts | {other.shift}
            return [
                replace(block, stop=at, shifts=shifts, reframed=first.view),
                replace(block, start=at, shifts=set(shifts), reframed=second.view),
            ]
    return [block]


def _fit_of(block: Block) -> _Fit | None:
    return _Fit(block.reframed, block.reframed_shot, block.best[0]) if block.reframed else None


def _misfit(search: Search, block: Block, fit: _Fit) -> float:
    return float(np.exp(np.log(_misfits(search, block, fit, block.keys)).mean()))


def _misfits(search: Search, block: Block, fit: _Fit, frames: Ints) -> Floats:
    """Each new frame takes its best old one, framed either way, as the shot may be retimed or only partly reframed."""
    first = max(fit.shot[0], block.start + fit.shift - _REACH)
    stop = min(fit.shot[1], block.stop + fit.shift + _REACH)
    if first >= stop:
        return np.ones(len(frames))
    keys = search.new.film.luma[frames]
    old = fit.view.detail_of(search.old.grids(search.old.film.luma[first:stop]))
    reframed = likeness(fit.view.detail(keys), old).max(1)
    plain = likeness(search.new.detail(keys), search.known[first:stop]).max(1)
    return 1 - np.maximum(reframed, plain) + _PERFECT


def _fits_nearby(search: Search, block: Block, key: int, way: int) -> Iterator[_Fit]:
    """The framings that make a key look like its old frame, and like each one after or before that."""
    if not (own := _fit_of(block)):
        return
    view = own.view
    for shift in range(own.shift, own.shift + way * _REACH, way):
        if own.shot[0] <= key + shift < own.shot[1]:
            old = search.old.grids(search.old.film.luma[key + shift])
            view = register(view, search.new.film.luma[key], old)[0]
            yield _Fit(view, own.shot, shift)
