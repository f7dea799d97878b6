"""A position as people and programs write it."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

from ...schema.text import quoted
from .spots import Time, refusal

Unit = Literal["timecode", "seconds", "frames", "samples", "time"]
"""What a heading says of its values. With `time` it says nothing, and their form decides."""

TIMECODE = re.compile(r"(\d{1,2})[:;.](\d\d?)[:;.](\d\d?)[:;.](\d\d?)(?:[.,](\d\d))?", re.ASCII)
_CLOCK = re.compile(
    r"(?:(?:(\d{1,2}):(?=[0-5]?\d:))?(\d{1,4}):(?=[0-5]\d\b))?(\d{1,12}(?:[.,]\d{1,20})?) ?s?", re.ASCII
)
_DOTTED = re.compile(r"\d{1,2}:\d\d?:\d\d?\.(\d+)", re.ASCII)
"""Its last part is a fraction of a second to most programs, and frames to some."""
_COUNT = re.compile(r"(\d{1,12})(?:[.,]00?)?", re.ASCII)
_EXPECTED = {
    "timecode": ("a timecode", "Write HH:MM:SS:FF. For other units, head the column Seconds, Frames or Samples."),
    "seconds": ("a time in seconds", "Write it like 62.5 or 1:02.5, counted from the track's start."),
    "frames": ("a number of frames", "Write digits only."),
    "samples": ("a number of samples", "Write digits only."),
    "time": ("a time", "Write HH:MM:SS:FF, 1:02.5 or seconds. Bars and beats have no time without their tempo."),
}


def is_time(text: str) -> bool:
    return bool(TIMECODE.fullmatch(text) or _CLOCK.fullmatch(text))


def ambiguous_unit(texts: Iterable[str]) -> Unit:
    """The unit for times that no heading explains: seconds if one of them has decimals that cannot be frames."""
    tails = (dotted[1] for text in texts if (dotted := _DOTTED.fullmatch(text)))
    return "seconds" if any(len(tail) != 2 or int(tail) >= 60 for tail in tails) else "time"


def read_time(text: str, unit: Unit) -> Time:
    """A timecode is one in any column. Whether it exists is known only with the frame rate."""
    text = text.strip().removeprefix("'")
    dotted = _DOTTED.fullmatch(text)
    if dotted and len(dotted[1]) == 2 and unit == "time":
        hint = "Head the column Seconds or Timecode, or write three decimals or a colon before the frames."
        raise refusal(f"{quoted(text)} may end in hundredths of a second or in frames.", hint)
    is_clock = dotted and (unit == "seconds" or len(dotted[1]) != 2)
    if not is_clock and (match := TIMECODE.fullmatch(text)):
        hours, minutes, seconds, frames, hundredths = (int(part or 0) for part in match.groups())
        label = f"{hours:02}:{minutes:02}:{seconds:02}{';' if ';' in text else ':'}{frames:02}"
        return Time("at_timecode", label, Fraction(hundredths, 100))
    if unit in ("frames", "samples") and (match := _COUNT.fullmatch(text)):
        return Time("at_frame" if unit == "frames" else "at_samples", int(match[1]))
    if unit in ("seconds", "time") and (match := _CLOCK.fullmatch(text)):
        whole = 3600 * int(match[1] or 0) + 60 * int(match[2] or 0)
        return Time("at_seconds", float(whole + Fraction(match[3].replace(",", "."))))
    what, hint = _EXPECTED[unit]
    raise refusal(f"{quoted(text)} is not {what}.", hint)
