"""The old frame that each new frame shows, while it is being worked out."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .film import Film, Flags, Ints
from .path import Path
from .support import Support, between

NEW = -1
_WORSE = 2.5
"""A second use of old frames that fits this many times worse than the first only resembles them."""


@dataclass(frozen=True, eq=False)
class Placing:
    """Each array has a value for each new frame."""

    old: Film
    new: Film
    frames: Ints
    """Its old frame, or `NEW`."""
    edits: Flags
    retimed: Flags
    confirmed: Flags
    contested: Flags
    mixed: Flags
    """It is in or next to a dissolve."""
    tails: dict[int, int] = field(default_factory=dict)
    """By the frame at which a stretch stops: for how many more it shows under a dissolve."""

    def stretches(self) -> list[tuple[int, int]]:
        """The start and stop of each stretch of old picture that plays with no edit."""
        is_placed = self.frames != NEW
        jumps = (np.diff(self.frames, prepend=0) != 1) & ~self.retimed
        changes = np.diff(is_placed, prepend=False) | np.diff(self.retimed, prepend=False)
        edges = [*np.flatnonzero((self.edits & self.retimed) | jumps | changes).tolist(), len(self.frames)]
        return [(start, stop) for start, stop in pairwise(edges) if is_placed[start]]

    def shown(self) -> Flags:
        """For each old frame, whether the new movie has it. What fast motion skips counts too."""
        shown = np.zeros(len(self.old), bool)
        for start, stop in self.stretches():
            frames = self.frames[start:stop]
            shown[frames.min() : frames.max() + 1 + self.tails.get(stop, 0)] = True
        return shown

    def lay(self, start: int, stop: int, shift: int, *, confirmed: bool) -> None:
        """The new frames `[start, stop)` show those `shift` later in the old movie."""
        self.frames[start:stop] = np.arange(start, stop) + shift
        self.confirmed[start:stop] = confirmed
        self.contested[start:stop] = False
        self.retimed[start:stop] = False


def placing_of(old: Film, new: Film, path: Path, support: Support, is_blank: Flags) -> Placing:
    """Without look-alikes: frames that a shot has gained are most like its old ones, but are no second use of them."""
    placing = Placing(
        old,
        new,
        frames=path.old_frames.copy(),
        edits=path.edits,
        retimed=path.retimed.copy(),
        confirmed=support.confirmed.copy(),
        contested=support.contested.copy(),
        mixed=np.zeros(len(new), bool),
    )
    sure = support.sure
    best_misfit = np.full(len(old), np.inf)
    np.minimum.at(best_misfit, path.old_frames[support.confirmed], support.misfit[support.confirmed])
    sure = sure & (support.misfit <= _WORSE * best_misfit[path.old_frames] + 0.005)
    has_sure_use = np.zeros(len(old), bool)
    has_sure_use[path.old_frames[sure & support.pinned]] = True
    new_shots = np.cumsum(new.cuts_to)
    taken_by = np.zeros(len(old), int)

    def rank(stretch: tuple[int, int]) -> tuple[bool, float]:
        own = np.s_[stretch[0] : stretch[1]]
        return not sure[own].any(), float(np.median(support.misfit[own])) + 0.1 / (stretch[1] - stretch[0])

    for start, stop in sorted(placing.stretches(), key=rank):
        own = np.s_[start:stop]
        frames = path.old_frames[own]
        # A still that shows again in another shot may be the true use.
        is_weak = is_blank[own] | ~support.confirmed[own] | (taken_by[frames] == new_shots[own])
        is_others = ~np.isin(frames, frames[sure[own]]) & (has_sure_use[frames] | ((taken_by[frames] > 0) & is_weak))
        is_worse = support.misfit[own] > _WORSE * best_misfit[frames] + 0.005
        is_held = np.isin(frames, frames[support.confirmed[own]]) & ~support.confirmed[own]
        dropped = (
            is_others | (is_worse & ~path.retimed[own]) | (is_held & ~between(support.confirmed[own], path.edits[own]))
        )
        placing.frames[own][dropped] = NEW
        taken_by[frames[~dropped]] = new_shots[own][~dropped]
    placing.confirmed[placing.frames == NEW] = False
    return placing


def bridge_gaps(placing: Placing) -> None:
    """Where unknown picture goes on from a stretch with no cut, or fills a hole in one, it may be the same, changed."""
    shown = placing.shown()
    stretches = placing.stretches()
    for (_, stop), (start, _) in pairwise(stretches):
        first, last = int(placing.frames[stop - 1]), int(placing.frames[start])
        cuts_alike = np.array_equal(placing.old.cuts_to[first + 1 : last + 1], placing.new.cuts_to[stop : start + 1])
        if stop < start and cuts_alike and not shown[first + 1 : last].any():
            placing.lay(stop, start, last - start, confirmed=False)
            shown[first:last] = True
    for start, stop in placing.stretches():
        for edge, way in ((start, -1), (stop - 1, 1)):
            shift = int(placing.frames[edge]) - edge
            at = edge + way
            while (
                not (placing.new.cuts_to[at + (way < 0)] or placing.old.cuts_to[at + shift + (way < 0)])
                and placing.frames[at] == NEW
                and not shown[at + shift]
            ):
                placing.lay(at, at + 1, shift, confirmed=False)
                shown[at + shift] = True
                at += way
