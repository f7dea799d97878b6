"""Mixes placed sounds one block at a time. Any span can be mixed alone, so memory does not grow with the track."""

import os
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np

from .audio import Audio, silence
from .fades import fade_out_curve

T = TypeVar("T")
R = TypeVar("R")
Reader = Callable[[int, int], Audio]
"""Gives a new array with the frames `[start, stop)`."""

BLOCK_SECONDS = 2
THREADS = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class Voice:
    """A sound on the track. `origin`, `start` and `stop` are track samples; it sounds in `[start, stop)`."""

    read: Reader
    name: str
    """The same only for the same audio."""
    origin: int
    start: int
    stop: int
    gain: float
    fade_in: int = 0
    fade_out: int = 0
    """Frames of de-click where an edge of the track cuts the sound."""

    def render(self, start: int, stop: int) -> Audio:
        """Its part of the track in a span that lies within its own."""
        audio = self.read(start - self.origin, stop - self.origin)
        if self.gain != 1:
            audio *= np.float32(self.gain)
        if (into := start - self.start) < self.fade_in:
            curve = fade_out_curve(self.fade_in)[::-1][into : into + len(audio)]
            audio[: len(curve)] *= curve
        if (into := stop - (self.stop - self.fade_out)) > 0:
            curve = fade_out_curve(self.fade_out)[max(0, into - len(audio)) : into]
            audio[-len(curve) :] *= curve
        return audio


class Mixer:
    def __init__(self, voices: Sequence[Voice], channels: int) -> None:
        self.channels = channels
        self.voices = voices
        self._by_start = sorted(range(len(voices)), key=lambda index: voices[index].start)
        self._starts = [voices[index].start for index in self._by_start]
        self._last_stops = list(accumulate((voices[index].stop for index in self._by_start), max))

    def mix(self, start: int, stop: int) -> Audio:
        """The track in `[start, stop)`. Every voice has the track's channels."""
        block = None
        for voice in self._sounding(start, stop):
            first, last = max(start, voice.start), min(stop, voice.stop)
            if block is None and (first, last) == (start, stop):
                block = voice.render(first, last)
            else:
                block = silence(stop - start, self.channels) if block is None else block
                block[first - start : last - start] += voice.render(first, last)
        return silence(stop - start, self.channels) if block is None else block

    def describe(self, start: int, stop: int) -> list[Any]:
        """Everything that `mix` depends on, counted from `start`: the same wherever on the track the span lies."""
        return [stop - start] + [
            (v.name, v.origin - start, v.start - start, v.stop - start, v.gain, v.fade_in, v.fade_out)
            for v in self._sounding(start, stop)
        ]

    def passages(self, frames: int, sample_rate: int) -> list[tuple[int, int]]:
        """The whole track in spans that start where sounds start, so that they survive a move. None is over a block."""
        edges = {0, frames}
        end = 0
        for start, stop in zip(self._starts, self._last_stops, strict=True):
            edges |= {start, end} if end < start else {start}
            end = max(end, stop)
        ordered = sorted(edge for edge in edges | {end} if 0 <= edge <= frames)
        return [span for start, stop in pairwise(ordered) for span in blocks(start, stop, sample_rate)]

    def _sounding(self, start: int, stop: int) -> list[Voice]:
        """In the order given, which decides how their sum is rounded."""
        near = self._by_start[bisect_right(self._last_stops, start) : bisect_left(self._starts, stop)]
        return [self.voices[index] for index in sorted(near) if self.voices[index].stop > start]


def blocks(start: int, stop: int, sample_rate: int) -> list[tuple[int, int]]:
    size = BLOCK_SECONDS * sample_rate
    return [(first, min(first + size, stop)) for first in range(start, stop, size)]


def in_runs(work: Callable[[T], R], items: Sequence[T], size: int) -> Iterator[R]:
    """`in_order` for items that may cost less than handing them to a thread does."""
    runs = (items[first : first + size] for first in range(0, len(items), size))
    for run in in_order(lambda run: [work(item) for item in run], runs):
        yield from run


def in_order(
    work: Callable[[T], R], items: Iterable[T], known: Callable[[T], R | None] = lambda item: None
) -> Iterator[R]:
    """`map` on threads that runs only a few items ahead of its reader. What is `known` needs no thread."""
    with ThreadPoolExecutor(THREADS) as pool:
        ahead: deque[Callable[[], R]] = deque()
        for item in items:
            found = known(item)
            ahead.append(pool.submit(work, item).result if found is None else lambda found=found: found)
            if len(ahead) > 2 * THREADS:
                yield ahead.popleft()()
        while ahead:
            yield ahead.popleft()()
