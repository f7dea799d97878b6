"""Says of each old frame whether its place, or its loss, is only a guess, and why."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...timeline.cut import Unsure
from ..match import Run
from .candidates import Search
from .dissolves import FaintEnd
from .film import Flags, Ints, ndimage
from .index import Index, outlines
from .placing import NEW, Placing
from .runs import frames_shown
from .support import DARK, Support
from .views import energies, likeness

_REASONS = (
    _NONE := "",
    _STILL := "The picture hardly changes here, so its frames cannot be told apart.",
    _TWINS := "The same picture shows in more than one place, and nothing decides between them.",
    _ALTERED := "The picture in its place is not quite the same. It may be another version, or another take.",
    _REPLACED := "Its picture was not found, but new picture stands in its place.",
    _MAYBE_THERE := "Its frame seems to be cut, but it cannot be told from others that are left.",
    _DARK := "It was over black or very dark picture that has changed.",
    _FADING := "Its frame is at the faint end of a dissolve or a fade, or just cut off by it.",
    _RETIMED := "Its shot now plays at another speed, which leaves its very frame in doubt.",
    _MAYBE_CUT := "It is on what may be a jump cut, and the head of that shot has changed.",
    _NO_CUT := "Its shot no longer starts with a clear cut.",
)
_NO_SHIFT = np.iinfo(np.int32).max
_RESEMBLES = 0.5
_MAY_BE_IT = 0.65
_POOR = 0.04
_LASTING = 10
"""A poor fit that lasts this many frames may have drawn the match off its frame."""
_BLURRED = 3
_SOFT = 0.005
_SOFT_REACH = 14
_SHORT = 6
"""So few frames from the middle of a shot may match by chance."""
_FURTHEST = 48
_MOSTLY = 0.8
_STEP = 4
_DIM = 4 * DARK


class Doubts:
    def __init__(self, placing: Placing, runs: Sequence[Run]) -> None:
        self._placing = placing
        self._shown = np.zeros(len(placing.old), bool)
        for run in runs:
            frames = frames_shown(run)
            shots = np.searchsorted(placing.old.edges, frames, "right")
            for part in np.split(frames, np.flatnonzero(np.diff(shots)) + 1):
                self._shown[part.min() : part.max() + 1] = True
            self._shown[frames[-1] : frames[-1] + 1 + run.tail] = True
        self._reasons = np.zeros(len(placing.old), np.int32)
        self._shifts = np.full((len(placing.old), 3), _NO_SHIFT, np.int32)
        """The likeliest other place, the earliest and the latest."""

    def gather(self, support: Support, search: Search, faint_ends: Sequence[FaintEnd]) -> list[Unsure]:
        """A later reason replaces an earlier one."""
        placing = self._placing
        self._lose(np.flatnonzero(energies(search.known) < _DIM), _DARK)
        self._replaced()
        self._beside_guesses()
        self._beside_soft_ends(support)
        self._resembled(search)
        self._rivals(*support.pairs)
        for start, stop, shift in faint_ends:
            self._lose(np.arange(start, stop), _FADING, shift)
        for start, stop in placing.stretches():
            if placing.retimed[start]:
                self._retimed(start, stop)
            self._soft_start(start, search)
        self._jumps()
        self._doubt(placing.frames[(placing.frames != NEW) & ~placing.confirmed], _ALTERED)
        poor = (support.misfit > 4 * support.usual_misfit + _POOR) & (placing.frames != NEW)
        for start, length in placing.tails.items():
            poor[start : start + length] = False
        self._doubt(placing.frames[ndimage.binary_opening(poor, np.ones(_LASTING))], _ALTERED)
        return self._spans()

    def _doubt(self, frames: np.ndarray, reason: str) -> None:
        self._reasons[frames] = _REASONS.index(reason)

    def _lose(self, frames: np.ndarray, reason: str, shift: int = _NO_SHIFT) -> None:
        """Doubts those of the frames that seem to be gone."""
        frames = frames[(frames >= 0) & (frames < len(self._shown))]
        frames = frames[~self._shown[frames]]
        self._doubt(frames, reason)
        self._shifts[frames] = shift

    def _rivals(self, new: Ints, old: Ints) -> None:
        placing = self._placing
        places = np.flatnonzero(placing.frames != NEW)
        first, last = np.full(len(placing.old), len(placing.new)), np.full(len(placing.old), -1)
        np.minimum.at(first, placing.frames[places], places)
        np.maximum.at(last, placing.frames[places], places)
        elsewhere = (new < first[old] - 1) | (new > last[old] + 1)
        new, old = new[elsewhere], old[elsewhere]
        contested = placing.contested & (placing.frames != NEW)
        for start, stop in placing.stretches():
            own = contested[start:stop]
            # Where unknown frames stand inside a shot, its own frames and theirs are much alike.
            if not (placing.new.cuts_to[start] or placing.old.cuts_to[placing.frames[start]]):
                own[:_BLURRED] |= placing.frames[start - 1] == NEW
            if not (placing.new.cuts_to[stop] or placing.old.cuts_to[placing.frames[stop - 1] + 1]):
                own[-_BLURRED:] |= placing.frames[stop] == NEW
            own |= own.mean() > _MOSTLY or (stop - start < _SHORT and not placing.old.cuts_to[placing.frames[start]])
        lost = ~self._shown[old]
        contested[new[lost & (np.abs(placing.frames[new] - old) == 1) & ~placing.retimed[new]]] = True
        self._doubt(placing.frames[contested], _STILL)
        self._doubt(old[lost], _STILL)

        shots = np.cumsum(placing.old.cuts_to)
        chosen = placing.frames[new]
        has_twin = chosen[(chosen != NEW) & (shots[chosen] != shots[old])]
        kept = self._reasons[old] == _REASONS.index(_STILL)
        new, old = new[kept], old[kept]
        self._shifts[old] = (new - old)[:, None]
        np.minimum.at(self._shifts[:, 1], old, new - old)
        np.maximum.at(self._shifts[:, 2], old, new - old)
        for shot in {placing.old.shot_of(frame) for frame in np.flatnonzero(self._is(_STILL)).tolist()}:
            self._name_the_doubt(*shot)
        self._doubt(has_twin[self._is(_STILL)[has_twin]], _TWINS)

    def _name_the_doubt(self, start: int, stop: int) -> None:
        """`_STILL` is kept for an old shot that is surely one new shot, so that a cue on its cut is safe."""
        placing = self._placing
        frames = start + np.flatnonzero(self._is(_STILL)[start:stop])
        own = np.flatnonzero((placing.frames >= start) & (placing.frames < stop))
        shifts = self._shifts[frames]
        places = np.concatenate([own, (frames[:, None] + shifts)[shifts != _NO_SHIFT]])
        first, last = placing.new.shot_of(int(own[0])) if len(own) else (0, 0)
        is_elsewhere = ((places < first) | (places >= last)).any()
        others = placing.frames[first:last]
        is_alone = ((others == NEW) | ((others >= start) & (others < stop))).all()
        if is_elsewhere or not is_alone or not len(own):
            self._doubt(frames, _TWINS)
            self._doubt(frames[~self._shown[frames]], _MAYBE_THERE)

    def _is(self, reason: str) -> Flags:
        return self._reasons == _REASONS.index(reason)

    def _replaced(self) -> None:
        placing = self._placing
        ends = [(0, 0, 0, 0)]
        for start, stop in placing.stretches():
            ends.append((start, int(placing.frames[start]), stop, int(placing.frames[stop - 1]) + 1))
        ends.append((len(placing.new), len(placing.old), 0, 0))
        for (_, _, new_start, old_start), (new_stop, old_stop, _, _) in pairwise(ends):
            lost = old_stop - old_start
            has_own_shot = np.count_nonzero(placing.new.cuts_to[new_start : new_stop + 1]) > 1
            is_whole = lost > 0 and has_own_shot and placing.old.cuts_to[[old_start, old_stop]].any()
            if is_whole and lost / 5 <= new_stop - new_start <= 4 * lost and not self._shown[old_start:old_stop].any():
                self._lose(np.arange(old_start, old_stop), _REPLACED, new_start - old_start)

    def _beside_guesses(self) -> None:
        """If a stretch ends in guesses, it may just as well show the frames of its shot that lie beyond."""
        placing = self._placing
        is_guess = placing.contested | ~placing.confirmed
        for start, stop in placing.stretches():
            for end in (np.s_[start : min(stop, start + _LASTING)], np.s_[max(start, stop - _LASTING) : stop]):
                if is_guess[end].all() and stop - start >= _LASTING:
                    frame = int(placing.frames[end.start])
                    first, last = placing.old.shot_of(frame)
                    reach = _LASTING + min(stop - start, _FURTHEST)
                    self._lose(
                        np.arange(max(first, frame - reach), min(last, frame + reach)), _MAYBE_THERE, end.start - frame
                    )

    def _beside_soft_ends(self, support: Support) -> None:
        """An end that fits less well than usual may be in a dissolve between two pictures that are much alike."""
        placing = self._placing
        is_soft = (support.misfit > 2 * support.usual_misfit + _SOFT) | placing.contested | ~placing.confirmed
        for start, stop in placing.stretches():
            for edge in (start, stop - 1):
                is_cut = placing.new.cuts_to[edge + (edge != start)]
                if is_soft[edge] or (placing.mixed[edge] and not is_cut):
                    frame = int(placing.frames[edge])
                    first, last = placing.old.shot_of(frame)
                    around = np.arange(max(first, frame - _SOFT_REACH), min(last, frame + _SOFT_REACH + 1))
                    self._lose(around, _FADING, edge - frame)

    def _resembled(self, search: Search) -> None:
        """A frame is not surely gone while new picture that is not accounted for looks somewhat like it."""
        placing = self._placing
        lost = np.flatnonzero(~self._shown)[::_STEP]
        unknown = np.flatnonzero(~placing.confirmed)[::_STEP]
        if not (len(lost) and len(unknown)):
            return
        sparse = unknown[::_STEP]
        reframed = (view.detail(placing.new.luma[sparse]) for view in search.reframes)
        details = np.concatenate([search.new.detail(placing.new.luma[unknown]), *reframed])
        unknown = np.concatenate([unknown, np.tile(sparse, len(search.reframes))])
        found = Index(outlines(details)).nearest(outlines(search.known[lost]), 3)
        for frame, rows in zip(lost.tolist(), found, strict=True):
            alike = likeness(search.known[frame : frame + 1], details[rows])[0]
            if alike.max() > _MAY_BE_IT:
                first, stop = placing.old.shot_of(frame)
                around = np.arange(max(first, frame - 2 * _STEP), min(stop, frame + 2 * _STEP))
                self._lose(around, _MAYBE_THERE, int(unknown[rows[alike.argmax()]]) - frame)

    def _retimed(self, start: int, stop: int) -> None:
        """Fast motion skips frames at its ends, and where its speed changes."""
        frames = self._placing.frames
        skipped = max(1, int(np.abs(np.diff(frames[start:stop])).max(initial=0)))
        for place in start + np.flatnonzero(~(self._placing.confirmed & ~self._placing.contested)[start:stop]):
            around = np.arange(frames[place] - skipped + 1, frames[place] + skipped)
            self._doubt(around[(around >= 0) & (around < len(self._shown))], _RETIMED)
        for frame in range(frames[start:stop].min() - skipped, frames[start:stop].max() + skipped + 1):
            if 0 <= frame < len(self._shown) and not self._shown[frame]:
                self._lose(
                    np.array([frame]), _RETIMED, start + int(np.abs(frames[start:stop] - frame).argmin()) - frame
                )

    def _soft_start(self, start: int, search: Search) -> None:
        """New frames before a shot, with no cut between, are taken for its head. They must look like it."""
        placing = self._placing
        if placing.new.cuts_to[start] or placing.frames[start - 1] != NEW:
            return
        head = placing.new.shot_of(start)[0]
        details = search.new.detail(placing.new.luma[[head, start]])
        has_jump = any(head < jump <= start for jump in placing.new.jumps)
        is_unlike = start - head > _LASTING and likeness(details[:1], details[1:])[0, 0] < _RESEMBLES
        if has_jump or is_unlike or (placing.frames[head:start] != NEW).any():
            cut = placing.old.shot_of(int(placing.frames[start]))[0]
            self._doubt(np.array([cut]), _NO_CUT)
            self._shifts[cut] = start - cut

    def _jumps(self) -> None:
        """A cue there may be meant for a cut. That matters if the frame is gone, or has other frames before it."""
        placing = self._placing
        for frame in placing.old.jumps:
            places = np.flatnonzero(placing.frames == frame)
            is_extended = any(
                not placing.new.cuts_to[at] and at not in placing.new.jumps and placing.frames[at - 1] == NEW
                for at in places.tolist()
            )
            rest = self._shown[frame : placing.old.shot_of(frame)[1]]
            if is_extended or (not rest[0] and rest.any()):
                self._doubt(np.array([frame]), _MAYBE_CUT)
                self._shifts[frame] = np.argmax(placing.frames == frame + rest.argmax()) - frame

    def _trimmed_heads(self) -> Flags:
        """The lost frames of each shot whose rest surely starts on a cut. A cue that follows that cut is safe."""
        placing = self._placing
        heads = np.zeros(len(placing.old), bool)
        for start, _ in placing.stretches():
            frame = int(placing.frames[start])
            first = placing.old.shot_of(frame)[0]
            if placing.new.cuts_to[start] and not self._reasons[frame] and not self._shown[first:frame].any():
                heads[first:frame] = True
        return heads

    def _spans(self) -> list[Unsure]:
        table = np.column_stack([self._reasons, self._is(_STILL) | self._trimmed_heads(), self._shifts])
        edges = [0, *(np.flatnonzero(np.diff(table, axis=0).any(1)) + 1).tolist(), len(table)]
        spans = []
        for start, stop in pairwise(edges):
            reason, timing_only, *shifts = table[start].tolist()
            if reason:
                others = tuple(dict.fromkeys(shift for shift in shifts if shift != _NO_SHIFT))
                spans.append(Unsure(start, stop, _REASONS[reason], others, bool(timing_only)))
        return spans
