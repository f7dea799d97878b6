"""Plays a MOV or MP4 track edit by edit, from what is stored in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain
from math import floor
from pathlib import Path

import av
import av.error
from av.container import InputContainer
from av.stream import Discard, Stream

from ..progress import stop_if_asked
from .container import open_container, unusable
from .edit_lists import Edit

_RUN_UP_S = Fraction(1, 4)
"""A block of coded sound overlaps those before it, so decoding starts this much early."""


@contextmanager
def open_stored(path: Path, index: int) -> Iterator[InputContainer]:
    """Only the stream `index` is read, with the time stamps that an edit's `source_s` refers to."""
    with open_container(path, ("mov",), ignore_editlist="1") as container:
        for stream in container.streams:
            stream.discard = Discard.default if stream.index == index else Discard.all
        yield container


def packets_from(container: InputContainer, stream: Stream, source_s: Fraction) -> Iterator[av.Packet]:
    """From a key frame that is shown at or before `source_s`. FFmpeg seeks by when a frame is decoded."""
    wanted = floor(source_s / (stream.time_base or 1))
    back = 0
    while True:
        container.seek(max(0, wanted - back), stream=stream)
        packets = container.demux(stream)
        first = next(packets)
        if back >= wanted or (first.pts is not None and first.pts <= wanted):
            break
        back = 2 * back + max(1, first.duration or 0)
    for packet in chain([first], packets):
        stop_if_asked()
        if packet.is_corrupt:
            raise av.error.InvalidDataError(0, "a packet is incomplete")
        if packet.size or packet.pts is None:
            yield packet


def edited_sound(path: Path, index: int, edits: Sequence[Edit]) -> Iterator[av.AudioFrame]:
    """Cut to the sample, with time stamps on the movie's clock."""
    with open_stored(path, index) as container:
        stream = next(stream for stream in container.streams.audio if stream.index == index)
        rate = stream.sample_rate
        tick_samples = (stream.time_base or 1) * rate
        for edit in edits:
            at = round(edit.at_s * rate)
            start = round(edit.source_s * rate)
            stop = start + round(edit.end_s * rate) - at
            packets = packets_from(container, stream, edit.source_s - _RUN_UP_S)
            first = None
            for frame in chain.from_iterable(map(stream.decode, packets)):
                if frame.sample_rate != rate:
                    raise unusable(path, "changes its sample rate midway")
                stamped = round((frame.pts or 0) * tick_samples)
                # The count is finer than a clock that is slower than the samples.
                if first is None or (frame.pts is not None and abs(stamped - first) > tick_samples):
                    first = stamped
                if (begin := max(start, first)) < (end := min(stop, first + frame.samples)):
                    yield _part(frame, begin - first, end - first, at + begin - start)
                first += frame.samples
                if first >= stop:
                    break


def _part(frame: av.AudioFrame, start: int, stop: int, at: int) -> av.AudioFrame:
    part = av.AudioFrame(frame.format.name, frame.layout, stop - start)  # pyright: ignore[reportArgumentType]
    channels = frame.layout.nb_channels
    size = frame.format.bytes * (1 if frame.format.is_planar else channels)
    for source, target in zip(frame.planes[:channels], part.planes, strict=False):
        memoryview(target)[: part.samples * size] = memoryview(source)[start * size : stop * size]  # pyright: ignore[reportArgumentType]
    part.sample_rate = frame.sample_rate
    part.time_base = Fraction(1, frame.sample_rate)
    part.pts = at
    return part
