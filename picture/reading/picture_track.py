"""Finds a movie's picture, and where its frames stand on the container's clock."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice
from math import floor
from pathlib import Path

import av
import av.error
from av.container import InputContainer
from av.stream import Disposition

from ...schema import limits
from ...store.formats.container import MOVIE_FORMATS, format_of, open_container, unusable
from ...store.formats.edit_lists import Edit, cuts_of
from ...store.formats.edited import open_stored, packets_from
from ...store.progress import stop_if_asked
from ...timeline.timecode import FrameRate
from .orientation import Orientation
from .rates import choose_rate, varies

LONGEST_S = limits.TRACK_SECONDS + 600
"""A track, with a leader and a tail."""
_COVER = Disposition.attached_pic | Disposition.timed_thumbnails
_SAMPLED_PACKETS = 600
_SAMPLED_BYTES = 20_000_000
_REORDERED_FRAMES = 16
_MOST_UNDECODABLE = 600
_HALF = Fraction(1, 2)


@dataclass(frozen=True)
class PictureTrack:
    stream: int
    rate: FrameRate
    tick_s: Fraction
    first_stamp: int
    """FFmpeg's time stamp of frame 0, in ticks."""
    origin_s: Fraction
    """When frame 0 starts, on the clock of the sound's time stamps."""
    lead_s: Fraction
    """How much of `origin_s` is only the delay of reordered frames, which an edit list would have taken out."""
    frames: int
    last_picture: int
    """The frame at which the last picture comes on. It stays until the end."""
    orientation: Orientation
    varies: bool
    is_counted: bool
    """Its stamps are in the order of decoding, so frames can only be counted from the first."""
    edits: tuple[Edit, ...] = ()
    """Its edit list, if that has cuts in it. Frames then go by `frame_at_time`, and not by FFmpeg's stamps."""

    def frame_at(self, stamp: int) -> int:
        return _frames_in(stamp - self.first_stamp, self.tick_s, self.rate)

    def frame_at_time(self, movie_s: Fraction) -> int:
        return _frames_in(1, movie_s - self.origin_s, self.rate)


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    """The largest picture that is no cover art."""
    streams = [stream for stream in container.streams.video if not stream.disposition & _COVER]
    return max(streams, key=lambda s: s.width * s.height if s.codec_context else 0, default=None)


def survey(path: Path, container: InputContainer, video: av.VideoStream) -> PictureTrack | None:
    """Reads the start and the end of the picture. None for a single still."""
    if not video.codec_context:
        raise unusable(path, "has a picture in a codec that Hitpoint cannot decode", "Export it as H.264 or ProRes.")
    if edits := cuts_of(path, video):
        return _survey_edited(path, video.index, edits)
    tick_s = video.time_base or Fraction(1)
    packets = list(_opening_packets(container, video))
    shown = [packet.pts for packet in packets if packet.pts is not None and not packet.is_discard]
    if len(packets) == 1:
        return None
    may_be_counted = bool(video.codec_context.has_b_frames) and shown == sorted(shown)
    first, *others = _first_frames(path, video.index, _REORDERED_FRAMES if may_be_counted else 1)
    decoded = [frame.pts or 0 for frame in (first, *others)]
    stamps = _stamps(container, video, shown)
    if len(stamps) < 2:
        return None
    rate = choose_rate(path, stamps, tick_s, video.guessed_rate)
    last_stamp, last_ticks = _last_picture(path, container, video, decoded[0])
    last_picture = _frames_in(last_stamp - decoded[0], tick_s, rate)
    frames = last_picture + max(1, _frames_in(last_ticks, tick_s, rate))
    refuse_if_long(path, frames / rate.fps)
    opening = packets[0]
    return PictureTrack(
        stream=video.index,
        rate=rate,
        tick_s=tick_s,
        first_stamp=decoded[0],
        origin_s=(decoded[0] + _ticks_lost_at_edit(path, container, video, opening)) * tick_s,
        lead_s=(opening.pts or 0) * tick_s if opening.dts == 0 else Fraction(0),
        frames=frames,
        last_picture=last_picture,
        orientation=Orientation.of(first, video.sample_aspect_ratio),
        varies=varies(stamps, tick_s, rate),
        is_counted=decoded != sorted(decoded),
    )


def is_for_decoder(packet: av.Packet) -> bool:
    """An empty packet ends a decoder's work, so only the one that PyAV adds after the last may reach it."""
    return bool(packet.size) or packet.pts is None


def refuse_if_long(path: Path, seconds: Fraction) -> None:
    if seconds > LONGEST_S:
        hint = f"The limit is {LONGEST_S // 60} minutes. Export it in reels."
        raise unusable(path, f"is {float(seconds) / 60:.1f} minutes long", hint)


def _survey_edited(path: Path, index: int, edits: tuple[Edit, ...]) -> PictureTrack | None:
    """The rate is that of the stored frames, and the length that of the edits."""
    with open_stored(path, index) as container:
        video = next(stream for stream in container.streams.video if stream.index == index)
        tick_s = video.time_base or Fraction(1)
        stamps = _stamps(container, video, [])
        if len(stamps) < 2:
            return None
        rate = choose_rate(path, stamps, tick_s, video.guessed_rate)
        opening = edits[0]
        frames = chain.from_iterable(map(video.decode, packets_from(container, video, opening.source_s)))
        first = next((frame for frame in frames if (frame.pts or 0) * tick_s >= opening.source_s), None)
        if first is None:
            raise unusable(path, "is damaged: no frame at its start can be decoded")
        origin_s = opening.at_s + min((first.pts or 0) * tick_s - opening.source_s, opening.seconds)
        length = max(1, _frames_in(1, edits[-1].end_s - origin_s, rate))
        refuse_if_long(path, length / rate.fps)
        return PictureTrack(
            stream=index,
            rate=rate,
            tick_s=tick_s,
            first_stamp=first.pts or 0,
            origin_s=origin_s,
            lead_s=Fraction(0),
            frames=length,
            last_picture=length - 1,
            orientation=Orientation.of(first, video.sample_aspect_ratio),
            varies=varies(stamps, tick_s, rate),
            is_counted=False,
            edits=edits,
        )


def _frames_in(ticks: int, tick_s: Fraction, rate: FrameRate) -> int:
    return floor(ticks * tick_s * rate.fps + _HALF)


def _opening_packets(container: InputContainer, video: av.VideoStream) -> Iterator[av.Packet]:
    size = 0
    for number, packet in enumerate(islice(container.demux(video), _SAMPLED_PACKETS)):
        size += packet.size
        if size > _SAMPLED_BYTES and number >= 2 * _REORDERED_FRAMES:
            return
        if packet.size:
            yield packet


def _first_frames(path: Path, stream: int, count: int) -> list[av.VideoFrame]:
    """A picture that was cut from a longer one may start with frames that cannot be decoded, and that none shows."""
    frames: list[av.VideoFrame] = []
    with open_container(path, MOVIE_FORMATS) as container:
        shown = 0
        for packet in filter(is_for_decoder, container.demux(stream)):
            frames += [frame for frame in packet.decode() if isinstance(frame, av.VideoFrame)]
            shown += not packet.is_discard
            if len(frames) >= count or shown > _MOST_UNDECODABLE:
                break
    if not frames:
        raise unusable(path, "is damaged: no frame at its start can be decoded")
    return frames


def _stamps(container: InputContainer, video: av.VideoStream, opening: list[int]) -> list[int]:
    """Stamps of pictures that follow each other, from which to tell the rate."""
    if format_of(container) == "mov":
        # The index is in the order of decoding, where frames that an edit hides stand among those that it shows.
        entries = list(video.index_entries)
        kept = [number for number, entry in enumerate(entries) if not entry.is_discard] or [0]
        return sorted({entry.timestamp for entry in entries[kept[0] : kept[-1] + 1]})
    stamps = sorted(set(opening))
    is_whole = next(container.demux(video)).size == 0
    # Pictures that belong between the last few may not have been read.
    return stamps if is_whole else stamps[: max(2, len(stamps) - _REORDERED_FRAMES)]


def _last_picture(path: Path, container: InputContainer, video: av.VideoStream, first_stamp: int) -> tuple[int, int]:
    """Its stamp, and how many ticks it lasts. A file that does not state its length is read through."""
    if format_of(container) == "mxf" and video.duration:
        return video.duration - 1, 1
    ticks = video.duration or int(Fraction(container.duration or 0, av.time_base) / (video.time_base or 1))
    for start in (ticks, ticks // 2) if ticks else ():
        with suppress(av.error.PermissionError):  # So FFmpeg says that it cannot seek there.
            container.seek(first_stamp + start, stream=video)
            if last := _last_in(container, video.index):
                return last
    with open_container(path, MOVIE_FORMATS) as unread:
        return _last_in(unread, video.index) or (first_stamp, 0)


def _last_in(container: InputContainer, stream: int) -> tuple[int, int] | None:
    last = None
    for packet in container.demux(stream):
        stop_if_asked()
        if packet.pts is not None and not packet.is_discard and (last is None or packet.pts > last[0]):
            last = packet.pts, packet.duration or 0
    return last


def _ticks_lost_at_edit(path: Path, container: InputContainer, video: av.VideoStream, opening: av.Packet) -> int:
    """Where an edit starts inside a frame, FFmpeg pulls the next frame up to the edit, but leaves the sound."""
    if format_of(container) != "mov" or not opening.is_discard:
        return 0
    with open_container(path, MOVIE_FORMATS, advanced_editlist="0") as unedited:
        unedited.seek(opening.pts or 0, stream=unedited.streams[video.index])
        for packet in islice(unedited.demux(video.index), _SAMPLED_PACKETS):
            if packet.pos == opening.pos:
                return (packet.pts or 0) - (opening.pts or 0)
    return 0
