"""Lays the pictures of a track with cuts in its edit list on the movie's frames."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import TypeVar

import av
import av.error

from ...store.formats.edited import open_stored, packets_from
from .picture_track import PictureTrack

Picture = TypeVar("Picture", av.VideoFrame, av.Packet)


def laid_out(
    path: Path, track: PictureTrack, first: int, pictures_in: Callable[[Iterator[av.Packet]], Iterator[Picture]]
) -> Iterator[tuple[Picture, int, int]]:
    """From the frame `first`, each picture with its first frame and the one after its last.

    A frame gets the picture that is on at its middle. Through a gap between edits, the last picture stays on.
    """
    starts = [max(0, track.frame_at_time(edit.at_s)) for edit in track.edits]
    with open_stored(path, track.stream) as container:
        video = container.streams[track.stream]
        video.thread_type = "AUTO"  # pyright: ignore[reportAttributeAccessIssue]
        for edit, start, following in zip(track.edits, starts, [*starts[1:], track.frames], strict=True):
            stop = min(following, track.frame_at_time(edit.end_s))
            if following <= max(start, first):
                continue
            start = max(start, min(first, stop - 1))
            shift_s = edit.at_s - edit.source_s
            source_s = track.origin_s + (start - Fraction(1, 2)) / track.rate.fps - shift_s
            held = None
            for picture in pictures_in(packets_from(container, video, max(source_s, edit.source_s))):
                number = track.frame_at_time((picture.pts or 0) * track.tick_s + shift_s)
                if held is not None and number >= stop:
                    break
                if held is not None and number > start:
                    yield held, start, number
                    start = number
                held = picture
            if held is None:
                raise av.error.InvalidDataError(0, "an edit has no picture")
            yield held, start, following
