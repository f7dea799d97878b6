"""What a session plays, in no format's terms. Times are seconds."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from ...schema.clip_edit import Curve


class Fade(NamedTuple):
    seconds: Fraction = Fraction(0)
    curve: Curve = "linear"


class Extra(NamedTuple):
    """Something that the session does to a clip, and that a cue cannot hold."""

    code: str
    text: str
    blocks: bool = False
    """With it, the clip's times do not say where its sound is, so none of its edits can be carried."""


@dataclass(frozen=True)
class Media:
    """What a session knows of the audio behind a clip."""

    names: tuple[str, ...]
    """Of its file and its mobs, without folders or a file's ending."""
    path: str = ""
    reel: str = ""
    stamp: Fraction | None = None
    """The source timecode of its first sample, since midnight."""
    seconds: Fraction | None = None
    is_mono: bool = False


@dataclass(frozen=True)
class Played:
    """One clip on one track."""

    media: Media
    track: str
    position: Fraction
    """From the session's start."""
    length: Fraction
    offset: Fraction
    """Where in its media it begins."""
    gain: float = 1.0
    muted: bool = False
    fade_in: Fade = field(default_factory=Fade)
    fade_out: Fade = field(default_factory=Fade)
    channel: int | None = None
    """From 0, if it plays just one channel of its media."""
    pan: float | None = None
    """From -1, left, to 1."""
    loops: bool = False
    labels: tuple[str, ...] = ()
    """Other names that it bears. They do not prove what it plays."""
    extras: tuple[Extra, ...] = ()


@dataclass(frozen=True)
class SavedSession:
    start: Fraction
    """Since midnight."""
    clips: list[Played]
    extras: tuple[Extra, ...] = ()
    """Those that act on the whole mix."""
