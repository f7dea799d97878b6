"""Decide which of several overlapping pictures shows."""

from dataclasses import replace
from heapq import heappop, heappush
from itertools import pairwise

from ..cut import Shot

BLACK = "\0black"
"""The reel of a layer that hides what is under it, and is no shot itself."""


def top_and_covered(layers: list[Shot]) -> tuple[list[Shot], list[Shot]]:
    """The visible and the hidden parts, each in record order. A later layer lies over an earlier one."""
    if all(first.stop <= second.start for first, second in pairwise(layers)):
        return [shot for shot in layers if shot.reel != BLACK], []
    top, covered = [], []
    for shot, spans in zip(layers, _visible_spans(layers), strict=True):
        if shot.reel != BLACK:
            edges = [shot.start, *spans, shot.stop]
            for index, (start, stop) in enumerate(pairwise(edges)):
                if start < stop:
                    (top if index % 2 else covered).append(_part(shot, start, stop))
    return sorted(top, key=lambda shot: shot.start), sorted(covered, key=lambda shot: shot.start)


def _visible_spans(layers: list[Shot]) -> list[list[int]]:
    """For each layer, the frames at which it appears and disappears, in turn."""
    spans: list[list[int]] = [[] for _ in layers]
    waiting = sorted(range(len(layers)), key=lambda index: -layers[index].start)
    begun: list[int] = []
    for start, stop in pairwise(sorted({edge for shot in layers for edge in (shot.start, shot.stop)})):
        while waiting and layers[waiting[-1]].start <= start:
            heappush(begun, -waiting.pop())
        while begun and layers[-begun[0]].stop <= start:
            heappop(begun)
        if begun:
            edges = spans[-begun[0]]
            if edges and edges[-1] == start:
                edges[-1] = stop
            else:
                edges += start, stop
    return spans


def _part(shot: Shot, start: int, stop: int) -> Shot:
    if (start, stop) == (shot.start, shot.stop):
        return shot
    source_in = shot.source_in + (start - shot.start) * shot.speed
    return replace(shot, start=start, stop=stop, source_in=source_in, tail=shot.tail if stop == shot.stop else 0)
