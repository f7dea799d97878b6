"""Puts a picture's packets and blocks of sound into one file, in step."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import av.error
from av.container import OutputContainer

from ...dsp.audio import Audio
from .containers import Container


@contextmanager
def new_movie(path: Path, container: Container, **options: str) -> Iterator[OutputContainer]:
    """`options` are those of FFmpeg's muxer. A failure to write is an `OSError`."""
    file = av.open(f"file:{path.absolute()}", "w", container.format, container_options=options)
    try:
        yield file
    except BaseException:
        with suppress(av.error.FFmpegError):  # It would hide the cause.
            file.close()
        raise
    file.close()


def interleave(
    file: OutputContainer, container: Container, picture: Iterable[av.Packet], sound: Iterable[Audio], sample_rate: int
) -> None:
    """`sound` is stereo, and starts at the picture's time 0. Neither runs more than a block ahead of the other."""
    stream = cast(av.AudioStream, file.add_stream(container.sound_codec, container.sound_rate(sample_rate)))
    stream.layout = "stereo"
    stream.bit_rate = container.sound_bit_rate
    file.start_encoding()
    frames = _frames(sound, sample_rate)
    frame = next(frames, None)
    for packet in picture:
        while frame is not None and (frame.time or 0) <= (packet.dts or 0) * packet.time_base:
            file.mux(stream.encode(frame))
            frame = next(frames, None)
        file.mux(packet)
    while frame is not None:
        file.mux(stream.encode(frame))
        frame = next(frames, None)
    file.mux(stream.encode())


def _frames(sound: Iterable[Audio], sample_rate: int) -> Iterator[av.AudioFrame]:
    at = 0
    for block in sound:
        frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), "flt", "stereo")
        frame.sample_rate = sample_rate
        frame.time_base = Fraction(1, sample_rate)
        frame.pts = at
        at += len(block)
        yield frame
