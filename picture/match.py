"""What a comparison of two movies found. Frames count from each movie's first, and spans are half-open."""

from dataclasses import dataclass, field
from fractions import Fraction

from ..timeline.cut import Unsure


@dataclass(frozen=True, slots=True)
class Run:
    """The new frames `[start, stop)` play the old movie from `old_in` on."""

    start: int
    stop: int
    old_in: Fraction
    """New frame `start + n` shows the old frame `floor(old_in + n * speed)`."""
    speed: Fraction = Fraction(1)
    tail: int = 0
    """For how many frames past `stop` it still shows, under a dissolve."""
    late_s: Fraction = Fraction(0)
    """For sound that was not moved by whole frames: how much later it comes than the frames say."""


@dataclass(frozen=True, slots=True)
class Slip:
    """In the new frames `[start, stop)`, the guide sound comes later against the picture than it did."""

    start: int
    stop: int
    late_s: Fraction


@dataclass(frozen=True)
class Match:
    runs: list[Run]
    """In order, and without overlaps. New frames in no run are new; old frames in none are gone, unless `unsure`."""
    unsure: list[Unsure]
    """Old frames whose place, or whose loss, is a guess. In order, and without overlaps."""
    changed: list[tuple[int, int]] = field(default_factory=list)
    """Spans of the new movie that are found, but look different."""
    slips: list[Slip] = field(default_factory=list)
