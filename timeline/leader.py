"""Where a 2-pop falls. Frames count from the sheet's start, so one that is before it is negative."""

from ..schema.errors import HitpointError
from .clock import Clock

LEADER_MINUTES = 2
"""The longest leader, bars and slate included."""
_BEFORE_PICTURE_S = 2


def pop_frame(clock: Clock, length: int, asked: str | bool) -> int:
    """`asked` is the pop's own timecode, or True for two seconds before the first frame of picture."""
    rate = clock.rate
    assert rate
    if isinstance(asked, str):
        half_day = rate.frames_per_day // 2
        frame = (rate.frame(asked) - clock.start_frame + half_day) % rate.frames_per_day - half_day
    else:
        frame = _first_frame_of_picture(clock, length) - _BEFORE_PICTURE_S * rate.base
    if frame < -LEADER_MINUTES * 60 * rate.base or clock.frame_start(frame + 1) > length:
        span = f"{clock.label(0)} to {clock.label(clock.frames_in(length))}"
        message = f"A 2-pop at {clock.label(frame)} is too far from the track, which runs from {span}."
        hint = f"Put it in the track, or at most {LEADER_MINUTES} minutes before it."
        raise HitpointError("invalid_request", message, hint=hint)
    if clock.start_frame + frame < 0:
        message = f"A 2-pop at {clock.label(frame)} is before midnight, so no stamp can put it ahead of the track."
        hint = "Set `timeline.start_timecode` to the picture's, like 01:00:00:00, or give the pop a later timecode."
        raise HitpointError("invalid_request", message, hint=hint)
    return frame


def _first_frame_of_picture(clock: Clock, length: int) -> int:
    """A sheet that starts just before a whole hour, and runs past it, starts in a leader."""
    rate = clock.rate
    assert rate
    to_the_hour = -clock.start_frame % (rate.frames_per_day // 24)
    in_leader = to_the_hour <= LEADER_MINUTES * 60 * rate.base and to_the_hour < clock.frames_in(length)
    return to_the_hour if in_leader else 0
