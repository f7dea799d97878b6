"""One stretch of picture in a cut. Record frames count from midnight, and never wrap."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

BLACK = "\0black"
"""The reel of a clip that hides what is under it, and is no shot itself."""
Matter = Literal["footage", "graphic", "blended"]
"""What a file says of a clip. A `graphic` is a title, a generator or a still. A `blended` clip may let the picture
under it show: it is keyed, has an alpha channel or a blend mode, or names no media."""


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
    track: int = 1
    """The video track that holds it, or the nested sequence that it is in: 1 is V1."""
    matter: Matter = "footage"
    passed_over: bool = False
    """It is no part of the edit, like a matte or a burn-in."""

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def label(self) -> str:
        return self.name or self.file or ("black" if self.reel == BLACK else self.reel)

    def source_at(self, frame: int) -> Fraction:
        return self.source_in + (frame - self.start) * self.speed
