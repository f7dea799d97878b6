"""A picture cut, flattened to what the audience sees. Record frames count from midnight, and never wrap."""

from dataclasses import dataclass
from fractions import Fraction

from .timecode import FrameRate


@dataclass(frozen=True, slots=True)
class Shot:
    """The record frames `[start, stop)`. A dissolve or wipe belongs to the incoming shot, as in an EDL."""

    start: int
    stop: int
    source_in: Fraction
    """The source frame that shows at `start`: its own timecode where it has one, counted at the cut's rate."""
    speed: Fraction = Fraction(1)
    """Source frames for each record frame. 0 is a freeze, and below 0 is reverse."""
    name: str = ""
    reel: str = ""
    file: str = ""
    """The media file's name, without its folder."""
    tail: int = 0
    """For how many frames past `stop` it still shows, under a transition."""
    exact: bool = True
    """False where `speed` only stands in for a speed ramp."""


@dataclass(frozen=True, slots=True)
class Marker:
    frame: Fraction
    name: str
    note: str = ""


@dataclass(frozen=True)
class Cut:
    name: str
    rate: FrameRate
    start: int
    stop: int
    shots: list[Shot]
    """The top visible picture, in order and without overlaps. Black and empty stretches have no shot."""
    covered: list[Shot]
    """The enabled picture that lies under `shots`."""
    markers: list[Marker]
    notes: list[str]
    """What could not be read or had to be assumed, in words for an editor."""
