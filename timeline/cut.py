"""A picture cut: its clips on every video track, and the shots that they come to."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from .layers import top_and_covered
from .shot import Shot
from .timecode import FrameRate


@dataclass(frozen=True, slots=True)
class Marker:
    frame: Fraction
    name: str
    note: str = ""


@dataclass(frozen=True, slots=True)
class Unsure:
    """The frames `[start, stop)` of an old cut that was matched by its movie, and why their fate is a guess."""

    start: int
    stop: int
    reason: str
    shifts: tuple[int, ...] = ()
    """Other places in the new cut that they may have, best first, as frames to add."""
    timing_only: bool = False
    """The shot and its start are known, and only the frame within it is not."""


@dataclass(frozen=True)
class Cut:
    name: str
    rate: FrameRate
    start: int
    stop: int
    clips: list[Shot]
    """Every enabled clip, whole. A later one lies over an earlier one."""
    markers: list[Marker] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What could not be read or had to be assumed, in words for an editor."""
    sound_stop: int = 0
    """Where the cut would end with no picture clip: at the end of its sound, or of a closing gap."""
    track_names: dict[int, str] = field(default_factory=dict)
    multicams: dict[str, list[Shot]] = field(default_factory=dict)
    """The clips of all the angles of each multicam clip, on that clip's own clock."""
    ignored: frozenset[int] = frozenset()
    """The tracks that the user ruled out."""
    movie: str = ""
    """The digest of its movie's fingerprint, if it has one."""
    is_list: bool = True
    """False if its shots were found in that movie."""
    leader: int = 0
    """How many of a movie's frames come before the programme."""
    jumps: tuple[int, ...] = ()
    """Frames from its start at which a movie's picture jumps, but stays alike. They may or may not be cuts."""
    states_start: bool = field(default=False, compare=False)
    """Whether `start` is the sequence's own, and not just that of its first event."""
    sample_rate: int | None = field(default=None, compare=False)
    """That of a sequence which counts in samples, or holds only sound."""
    unread_events: tuple[int, ...] = field(default=(), compare=False)
    """The lines of an EDL that begin as events do and cannot be read. Each may have been a shot."""

    @property
    def shots(self) -> list[Shot]:
        """The top picture, in order and without overlaps. Black and empty stretches have no shot."""
        return self._flattened[0]

    @property
    def covered(self) -> list[Shot]:
        """The picture that lies under `shots`."""
        return self._flattened[1]

    @cached_property
    def _flattened(self) -> tuple[list[Shot], list[Shot]]:
        return top_and_covered([clip for clip in self.clips if not clip.passed_over])
