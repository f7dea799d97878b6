"""For each old frame, why its place or its loss is only a guess, and where else it may be."""

from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import pairwise

import numpy as np

from ...timeline.cut import Unsure
from ..match import Run
from .film import Flags
from .placing import Placing
from .runs import frames_shown

NO_SHIFT = np.iinfo(np.int32).max
LASTING = 10
"""A poor fit that lasts this many frames may have drawn the match off its frame."""


class Why(IntEnum):
    STILL = auto()
    TWINS = auto()
    ALTERED = auto()
    REPLACED = auto()
    MAYBE_THERE = auto()
    DARK = auto()
    FADING = auto()
    RETIMED = auto()
    MAYBE_CUT = auto()
    NO_CUT = auto()


_REASONS = {
    Why.STILL: "The picture hardly changes here, so its frames cannot be told apart.",
    Why.TWINS: "The same picture shows in more than one place, and nothing decides between them.",
    Why.ALTERED: "The picture in its place is not quite the same. It may be another version, or another take.",
    Why.REPLACED: "Its picture was not found, but new picture stands in its place.",
    Why.MAYBE_THERE: "Its frame seems to be cut, but it cannot be told from others that are left.",
    Why.DARK: "It was over black or very dark picture that has changed.",
    Why.FADING: "Its frame is at the faint end of a dissolve or a fade, or just cut off by it.",
    Why.RETIMED: "Its shot now plays at another speed, which leaves its very frame in doubt.",
    Why.MAYBE_CUT: "It is on what may be a jump cut, and the head of that shot has changed.",
    Why.NO_CUT: "Its shot no longer starts with a clear cut.",
}


class Doubts:
    def __init__(self, placing: Placing, runs: Sequence[Run]) -> None:
        self.placing = placing
        self.shown = np.zeros(len(placing.old), bool)
        for run in runs:
            frames = frames_shown(run)
            shots = np.searchsorted(placing.old.edges, frames, "right")
            for part in np.split(frames, np.flatnonzero(np.diff(shots)) + 1):
                self.shown[part.min() : part.max() + 1] = True
            self.shown[frames[-1] : frames[-1] + 1 + run.tail] = True
        self._reasons = np.zeros(len(placing.old), np.int32)
        self.shifts = np.full((len(placing.old), 3), NO_SHIFT, np.int32)
        """The likeliest other place, the earliest and the latest."""

    def doubt(self, frames: np.ndarray, reason: Why) -> None:
        self._reasons[frames] = reason

    def lose(self, frames: np.ndarray, reason: Why, shift: int = NO_SHIFT) -> None:
        """Doubts those of the frames that seem to be gone."""
        frames = frames[(frames >= 0) & (frames < len(self.shown))]
        frames = frames[~self.shown[frames]]
        self.doubt(frames, reason)
        self.shifts[frames] = shift

    def are(self, reason: Why) -> Flags:
        return self._reasons == reason

    def doubted(self) -> Flags:
        return self._reasons > 0

    def spans(self) -> list[Unsure]:
        table = np.column_stack([self._reasons, self.are(Why.STILL) | self._trimmed_heads(), self.shifts])
        edges = [0, *(np.flatnonzero(np.diff(table, axis=0).any(1)) + 1).tolist(), len(table)]
        spans = []
        for start, stop in pairwise(edges):
            reason, timing_only, *shifts = table[start].tolist()
            if reason:
                others = tuple(dict.fromkeys(shift for shift in shifts if shift != NO_SHIFT))
                spans.append(Unsure(start, stop, _REASONS[reason], others, bool(timing_only)))
        return spans

    def _trimmed_heads(self) -> Flags:
        """The lost frames of each shot whose rest surely starts on a cut. A cue that follows that cut is safe."""
        placing = self.placing
        heads = np.zeros(len(placing.old), bool)
        for start, _ in placing.stretches():
            frame = int(placing.frames[start])
            first = placing.old.shot_of(frame)[0]
            if placing.new.cuts_to[start] and not self._reasons[frame] and not self.shown[first:frame].any():
                heads[first:frame] = True
        return heads
