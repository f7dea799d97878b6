"""Where each sound lies on the track. All spans are half-open, in track samples."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..schema import limits
from .clock import Clock

_NOMINAL_FPS = 30


@dataclass(frozen=True)
class Placement:
    origin: int
    """Where the sound's first sample falls; negative if that is before the track."""
    start: int
    stop: int
    """The part of the track that the sound fills."""
    tail_cut: int
    first_frame: int
    stop_frame: int
    clip_start: int
    clip_stop: int
    """That part widened to whole frames and by its handles, but never past the track's ends."""

    @property
    def lead_cut(self) -> int:
        return self.start - self.origin


def place(
    clock: Clock, length: int, *, target: int, sync_sample: int, frames: int, handles: int = 0, earliest: int = 0
) -> Placement:
    """Lay a sound of `frames` samples so that its `sync_sample` is the track's `target`, and cut it at `earliest`.

    Its clip gets `handles` more of the clock's frames on each side, as far as the track has room.
    """
    origin = target - sync_sample
    start = max(origin, earliest)
    stop = min(origin + frames, length)
    first_frame, stop_frame = clock.frames_around(start, stop)
    stop_frame = max(first_frame + 1, min(stop_frame + handles, clock.frames_in(length)))
    first_frame = max(0, first_frame - handles)
    clip_stop = max(stop, min(clock.frame_start(stop_frame), length))
    return Placement(
        origin, start, stop, origin + frames - stop, first_frame, stop_frame, clock.frame_start(first_frame), clip_stop
    )


def handle_frames(clock: Clock, asked: int) -> int:
    """In the clock's frames. Without a rate those are samples, and a frame of handle is 1/30 s."""
    return asked if clock.rate else asked * clock.sample_rate // _NOMINAL_FPS


def extended_length(clock: Clock, length: int, ends: Sequence[int]) -> int:
    """The track's length when tails that end at `ends` may ring on, to a whole frame."""
    last = max(ends, default=0)
    if last <= length:
        return length
    whole = clock.frame_start(clock.frames_around(0, last)[1])
    return min(whole, length + limits.TAIL_EXTEND_SECONDS * clock.sample_rate)
