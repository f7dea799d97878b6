"""Collects what is in doubt about each old frame, and joins it into spans."""

import itertools
from collections import defaultdict

import numpy as np

from ...timeline.cut import Unsure
from .track import Indices

LAYERS = "Part of the sound here moved and part did not, as when dialogue is recut over the same music."
TWICE = "This sound repeats in the old guide, and its neighbours do not tell which use was kept."
LOOP = "This sound is not found, but the new guide has a loop that could come from many places."
SLIGHT = "Only a little of this sound is in the new guide. It may be the same effect in another shot."
EDGE = "This is close to an edit that the sound does not place exactly."
SILENT = "The guide is silent or faint here, and the sound before and after did not move alike."
COVERED = "This sound is not heard in the new guide, though the sound around it is. It may be buried or replaced."
REPLACED = "This sound is not found, and other sound stands in its place. It may be buried, retimed or replaced."
BURIED = "This sound is not found, but it is quiet enough to be buried under the new guide's other sound."
RETIMED = "This sound is not found, but the new guide has sound like it. It may have been retimed."
STRANGER = "This sound is not found, but the new guide has unknown sound under its music. It may be this, retimed."

_MOST_SHIFTS = 4


class Doubts:
    """The first reason that is given for a frame stands, and later ones only add their shifts."""

    def __init__(self, frames: int) -> None:
        self.flags = np.zeros(frames, bool)
        self._spans: list[tuple[int, int, str, tuple[int, ...]]] = []

    def add(self, frames: Indices, reason: str, *shifts: int) -> None:
        """`frames` are in order. Those outside the old guide are passed over."""
        frames = frames[(frames >= 0) & (frames < len(self.flags))]
        self.flags[frames] = True
        for part in np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1) if len(frames) else ():
            self._spans.append((int(part[0]), int(part[-1]) + 1, reason, shifts))

    def spans(self, taken: Indices, new_frames: int) -> list[Unsure]:
        """`taken` is the shift that each old frame has by the runs, which is then no alternative."""
        changes: dict[int, list[int]] = defaultdict(list)
        for number, (start, stop, _, _) in enumerate(self._spans):
            changes[start].append(number)
            changes[stop].append(number)
        edges = sorted({*changes, *(np.flatnonzero(np.diff(taken)) + 1).tolist()})
        active: set[int] = set()
        unsure: list[Unsure] = []
        for start, stop in itertools.pairwise(edges):
            active ^= set(changes.get(start, ()))
            if not active:
                continue
            reason = self._spans[min(active)][2]
            offered = dict.fromkeys(shift for number in sorted(active) for shift in self._spans[number][3])
            shifts = tuple(s for s in offered if s != taken[start] and -stop < s < new_frames - start)[:_MOST_SHIFTS]
            if unsure and (unsure[-1].stop, unsure[-1].reason, unsure[-1].shifts) == (start, reason, shifts):
                start = unsure.pop().start
            unsure.append(Unsure(start, stop, reason, shifts))
        return unsure
