"""Opens a movie or a guide track, and tells its rate, its timecode and its length."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange, Interpolation

from ..schema.sheet_file import MOVIE_SUFFIXES
from ..store.formats.container import (
    MOVIE_FORMATS,
    format_of,
    is_container,
    is_image,
    open_container,
    still_image,
    unusable,
)
from ..store.formats.edit_lists import cuts_of
from ..timeline.timecode import FrameRate
from .reading.orientation import Orientation
from .reading.picture_track import PictureTrack, picture_stream, refuse_if_long, survey
from .reading.pictures import shown_from
from .reading.rates import varying_note
from .reading.timecodes import start_of_picture, start_of_sound

_SUFFIXES = {
    *MOVIE_SUFFIXES,
    *(".wav", ".bwf", ".w64", ".aif", ".aiff", ".aifc", ".flac", ".m4a", ".caf", ".mp3", ".ogg", ".opus", ".mka"),
    *(".avi", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".wmv", ".flv", ".r3d", ".braw"),
}
"""The last row is not read, but is better refused as a movie than as a list."""
_HEAD_BYTES = 512
_LIST_MAGIC = (b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"\xff\xfe", b"\xfe\xff", b"<", b"{")
"""AAF, zipped files, UTF-16, XML and JSON."""
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x19]")
_LINE_END = re.compile(rb"[\r\n]")
_SCALING = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


@dataclass(frozen=True)
class Movie:
    """Frame 0 is the first that a player shows. Frames count at `rate`, also where the file's own rate varies."""

    path: Path
    rate: FrameRate | None
    """None for a guide track, which has no picture."""
    stamp_s: Fraction | None
    """Real seconds from midnight to frame 0, by the timecode track or the BWF stamp."""
    seconds: Fraction
    """The picture's length, which is a whole number of frames, or else the sound's."""
    has_sound: bool
    notes: tuple[str, ...] = ()
    """What had to be assumed, in words for an editor. Each starts with the file's name and "has"."""
    picture: PictureTrack | None = None
    origin_s: Fraction = Fraction(0)
    """The time stamp of the sound that goes with the start of frame 0."""


def is_movie(path: Path) -> bool:
    """Whether the file is a movie, a guide track or an image, and so no list. It may still be damaged or missing."""
    head = b""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
    is_binary = bool(_NOT_TEXT.search(head))
    if is_binary and (is_container(head) or is_image(head)):
        return True
    is_list = head.startswith(_LIST_MAGIC) or (not is_binary and _LINE_END.search(head))
    return not is_list and path.suffix.lower() in _SUFFIXES


def open_movie(path: Path) -> Movie:
    """Decodes only the first frame. Raises `HitpointError`, with the file's name and the cause."""
    with open_container(path, MOVIE_FORMATS) as container:
        video = picture_stream(container)
        sounds = sound_streams(container)
        notes = []
        if len(sounds) < len(container.streams.audio):
            notes.append(f"{path.name} has sound in a codec that Hitpoint cannot decode. That sound was not used.")
        if track := video and survey(path, container, video):
            rate, stamp_s, remarks = start_of_picture(path, container, track)
            notes += [*remarks, varying_note(path, track.rate)] if track.varies else remarks
            seconds = track.frames / track.rate.fps
            return Movie(path, rate, stamp_s, seconds, bool(sounds), tuple(notes), track, track.origin_s)
        if not sounds:
            raise still_image(path) if video else unusable(path, "has no picture, and no sound that can be decoded")
        origin_s, seconds = _span_of_sound(path, container, sounds)
        if seconds <= 0:
            raise unusable(path, "is empty or cut short")
        refuse_if_long(path, seconds)
        _, stamp_s, remarks = start_of_sound(path, container)
        return Movie(path, None, stamp_s, seconds, True, (*notes, *remarks), None, origin_s)


def sound_streams(container: InputContainer) -> list[av.AudioStream]:
    """Those that can be decoded."""
    return [stream for stream in container.streams.audio if stream.codec_context and stream.sample_rate]


def frames_of(movie: Movie, first: int = 0) -> Iterator[av.VideoFrame]:
    """One picture for each frame from `first` on, as it is coded. `upright` makes it fit to be looked at.

    Where the file has dropped frames, the same picture comes again. A guide track has none.
    """
    first = max(first, 0)
    if not movie.picture or first >= movie.picture.frames:
        return
    for picture, start, stop in shown_from(movie.path, movie.picture, first):
        if stop > first:
            picture.opaque = movie.picture.orientation  # PyAV's frames do not tell the shape of their pixels.
            yield from repeat(picture, stop - max(start, first))


def upright(frame: av.VideoFrame, width: int) -> av.VideoFrame:
    """In RGB, `width` pixels wide and an even number high, turned and with square pixels as a player shows it.

    All of a movie's frames get the shape of its first.
    """
    orientation = frame.opaque if isinstance(frame.opaque, Orientation) else Orientation.of(frame)
    rows, columns = orientation.coded(2 * max(1, round(width / orientation.aspect / 2)), width)
    ranges = {"src_color_range": frame.color_range, "dst_color_range": ColorRange.JPEG}
    pixels = frame.reformat(columns, rows, "rgb24", interpolation=_SCALING, **ranges).to_ndarray()
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(orientation.turn(pixels)), "rgb24")


def _span_of_sound(path: Path, container: InputContainer, sounds: list[av.AudioStream]) -> tuple[Fraction, Fraction]:
    """The stamp of a guide track's start, and its length. A late start in a MOV or an M4A file is silence."""
    starts = [(sound.start_time or 0) * (sound.time_base or 0) for sound in sounds]
    origin_s = Fraction(0 if format_of(container) == "mov" else max(0, min(starts)))
    ends = [start + s.duration * (s.time_base or 0) for start, s in zip(starts, sounds, strict=True) if s.duration]
    ends = [edits[-1].end_s for sound in sounds if (edits := cuts_of(path, sound))] or ends
    if not ends and container.duration:
        ends = [Fraction(container.duration, av.time_base)]
    stamped = (packet for packet in container.demux(sounds) if packet.pts is not None)
    read_ends = (((packet.pts or 0) + (packet.duration or 0)) * packet.time_base for packet in stamped)
    return origin_s, Fraction(max(ends or read_ends, default=0)) - origin_s
