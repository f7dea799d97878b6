"""A picture's packets, as they are, on a clock that has frame 0 at time 0."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain

import av

from ...store.formats.container import unusable
from ...store.progress import report
from ..movie import Movie, frames_of
from ..reading.edited_pictures import laid_out
from .source import is_quicktime, open_picture

_ROUNDING_S = Fraction(1, 1000)
"""Matroska counts in milliseconds. A time this near to a frame's is that frame's."""


@dataclass
class Ends:
    """In ticks. They differ if an edit list hides the last frames, which those before them may need."""

    shown: int = 0
    stored: int = 0


def retimed_packets(
    movie: Movie, stream: av.VideoStream, tick_s: Fraction, ends: Ends
) -> Generator[av.Packet, None, None]:
    """For the new `stream`. `ends` is brought up to date as they pass."""
    assert movie.picture
    if movie.picture.edits:
        yield from _edited_packets(movie, stream, tick_s)
        return
    frame_s = 1 / movie.picture.rate.fps
    counted = _counted(movie) if movie.picture.is_counted else None
    delay = max((number - frame for number, frame in enumerate(counted or ())), default=0)
    with open_picture(movie) as (file, source):
        slack_s = 0 if is_quicktime(source) else _ROUNDING_S
        old_tick_s = movie.picture.tick_s
        first_stamp = movie.picture.first_stamp

        def ticks(old_ticks: int) -> int:
            seconds = old_ticks * old_tick_s
            on_frame = round(seconds / frame_s) * frame_s
            return round((on_frame if abs(on_frame - seconds) <= slack_s else seconds) / tick_s)

        for number, packet in enumerate(packet for packet in file.demux(source) if packet.size):
            if packet.is_corrupt or packet.pts is None or (counted and number >= len(counted)):
                raise unusable(movie.path, "is damaged or cut short")
            if counted:
                pts, dts = (round(frame * frame_s / tick_s) for frame in (counted[number], number - delay))
            else:
                pts = ticks(packet.pts - first_stamp)
                dts = None if packet.dts is None else ticks(packet.dts - first_stamp)
            duration = ticks(packet.duration or 0) or round(frame_s / tick_s)
            packet.pts = pts
            packet.dts = dts
            packet.duration = duration
            packet.time_base = tick_s
            packet.stream = stream
            ends.stored = max(ends.stored, pts + duration)
            ends.shown = ends.shown if packet.is_discard else max(ends.shown, pts + duration)
            yield packet


def with_decode_times(packets: Iterator[av.Packet]) -> Iterator[av.Packet]:
    """Matroska stores none. FFmpeg works them out, but not for the first few packets of a picture with B-frames."""
    first: list[av.Packet] = []
    for packet in packets:
        first.append(packet)
        if packet.dts is not None:
            break
    if first:
        dts = min(packet.pts or 0 for packet in first) if first[-1].dts is None else first[-1].dts
        for packet in reversed(first):
            packet.dts = dts
            dts -= packet.duration or 1
    yield from chain(first, packets)


def _edited_packets(movie: Movie, stream: av.VideoStream, tick_s: Fraction) -> Iterator[av.Packet]:
    """Every packet is a key frame, so those that the edits show make a picture with no edit list."""
    assert movie.picture
    frame_ticks = 1 / movie.picture.rate.fps / tick_s
    for packet, start, stop in laid_out(movie.path, movie.picture, 0, lambda read: (p for p in read if p.size)):
        packet.pts = packet.dts = round(start * frame_ticks)
        packet.duration = round(stop * frame_ticks) - round(start * frame_ticks)
        packet.time_base = tick_s
        packet.stream = stream
        yield packet


def _counted(movie: Movie) -> list[int]:
    """The frame that each packet shows. Where the stamps are in the order of decoding, only a decoder can tell."""
    assert movie.picture
    stamps = []
    for frame in frames_of(movie):
        if len(stamps) % movie.picture.rate.base == 0:
            report("Putting the frames in order", len(stamps), movie.picture.frames)
        stamps.append(frame.pts or 0)
    return sorted(range(len(stamps)), key=stamps.__getitem__)
