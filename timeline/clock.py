"""The one place where time becomes samples."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache

from .timecode import FrameRate


@lru_cache(256, typed=True)
def exact(number: float) -> Fraction:
    """The decimal that the user wrote, not the binary fraction nearest to it."""
    return Fraction(repr(number))


def to_samples(seconds: Fraction, sample_rate: int) -> int:
    """The nearest sample; exactly half-way goes to the later one."""
    return _nearest(seconds.numerator * sample_rate, seconds.denominator)


def _nearest(numerator: int, denominator: int) -> int:
    return (2 * numerator + denominator) // (2 * denominator)


@dataclass(frozen=True)
class Clock:
    """A track's time base. Samples and frames count from the track's start; without a rate, a frame is a sample."""

    sample_rate: int
    rate: FrameRate | None = None
    start_frame: int = 0
    """Frames from midnight to the track's start."""
    head_frames: int = 0
    """Frames from the track's start to its sheet's, which a 2-pop may put later. Cues are rounded from there."""

    def with_head(self, frames: int) -> "Clock":
        return replace(self, start_frame=self.start_frame - frames, head_frames=self.head_frames + frames)

    @cached_property
    def head(self) -> int:
        """The sample that the sheet starts on."""
        return self.frame_start(self.head_frames)

    @cached_property
    def fps(self) -> Fraction:
        return self.rate.fps if self.rate else Fraction(self.sample_rate)

    @cached_property
    def stamp(self) -> int:
        """Samples from midnight to the track's start."""
        return self._frames_to_samples(self.start_frame)

    def frame_at(self, sample: int) -> int:
        """The frame that shows at a sample. Half a sample is allowed for the rounding that gave the sample."""
        half_samples = 2 * (sample - self.head) + 1
        frames = (half_samples * self.fps.numerator - 1) // (2 * self.sample_rate * self.fps.denominator)
        return self.head_frames + frames

    def timecode(self, sample: int) -> str | None:
        return self.label(self.frame_at(sample))

    def label(self, frame: int) -> str | None:
        return self.rate.label(self.start_frame + frame) if self.rate else None

    def frame_start(self, frame: int) -> int:
        """Where a file stamped with this frame begins. Stamps count from midnight, and are rounded there."""
        return self._frames_to_samples(self.start_frame + frame) - self.stamp

    def frames_around(self, start: int, stop: int) -> tuple[int, int]:
        """The fewest whole frames that hold the samples `[start, stop)`, half-open too."""
        first, last = self._stamped_frame(start), self._stamped_frame(stop - 1)
        return first, last + 1

    def frames_in(self, samples: int) -> int:
        """The frames that a track of this length touches."""
        return self.frame_at(samples - 1) + 1

    def _stamped_frame(self, sample: int) -> int:
        frame = self.frame_at(sample) + 1
        while self.frame_start(frame) > sample:
            frame -= 1
        return frame

    def _frames_to_samples(self, frames: int) -> int:
        samples, in_frames = self._frame_length
        return _nearest(frames * samples, in_frames)

    @cached_property
    def _frame_length(self) -> tuple[int, int]:
        return (self.sample_rate / self.fps).as_integer_ratio()
