"""The 2-pop: one frame of tone that shows whether a file is in sync. It is no cue, and no gain changes it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..dsp.audio import Audio, db_to_gain
from ..dsp.mix import Reader, Voice
from ..schema.layouts import LAYOUTS, Layout
from ..timeline.clock import Clock
from ..timeline.placement import Placement, place

TWO_POP = "2-pop"
_HZ = 1000
_LEVEL_DBFS = -20


@dataclass(frozen=True)
class TwoPop:
    at: Placement
    sample_rate: int
    layout: Layout

    @property
    def voice(self) -> Voice:
        at = self.at
        name = repr((TWO_POP, _HZ, _LEVEL_DBFS, self.sample_rate, self.layout.name, at.stop - at.start))
        return Voice(lambda start, stop: self._tone[start:stop].copy(), name, at.start, at.start, at.stop, 1.0)

    @property
    def in_stereo(self) -> "TwoPop":
        """For a fold-down, where the sum of its channels would be too loud."""
        return replace(self, layout=LAYOUTS["stereo"])

    @property
    def clip_spans(self) -> list[tuple[int, int]]:
        """Its clip, with the tone in a span of its own, as it is in the track."""
        at = self.at
        edges = sorted({at.clip_start, at.start, at.stop, at.clip_stop})
        return list(pairwise(edges))

    def taken_from(self, read: Reader) -> Reader:
        """Reads a track-long file as it would be with no pop."""

        def without(start: int, stop: int) -> Audio:
            audio = read(start, stop)
            first = max(start, self.at.start)
            last = min(start + len(audio), self.at.stop)
            if first < last:
                audio[first - start : last - start] -= self.voice.render(first, last)
            return audio

        return without

    @cached_property
    def _tone(self) -> Audio:
        """It ends on its last zero crossing, so that it does not click. The LFE channel carries no 1 kHz."""
        frames = self.at.stop - self.at.start
        half_cycles = np.arange(frames) * 2 * _HZ / self.sample_rate
        tone = np.sin(np.pi * half_cycles) * (half_cycles < frames * 2 * _HZ // self.sample_rate)
        gains = [0 if channel == "LFE" else db_to_gain(_LEVEL_DBFS) for channel in self.layout.channels]
        return np.outer(tone, gains).astype(np.float32)


def two_pop(clock: Clock, length: int, layout: Layout, *, frame: int, handles: int) -> TwoPop:
    start = clock.frame_start(frame)
    frames = clock.frame_start(frame + 1) - start
    at = place(clock, length, target=start, sync_sample=0, frames=frames, handles=handles)
    return TwoPop(at, clock.sample_rate, layout)
