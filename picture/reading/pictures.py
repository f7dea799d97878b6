"""Decodes a picture track, and says for which frames each picture stays on."""

from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import av
import av.error
from av.container import InputContainer

from ...schema.errors import HitpointError
from ...store.formats.container import MOVIE_FORMATS, open_container, unusable
from .edited_pictures import laid_out
from .picture_track import PictureTrack, is_for_decoder


class Shown(NamedTuple):
    picture: av.VideoFrame
    start: int
    stop: int
    """It is `start` for a picture that the next one replaces within the same frame."""


def video_of(container: InputContainer, track: PictureTrack) -> av.VideoStream:
    """Set to decode on every core."""
    video = next(stream for stream in container.streams.video if stream.index == track.stream)
    video.thread_type = "AUTO"
    return video


def shown_from(path: Path, track: PictureTrack, first: int) -> Generator[Shown]:
    """Starts at or before the frame `first`. An index may lead to a later key frame, so it then seeks further back."""
    if track.edits:
        yield from _shown_by_edits(path, track, first)
        return
    back = 0
    while True:
        target = 0 if track.is_counted else first - back
        with open_container(path, MOVIE_FORMATS) as container:
            video = video_of(container, track)
            try:
                if target > 0:
                    container.seek(track.first_stamp + int(target / track.rate.fps / track.tick_s), stream=video)
            except av.error.PermissionError:  # So FFmpeg says that it cannot seek there.
                back = first
                continue
            pictures = shown(path, track, container.demux(video), from_start=target <= 0)
            opening = next(pictures, None)
            if opening and opening.start <= first:
                yield opening
                yield from pictures
                return
        back = 2 * back + track.rate.base


def shown(path: Path, track: PictureTrack, packets: Iterable[av.Packet], *, from_start: bool = True) -> Iterator[Shown]:
    """Each picture, from there to the track's end with no gap. Raises at the first damage."""
    held: av.VideoFrame | None = None
    start = 0
    coded: set[int] = set()
    try:
        for count, picture in enumerate(_decoded(packets, coded)):
            number = count if track.is_counted or picture.pts is None else track.frame_at(picture.pts)
            if held is None and not from_start and not picture.key_frame:
                continue
            if picture.is_corrupt or number < start - track.rate.base or (held is None and from_start and number):
                raise _damaged(path, track, start)
            # One frame's two fields may have a packet each.
            is_gap = held is not None and number > start + 1 + picture.interlaced_frame
            if is_gap and any(start < track.frame_at(stamp) < number for stamp in coded):
                raise _damaged(path, track, start)
            coded -= {stamp for stamp in coded if stamp <= (picture.pts or 0)}
            number = min(max(number, start), track.frames)
            if held is not None:
                yield Shown(held, start, number)
            held = picture
            start = number
    except av.error.FFmpegError as error:
        raise _damaged(path, track, start) from error
    if held is None and not from_start:
        return
    if held is None or start < track.last_picture - held.interlaced_frame:
        raise _damaged(path, track, start)
    yield Shown(held, start, track.frames)


def _shown_by_edits(path: Path, track: PictureTrack, first: int) -> Iterator[Shown]:
    reached = first

    def whole_pictures(packets: Iterator[av.Packet]) -> Iterator[av.VideoFrame]:
        coded: set[int] = set()
        last = None
        for picture in _decoded(packets, coded):
            stamp = picture.pts or 0
            passed = {other for other in coded if other <= stamp}
            lost = [other for other in passed if last is not None and last < other < stamp]
            if picture.is_corrupt or len(lost) > picture.interlaced_frame:
                raise _damaged(path, track, reached)
            coded -= passed
            last = stamp
            yield picture

    for picture, start, reached in laid_out(path, track, first, whole_pictures):
        yield Shown(picture, start, reached)


def _decoded(packets: Iterable[av.Packet], coded: set[int]) -> Iterator[av.VideoFrame]:
    """Adds the stamp of each packet that should give a picture to `coded`."""
    for packet in filter(is_for_decoder, packets):
        if packet.is_corrupt:
            raise av.error.InvalidDataError(0, "a packet is incomplete")
        if packet.pts is not None and not packet.is_discard:
            coded.add(packet.pts)
        yield from packet.decode()  # pyright: ignore[reportReturnType]


def _damaged(path: Path, track: PictureTrack, frame: int) -> HitpointError:
    seconds = float(frame / track.rate.fps)
    return unusable(path, f"is damaged: its picture cannot be decoded about {seconds:.1f} s from its start")
