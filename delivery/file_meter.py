"""Measures a delivered track from its file, and remembers nothing of it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..dsp.audio import Audio
from ..dsp.levels import Forgetful, measure_mix
from ..dsp.mix import Mixer, Voice
from ..schema.delivery import Track
from ..schema.errors import HitpointError
from ..schema.layouts import LAYOUT_OF_COUNT
from ..schema.levels import Figures
from ..timeline.clock import Clock, exact, to_samples
from ..timeline.timecode import RATES
from .levels import Progress
from .two_pop import two_pop
from .waveforms import open_track


@dataclass(frozen=True)
class TrackFile:
    path: Path
    track: Track
    """What its delivery said of it."""

    def check(self) -> None:
        track = self.track
        with open_track(str(self.path)) as file:
            found = file.samplerate, file.channels, file.frames
        if found != (track.sample_rate, track.channels, track.duration_samples):
            message = f"{self.path} has another rate, layout or length than it was delivered with."
            raise HitpointError("invalid_request", message, hint="Restore it, or render again.")

    @cached_property
    def clock(self) -> Clock:
        track = self.track
        if not (rate := RATES.get(track.fps or "")):
            return Clock(track.sample_rate)
        head_frames = round(track.head_samples * rate.fps / track.sample_rate)
        return Clock(track.sample_rate, rate, rate.frame(track.start_timecode or ""), head_frames)

    def sample(self, time: str | float) -> int:
        """For a timecode, or seconds from the sheet's start."""
        clock = self.clock
        if not isinstance(time, str):
            return clock.head + to_samples(exact(time), clock.sample_rate)
        if not clock.rate:
            raise HitpointError("invalid_request", "The delivery has no frame rate.", hint="Give times in seconds.")
        frames = (clock.rate.frame(time) - clock.start_frame) % clock.rate.frames_per_day - clock.head_frames
        return clock.head + to_samples(frames / clock.fps, clock.sample_rate)

    @cached_property
    def mixer(self) -> Mixer:
        """Without its 2-pop, which is no part of the programme."""
        track = self.track
        clock = self.clock
        read = self._read
        if track.two_pop_timecode and clock.rate:
            frame = (clock.rate.frame(track.two_pop_timecode) - clock.start_frame) % clock.rate.frames_per_day
            pop = two_pop(clock, track.duration_samples, LAYOUT_OF_COUNT[track.channels], frame=frame, handles=0)
            read = pop.taken_from(read)
        return Mixer([Voice(read, track.digest, 0, 0, track.duration_samples, 1)], track.channels)

    def figures(self, progress: Progress) -> Figures:
        track = self.track
        frames = track.duration_samples
        measured = measure_mix(self.mixer, frames, track.sample_rate, Forgetful(), progress, head=track.head_samples)
        return measured.figures(0)

    def _read(self, start: int, stop: int) -> Audio:
        with open_track(str(self.path)) as file:
            file.seek(start)
            return np.asarray(file.read(stop - start, "float32", always_2d=True, fill_value=0), np.float32)
