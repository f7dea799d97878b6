"""The picture that is copied, and its own sound."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, groupby

import av
import av.error
import numpy as np
from av.container import InputContainer
from av.stream import Discard, Disposition

from ...dsp.audio import Audio
from ...store.formats.container import MOVIE_FORMATS, open_container
from ...store.formats.edit_lists import cuts_of
from ...store.formats.edited import edited_sound
from ..movie import Movie, sound_streams

_JITTER_S = Fraction(1, 200)
"""Sound whose time is further than this from the end of what came before starts again at that time."""
_VORBIS_JITTER_S = Fraction(1, 20)
"""Writers disagree on which part of a Vorbis block its stamp names."""
_HALF_POWER = 0.5**0.5


@contextmanager
def open_picture(movie: Movie) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    assert movie.picture
    with open_container(movie.path, MOVIE_FORMATS) as file:
        video = next(stream for stream in file.streams.video if stream.index == movie.picture.stream)
        _read_only(file, video.index)
        yield file, video


def is_quicktime(stream: av.VideoStream) -> bool:
    """Whether it is in a MOV or an MP4 file."""
    return stream.container.format.name.startswith("mov")


def guide_tracks(movie: Movie) -> list[tuple[int, tuple[float, float]]]:
    """The index of each stream that makes up the guide, with its gain on the left and on the right.

    Mono tracks are channels: left, right, and then any others in the middle. Of wider tracks, those that a player
    plays are taken, so not a second language.
    """
    with open_container(movie.path, MOVIE_FORMATS) as file:
        streams = sound_streams(file)
        if len(streams) > 1 and all(stream.channels == 1 for stream in streams):
            sides = [(1.0, 0.0), (0.0, 1.0), *[(_HALF_POWER, _HALF_POWER)] * (len(streams) - 2)]
            return [(stream.index, side) for stream, side in zip(streams, sides, strict=True)]
        played = [stream for stream in streams if stream.disposition & Disposition.default]
        return [(stream.index, (1.0, 1.0)) for stream in played or streams[:1]]


def guide_pieces(movie: Movie, index: int, sample_rate: int) -> Generator[tuple[int, Audio], None, None]:
    """One stream as mono or stereo, in order, with the sample at which each piece starts. Frame 0 is at sample 0."""
    with open_container(movie.path, MOVIE_FORMATS) as file:
        _read_only(file, index)
        stream = next(stream for stream in file.streams.audio if stream.index == index)
        jitter_s = _VORBIS_JITTER_S if "vorbis" in stream.codec_context.name else _JITTER_S
        edits = cuts_of(movie.path, stream)
        frames = edited_sound(movie.path, index, edits) if edits else _decoded(file.demux(stream))
        for run in _runs(frames, jitter_s):
            first = next(run)
            at = round((_time_s(first) - movie.origin_s) * sample_rate)
            resampler = av.AudioResampler("flt", "mono" if first.layout.nb_channels == 1 else "stereo", sample_rate)
            for frame in chain([first], run, [None]):
                for part in filter(None, resampler.resample(frame)):
                    yield at, np.asarray(part.to_ndarray(), np.float32).reshape(part.samples, -1)
                    at += part.samples


def _decoded(packets: Iterator[av.Packet]) -> Iterator[av.AudioFrame]:
    """What cannot be decoded before the first sound or after the last is a tag, or a part of a block."""
    has_begun = False
    fault = None
    for packet in packets:
        try:
            frames = [frame for frame in packet.decode() if isinstance(frame, av.AudioFrame)]
        except av.error.FFmpegError as error:
            fault = error if has_begun else None
            continue
        if frames and fault:
            raise fault
        has_begun |= bool(frames)
        yield from frames


def _runs(frames: Iterator[av.AudioFrame], jitter_s: Fraction) -> Iterator[Iterator[av.AudioFrame]]:
    """Stretches with no jump in time and no change of format."""
    number = 0
    due_s = Fraction(0)
    shape = None

    def run_of(frame: av.AudioFrame) -> int:
        nonlocal number, due_s, shape
        now = frame.format.name, frame.layout.name, frame.sample_rate
        if now != shape or (frame.pts is not None and abs(_time_s(frame) - due_s) > jitter_s):
            number += 1
            due_s = _time_s(frame)
        shape = now
        due_s += Fraction(frame.samples, frame.sample_rate)
        return number

    return (run for _, run in groupby(frames, run_of))


def _time_s(frame: av.AudioFrame) -> Fraction:
    return (frame.pts or 0) * (frame.time_base or Fraction(0))


def _read_only(file: InputContainer, index: int) -> None:
    for stream in file.streams:
        if stream.index != index:
            stream.discard = Discard.all
