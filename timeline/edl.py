"""The lines of a CMX3600 list, and the list of a picture change.

OpenTimelineIO's adapter refuses a timeline with no picture, drops a second audio track, ignores the start timecode
and takes 29.97 for drop frame, so it cannot write these.
"""

from collections.abc import Iterable

from ..schema.text import one_line
from .timecode import FrameRate


def write_change_edl(title: str, rate: FrameRate, stretches: Iterable[tuple[int, int, int]]) -> str:
    """Source times are the old cut's, and record times the new one's. A stretch is a new start, stop and shift."""
    lines = header_lines(title, rate)
    for number, (start, stop, shift) in enumerate(stretches, 1):
        lines.append(event_line(number, "OLD", "B", rate, (start - shift, stop - shift, start, stop)))
    return "\r\n".join([*lines, ""])


def header_lines(title: str, rate: FrameRate) -> list[str]:
    return [f"TITLE: {one_line(title)[:70]}", f"FCM: {'DROP' if rate.dropped else 'NON-DROP'} FRAME", ""]


def event_line(number: int, reel: str, channel: str, rate: FrameRate, frames: Iterable[int]) -> str:
    return f"{number:03}  {reel:<8} {channel:<5} C        {' '.join(map(rate.label, frames))}"
