"""Where a MIDI file's SMPTE offset puts bar 1."""

from fractions import Fraction

from ..schema.errors import HitpointError
from .clock import Clock
from .midi import SmpteOffset

_FARTHEST_S = 600
"""After the track's end. Some programs write 01:00:00:00 into every file, whatever its picture."""


def offset_seconds(offset: SmpteOffset, clock: Clock, length: int) -> Fraction:
    """From the start of a track of `length` samples. MIDI has no 23.976, so labels are read at the sheet's rate."""
    if not (rate := clock.rate):
        raise _refusal(offset, "and the sheet has no `fps`")
    if (offset.frames or offset.hundredths) and round(offset.fps) != round(rate.fps):
        raise _refusal(offset, f"at {offset.fps:g} fps, and the sheet is at {rate.name}")
    label = f"{offset.label[:8]};{offset.label[9:]}" if rate.name.endswith("df") else offset.label
    half_day = rate.frames_per_day // 2
    frames = (rate.frame(label) - clock.start_frame + half_day) % (2 * half_day) - half_day
    seconds = (frames + Fraction(offset.hundredths, 100)) / rate.fps
    if seconds > Fraction(length, clock.sample_rate) + _FARTHEST_S:
        raise _refusal(offset, "long after the track's end")
    return seconds


def _refusal(offset: SmpteOffset, problem: str) -> HitpointError:
    hint = "Say where bar 1 falls, like {midi: score.mid, at_seconds: 0}, or with `at_timecode`."
    return HitpointError("invalid_request", f"The MIDI file starts at {offset.label}, {problem}.", hint=hint)
