"""Opens a movie or a guide track, and tells its rate, its timecode and its length."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av

from ..timeline.timecode import RATES, FrameRate

_SUFFIXES = {".mov", ".mp4", ".m4v", ".mxf", ".mkv", ".webm", ".wav", ".aif", ".aiff", ".flac", ".m4a", ".caf", ".mp3"}


@dataclass(frozen=True)
class Movie:
    """Frame 0 is the first that a player shows. Frames count at `rate`, also where the file's own rate varies."""

    path: Path
    rate: FrameRate | None
    """None for a guide track, which has no picture."""
    stamp_s: Fraction | None
    """Real seconds from midnight to frame 0, by the timecode track or the BWF stamp."""
    seconds: Fraction
    has_sound: bool
    notes: tuple[str, ...] = ()
    """What had to be assumed, in words for an editor."""


def is_movie(path: Path) -> bool:
    """Whether the file is a movie or a guide track, and so no list. It may still be damaged."""
    return path.suffix.lower() in _SUFFIXES


def open_movie(path: Path) -> Movie:
    """Reads no frame. Raises `HitpointError`, with the file's name and the cause."""
    with av.open(str(path)) as container:
        seconds = Fraction(container.duration or 0, av.time_base)
        if not container.streams.video:
            return Movie(path, None, None, seconds, True)
        video = container.streams.video[0]
        label = video.metadata.get("timecode", "")
        kinds = [rate for rate in RATES.values() if bool(rate.dropped) == (";" in label)]
        rate = min(kinds, key=lambda rate: abs(rate.fps - (video.guessed_rate or 0)))
        stamp_s = rate.frame(label) / rate.fps if label else None
        return Movie(path, rate, stamp_s, seconds, bool(container.streams.audio))


def frames_of(movie: Movie, first: int = 0) -> Iterator[av.VideoFrame]:
    """One picture for each frame from `first` on, as it is coded. `upright` makes it fit to be looked at."""
    with av.open(str(movie.path)) as container:
        container.streams.video[0].thread_type = "AUTO"
        yield from (frame for number, frame in enumerate(container.decode(video=0)) if number >= first)


def upright(frame: av.VideoFrame, width: int) -> av.VideoFrame:
    """In RGB, `width` pixels wide, turned and with square pixels as a player shows it."""
    return frame.reformat(width, round(width * frame.height / frame.width / 2) * 2, "rgb24")
