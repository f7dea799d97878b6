"""Mixes all of a file's sound to the mono guide, on the disk, each stream at its own time."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import sqrt
from pathlib import Path
from typing import BinaryIO

import av
import av.error
import numpy as np

from ...store.formats.container import unusable
from ...store.formats.edit_lists import cuts_of
from ...store.formats.edited import edited_sound
from .downsampling import Downsampler
from .picture_track import is_for_decoder, refuse_if_long

_WEIGHTS = np.array([1, 0.7], np.float32)
"""Of neighbouring channels. With equal weights, a pair with one side's polarity reversed would cancel."""
_SAMPLE_TYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}
_SAMPLE_RATES = range(1_000, 768_001)
_BLOCK = 1 << 16
_FLOAT_BYTES = 4
_FULL_SCALE = 32_767
_JITTER_S = 0.005
_VORBIS_JITTER_S = 0.05
"""Writers disagree on which part of a Vorbis block its stamp names."""
_MILLISECOND = Fraction(1, 1000)


class Mixdown:
    def __init__(self, path: Path, streams: list[av.AudioStream], origin_s: Fraction, scratch: BinaryIO) -> None:
        """`origin_s` is the time stamp of the guide's sample 0. `scratch` is an empty file."""
        self._path = path
        self._scratch = scratch
        self._edits = {stream.index: edits for stream in streams if (edits := cuts_of(path, stream))}
        self._streams: dict[int, _Stream] = {}
        channels = 0
        for stream in streams:
            self._streams[stream.index] = _Stream(path, stream, origin_s, channels, self._add)
            channels += stream.channels
        # Mono, and the same sound on both sides of a pair, keep their level. More channels add up by their power.
        self._gain = 1 / (float(_WEIGHTS.mean()) * sqrt(2 * channels)) if channels > 1 else 1.0

    @property
    def end_s(self) -> Fraction:
        """Where the sound that was fed so far ends."""
        return max((stream.end_s for stream in self._streams.values()), default=Fraction(0))

    @property
    def heard_s(self) -> Fraction:
        """How much sound the longest stream held, without its gaps."""
        return max((stream.heard_s for stream in self._streams.values()), default=Fraction(0))

    def feed(self, packet: av.Packet) -> None:
        """It passes over the streams that `read_edited` reads."""
        if is_for_decoder(packet) and packet.stream.index not in self._edits:
            self._streams[packet.stream.index].feed(packet)

    def read_edited(self) -> None:
        """Adds the streams that have cuts in their edit lists."""
        for index, edits in self._edits.items():
            self._streams[index].take(edited_sound(self._path, index, edits))

    def guide(self, samples: int) -> Iterator[np.ndarray]:
        """In blocks, cut or filled with silence to that length."""
        for stream in self._streams.values():
            stream.end_passage()
        for first in range(0, samples, _BLOCK):
            mixed = np.nan_to_num(self._read(first, min(_BLOCK, samples - first)))
            yield np.rint(np.clip(mixed * self._gain, -1, 1) * _FULL_SCALE).astype("<i2")

    def _add(self, first: int, samples: np.ndarray) -> None:
        samples = samples[max(0, -first) :]
        first = max(0, first)
        mixed = self._read(first, len(samples)) + samples
        self._scratch.seek(first * _FLOAT_BYTES)
        self._scratch.write(mixed.tobytes())

    def _read(self, first: int, count: int) -> np.ndarray:
        self._scratch.seek(first * _FLOAT_BYTES)
        return np.frombuffer(self._scratch.read(count * _FLOAT_BYTES).ljust(count * _FLOAT_BYTES, b"\0"), np.float32)


class _Stream:
    """Samples are counted, which is finer than a time stamp. A stamp that is well off the count starts a passage."""

    def __init__(
        self,
        path: Path,
        stream: av.AudioStream,
        origin_s: Fraction,
        channel: int,
        add: Callable[[int, np.ndarray], None],
    ) -> None:
        self._path = path
        self._origin_s = origin_s
        self._first_channel = channel
        self._add = add
        self._tick_s = stream.time_base or Fraction(1)
        self._jitter_s = _VORBIS_JITTER_S if "vorbis" in stream.codec_context.name else _JITTER_S
        self._downsampler: Downsampler | None = None
        self._blocks: list[np.ndarray] = []
        self._sample_rate = 1
        self._start_s = Fraction(0)
        self._samples = 0
        self._passed_on = 0
        self._earlier_s = Fraction(0)
        self._is_broken = False

    @property
    def end_s(self) -> Fraction:
        return self._start_s + Fraction(self._samples, self._sample_rate)

    @property
    def heard_s(self) -> Fraction:
        return self._earlier_s + Fraction(self._samples, self._sample_rate)

    def feed(self, packet: av.Packet) -> None:
        """What cannot be decoded before the first sound or after the last is a tag, or a part of a block."""
        try:
            frames: list[av.AudioFrame] = packet.decode()  # pyright: ignore[reportAssignmentType]
        except av.error.FFmpegError:
            self._is_broken = self._downsampler is not None
            return
        self.take(frames)

    def take(self, frames: Iterable[av.AudioFrame]) -> None:
        for frame in frames:
            if self._is_broken or frame.sample_rate not in _SAMPLE_RATES:
                at_s = max(0.0, float(self.end_s))
                raise unusable(self._path, f"is damaged: its sound cannot be decoded about {at_s:.1f} s from its start")
            if not self._continues(frame):
                self._start_passage(frame)
            self._blocks.append(_mono(frame, self._first_channel))
            self._samples += frame.samples
            if self._samples - self._passed_on >= _BLOCK:
                self._pass_on()

    def end_passage(self) -> None:
        self._pass_on(last=True)
        self._downsampler = None

    def _continues(self, frame: av.AudioFrame) -> bool:
        if self._downsampler is None or frame.sample_rate != self._sample_rate:
            return False
        counted_s = float(self._origin_s) + float(self._start_s) + self._samples / self._sample_rate
        return (
            frame.pts is None or abs(frame.pts * float(frame.time_base or self._tick_s) - counted_s) <= self._jitter_s
        )

    def _start_passage(self, frame: av.AudioFrame) -> None:
        self.end_passage()
        start_s = self.end_s if frame.pts is None else frame.pts * (frame.time_base or self._tick_s) - self._origin_s
        # Matroska rounds to milliseconds, and an encoder's delay is a whole number of its blocks.
        block_s = Fraction(frame.samples or 1, frame.sample_rate)
        delay_s = round(start_s / block_s) * block_s
        if self._tick_s == _MILLISECOND and abs(delay_s - start_s) <= _MILLISECOND / 2:
            start_s = delay_s
        self._earlier_s = self.heard_s
        self._start_s = start_s
        self._sample_rate = frame.sample_rate
        self._samples = self._passed_on = 0
        self._downsampler = Downsampler(frame.sample_rate, start_s)

    def _pass_on(self, *, last: bool = False) -> None:
        if self._downsampler:
            refuse_if_long(self._path, self.end_s)
            self._add(*self._downsampler.take(np.concatenate([np.zeros(0, np.float32), *self._blocks]), last=last))
            self._blocks = []
            self._passed_on = self._samples


def _mono(frame: av.AudioFrame, first_channel: int) -> np.ndarray:
    """Every channel counts, whatever it is called: a guide's fourth is as likely to be music as an LFE."""
    kind = np.dtype(_SAMPLE_TYPES[frame.format.name.removesuffix("p")])
    count = frame.layout.nb_channels
    if frame.format.is_planar:
        channels = [np.frombuffer(plane, kind, frame.samples) for plane in frame.planes[:count]]  # pyright: ignore[reportCallIssue, reportArgumentType]
    else:
        channels = np.frombuffer(frame.planes[0], kind, frame.samples * count).reshape(-1, count).T  # pyright: ignore[reportCallIssue, reportArgumentType]
    full_scale = 1 if kind.kind == "f" else 2.0 ** (8 * kind.itemsize - 1)
    mono = np.zeros(frame.samples, np.float32)
    for number, channel in enumerate(channels, first_channel):
        centred = channel - np.float32(full_scale) if kind.kind == "u" else channel
        mono += centred * (_WEIGHTS[number % 2] / np.float32(full_scale))
    return mono
