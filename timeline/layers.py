"""Decide which of several overlapping pictures shows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from .shot import BLACK, Shot


def is_flat(layers: list[Shot]) -> bool:
    return all(first.stop <= second.start for first, second in pairwise(layers))


def top_and_covered(layers: list[Shot]) -> tuple[list[Shot], list[Shot]]:
    """The visible and the hidden parts, each in record order. A later layer lies over an earlier one."""
    if is_flat(layers):
        return [shot for shot in layers if shot.reel != BLACK], []
    canvas = Canvas()
    covered = []
    for clip in layers:
        covered += (part for part in canvas.under(clip.start, clip.stop) if part.reel != BLACK)
        canvas.lay(clip)
    return [part for part in canvas.parts if part.reel != BLACK], sorted(covered, key=lambda part: part.start)


def _part(shot: Shot, start: int, stop: int) -> Shot:
    if (start, stop) == (shot.start, shot.stop):
        return shot
    tail = shot.tail if stop == shot.stop else 0
    return replace(shot, start=start, stop=stop, source_in=shot.source_at(start), tail=tail)


class Canvas:
    """What shows so far, while clips are laid on it from the bottom up."""

    def __init__(self) -> None:
        self.parts: list[Shot] = []

    def under(self, start: int, stop: int) -> list[Shot]:
        """The parts that show in the frames `[start, stop)`, in order."""
        parts = self.parts[self._span(start, stop)]
        return [_part(part, max(start, part.start), min(stop, part.stop)) for part in parts]

    def split(self, clip: Shot) -> tuple[list[Shot], list[Shot]]:
        """The parts of a clip that would lie over nothing, and those that would lie over something."""
        edges = [clip.start]
        for part in self.under(clip.start, clip.stop):
            edges = (
                [*edges[:-1], part.stop]
                if len(edges) > 1 and edges[-1] == part.start
                else [*edges, part.start, part.stop]
            )
        parts = [_part(clip, start, stop) for start, stop in pairwise([*edges, clip.stop])]
        return [part for part in parts[::2] if part.length], parts[1::2]

    def lay(self, clip: Shot) -> None:
        span = self._span(clip.start, clip.stop)
        hit = self.parts[span]
        before = [_part(part, part.start, clip.start) for part in hit[:1] if part.start < clip.start]
        after = [_part(part, clip.stop, part.stop) for part in hit[-1:] if clip.stop < part.stop]
        self.parts[span] = [*before, clip, *after]

    def lay_all(self, clips: Iterable[Shot]) -> None:
        for clip in clips:
            self.lay(clip)

    def _span(self, start: int, stop: int) -> slice:
        first = bisect_right(self.parts, start, key=lambda part: part.stop)
        return slice(first, bisect_left(self.parts, stop, key=lambda part: part.start))


def rejoined(top: list[Shot], covered: list[Shot]) -> list[Shot]:
    """Clips that flatten to these parts. Parts name no track, so each clip is put on the lowest that it can be on."""
    if not covered:
        return top
    clips = _whole_clips(top, covered)
    if top_and_covered(clips)[0] != top:
        # Black is not among the parts, and lay wherever nothing is on top.
        edges = [covered[0].start, *(edge for part in top for edge in (part.start, part.stop))]
        gaps = zip(edges[::2], [*edges[1::2], max(part.stop for part in covered)], strict=True)
        clips = [*covered, *(Shot(start, stop, Fraction(0), reel=BLACK) for start, stop in gaps if start < stop), *top]
    canvas = Canvas()
    stacked = []
    for clip in clips:
        track = 1 + max((part.track for part in canvas.under(clip.start, clip.stop)), default=0)
        stacked.append(replace(clip, track=track))
        canvas.lay(stacked[-1])
    return sorted(stacked, key=lambda clip: (clip.track, clip.start))


def _whole_clips(top: list[Shot], covered: list[Shot]) -> list[Shot]:
    """A clip was split only where it came into view or went out of it. The most hidden come first."""
    clips: list[Shot] = []
    shown: list[int] = []
    open_ends: dict[tuple[object, ...], int] = {}
    parts = [*((part, True) for part in top), *((part, False) for part in covered)]
    for part, shows in sorted(parts, key=lambda row: row[0].start):
        footage = part.name, part.reel, part.file, part.speed
        index = open_ends.pop((*footage, part.start, part.source_in, not shows), len(clips))
        if index == len(clips):
            clips.append(part)
            shown.append(0)
        clips[index] = replace(clips[index], stop=part.stop, tail=part.tail)
        shown[index] += part.length * shows
        open_ends[(*footage, part.stop, part.source_at(part.stop), shows)] = index
    order = sorted(range(len(clips)), key=lambda index: (shown[index] / clips[index].length, -clips[index].length))
    return [clips[index] for index in order]
