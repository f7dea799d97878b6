"""Lays the reels of a show on one clock, so that a frame can be followed from one reel into another."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate, groupby, pairwise
from math import lcm

from ..cut import Cut, Unsure
from ..shot import Shot
from ..timecode import FrameRate
from .by_movie import MovieComparison
from .strip import Piece
from .tracks import Tracks

_RULED_OUT = 10**5
"""The track for all that the user ruled out, as that is another track in each reel."""
_NO_SOURCE = Fraction(-(10**9))


@dataclass(frozen=True)
class ShowClock:
    """Each reel has a day of its own, far from the others. A frame keeps its timecode there."""

    rate: FrameRate

    def midnight(self, reel: int) -> int:
        return (reel + 1) * self._days_apart

    def reel_at(self, frame: int) -> int:
        return (frame - self._days_apart // 2) // self._days_apart

    def local(self, frame: int) -> int:
        """On its reel's own clock."""
        return frame - self.midnight(self.reel_at(frame))

    @cached_property
    def _days_apart(self) -> int:
        """In frames. It is whole hours too, by either count of drop frame."""
        return 4 * lcm(self.rate.frames_per_day, 3600 * self.rate.base)


def joined_lists(reels: Mapping[int, Tracks], clock: ShowClock) -> Tracks:
    """`reels` are by their numbers, in order."""
    clips = []
    contested = []
    for number, tracks in reels.items():
        later = clock.midnight(number)
        for clip in tracks.top.clips:
            clips.append(_moved(replace(clip, track=_RULED_OUT) if clip.track in tracks.top.ignored else clip, later))
        contested += (_moved(clip, later) for clip in tracks.contested)
    cuts = {number: tracks.top for number, tracks in reels.items()}
    cut = Cut("the show", clock.rate, 0, 0, clips, multicams=_multicams(cuts), ignored=frozenset([_RULED_OUT]))
    return Tracks(_with_ends(cut, cuts, clock), contested)


def spread_movies(
    compared: MovieComparison, old: Mapping[int, Cut], new: Mapping[int, Cut], clock: ShowClock
) -> MovieComparison:
    """A comparison of reels that lie end to end, on the show's clock."""
    return _spread(compared, _Joints(old, clock), _Joints(new, clock))


def is_picture(piece: Piece) -> bool:
    """Neither black nor the end of a reel."""
    return piece.footage is not None and piece.shot.source_in != _NO_SOURCE


class _Joints:
    """Takes frames from reels that lie end to end to the show's clock."""

    def __init__(self, reels: Mapping[int, Cut], clock: ShowClock) -> None:
        self.reels = reels
        self.clock = clock
        first = next(iter(reels.values())).start
        self.edges = list(accumulate((cut.stop - cut.start for cut in reels.values()), initial=first))
        starts = (clock.midnight(number) + cut.start for number, cut in reels.items())
        self._later = [start - edge for start, edge in zip(starts, self.edges, strict=False)]

    def later_at(self, frame: int) -> int:
        return self._later[bisect_right(self.edges, frame, 1, len(self._later)) - 1]

    def parts(self, start: int, stop: int, more_edges: Sequence[int] = ()) -> Iterator[tuple[int, int, int]]:
        """The span, cut at each joint. Each part comes with the frames to add to it."""
        edges = sorted({edge for edge in (*self.edges[1:-1], *more_edges) if start < edge < stop})
        return ((first, last, self.later_at(first)) for first, last in pairwise([start, *edges, stop]))

    def spans(self, start: int, stop: int) -> list[tuple[int, int]]:
        return [(first + later, last + later) for first, last, later in self.parts(start, stop)]

    def cut(self, joined: Cut) -> Cut:
        clips = [
            replace(
                shot,
                start=start + later,
                stop=stop + later,
                source_in=shot.source_at(start),
                tail=shot.tail if stop == shot.stop and stop not in self.edges else 0,
            )
            for shot in joined.clips
            for start, stop, later in self.parts(shot.start, shot.stop)
        ]
        return _with_ends(replace(joined, clips=clips, leader=0), self.reels, self.clock)


def _spread(compared: MovieComparison, old: _Joints | None, new: _Joints) -> MovieComparison:
    """With no `old`, the old cut is one movie, and keeps its own clock."""
    found = compared.findings
    was = old or _Joints({-1: compared.old.top}, new.clock)
    findings = replace(
        found,
        movies=[(first + was.later_at(first), digest) for first, digest in found.movies],
        unsure=[part for span in found.unsure for part in _unsure(span, was, new)],
        changed=[part for start, stop in found.changed for part in new.spans(start, stop)],
        late=[(*part, late_s) for start, stop, late_s in found.late for part in new.spans(start, stop)],
    )

    @cache
    def earlier(digest: str) -> MovieComparison | None:
        other = compared.earlier(digest)
        return other and _spread(other, None, new)

    old_cut = old.cut(compared.old.top) if old else compared.old.top
    return MovieComparison(old_cut, new.cut(compared.new.top), findings, earlier)


def _unsure(span: Unsure, old: _Joints, new: _Joints) -> Iterator[Unsure]:
    crossings = [edge - shift for shift in span.shifts for edge in new.edges]
    for start, stop, later in old.parts(span.start, span.stop, crossings):
        inside = (shift for shift in span.shifts if new.edges[0] <= start + shift < new.edges[-1])
        shifts = tuple(shift + new.later_at(start + shift) - later for shift in inside)
        yield replace(span, start=start + later, stop=stop + later, shifts=shifts)


def _with_ends(joined: Cut, reels: Mapping[int, Cut], clock: ShowClock) -> Cut:
    """A frame before and after each reel stands for its end. It is the neighbour of a slate that every reel has."""
    own = {number: list(clips) for number, clips in groupby(joined.clips, lambda clip: clock.reel_at(clip.start))}
    clips = []
    for number, cut in reels.items():
        start, stop = (clock.midnight(number) + frame for frame in (cut.start, cut.stop))
        clips.append(Shot(start - 1, start, _NO_SOURCE, name=f"the start of reel {number + 1}"))
        clips += own[number]
        clips.append(Shot(stop, stop + 1, _NO_SOURCE, name=f"the end of reel {number + 1}"))
    return replace(joined, start=0, stop=clips[-1].stop, clips=clips)


def _moved(clip: Shot, frames: int) -> Shot:
    return replace(clip, start=clip.start + frames, stop=clip.stop + frames)


def _multicams(reels: Mapping[int, Cut]) -> dict[str, list[Shot]]:
    """Two reels may each have a `Multicam 1`. They are the same only if they share footage."""
    found: dict[str, list[Shot]] = {}
    for cut in reels.values():
        for name, clips in cut.multicams.items():
            labels = {clip.label for clip in clips}
            while name in found and labels.isdisjoint(clip.label for clip in found[name]):
                name += "'"
            found.setdefault(name, []).extend(clips)
    return found
