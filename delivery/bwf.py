"""The chunks of a Broadcast Wave file: EBU Tech 3285 `bext`, Tech 3306 `ds64`, iXML, and labelled cue points."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID
from xml.sax.saxutils import escape

from ..schema.layouts import LAYOUT_OF_COUNT
from ..schema.text import ascii_only, one_line
from ..timeline.timecode import FrameRate

_PCM = 1
_FLOAT = 3
_EXTENSIBLE = 0xFFFE
_SUBFORMAT = "{:08x}-0000-0010-8000-00aa00389b71"
_CHUNK_HEAD_BYTES = 8
_SEE_DS64 = 0xFFFFFFFF
_DS64 = struct.Struct("<QQQI")
"""The sizes of the file and of its data, its frames, and the length of a table of other large chunks."""
_MODES = {1: "mono", 2: "stereo"}


@dataclass(frozen=True)
class Stamp:
    time_reference: int
    """Samples from midnight to the file's first sample."""
    rate: FrameRate | None = None
    project: str = ""
    note: str = ""
    reel: str = ""
    cues: Sequence[tuple[int, str]] = ()
    """Labelled points, in samples from the file's start."""
    made: datetime = field(default_factory=datetime.now)
    channel: tuple[int, str] | None = None
    """For one mono file of a set: its channel's index in the layout, and its name."""


def wav_ends(stamp: Stamp, *, frames: int, sample_rate: int, channels: int, bits: int) -> tuple[bytes, bytes]:
    """What goes before and after the samples of a file. 32 bits means float. A file too large for RIFF is RF64."""
    data_bytes = frames * channels * bits // 8
    head = _chunk(b"fmt ", _format(sample_rate, channels, bits))
    if bits == 32:
        head += _chunk(b"fact", struct.pack("<I", frames))
    head += _chunk(b"bext", _bext(stamp, sample_rate, channels, bits))
    head += _chunk(b"iXML", _ixml(stamp, sample_rate, channels, bits))
    tail = bytes(data_bytes % 2) + _cue_chunks(stamp.cues)
    size = len(b"WAVE") + len(head) + _CHUNK_HEAD_BYTES + data_bytes + len(tail)
    if size < _SEE_DS64:
        return b"RIFF" + struct.pack("<I", size) + b"WAVE" + head + b"data" + struct.pack("<I", data_bytes), tail
    sizes = _chunk(b"ds64", _DS64.pack(size + _CHUNK_HEAD_BYTES + _DS64.size, data_bytes, frames, 0))
    unsaid = struct.pack("<I", _SEE_DS64)
    return b"RF64" + unsaid + b"WAVE" + sizes + head + b"data" + unsaid, tail


def _format(sample_rate: int, channels: int, bits: int) -> bytes:
    """Surround needs WAVE_FORMAT_EXTENSIBLE for its mask. Mono and stereo keep the form that every reader knows."""
    frame_bytes = channels * bits // 8
    kind = _FLOAT if bits == 32 else _PCM
    shape = struct.pack("<HIIHH", channels, sample_rate, sample_rate * frame_bytes, frame_bytes, bits)
    if channels in _MODES:
        return struct.pack("<H", kind) + shape + (b"\0\0" if kind == _FLOAT else b"")
    extension = struct.pack("<HI", bits, LAYOUT_OF_COUNT[channels].mask) + UUID(_SUBFORMAT.format(kind)).bytes_le
    return struct.pack("<H", _EXTENSIBLE) + shape + struct.pack("<H", len(extension)) + extension


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def _even(text: str, filler: bytes) -> bytes:
    """Some readers lose their way after a chunk of odd length."""
    body = text.encode()
    return body + filler * (len(body) % 2)


def _bext(stamp: Stamp, sample_rate: int, channels: int, bits: int) -> bytes:
    texts = (ascii_only(stamp.note), "Hitpoint", stamp.reel, *stamp.made.isoformat(" ", "seconds").split())
    fixed = struct.pack("<256s32s32s10s8sQH254x", *(text.encode() for text in texts), stamp.time_reference, 1)
    return fixed + _even(f"A=PCM,F={sample_rate},W={bits},M={_MODES.get(channels, 'multitrack')},T=Hitpoint\r\n", b"\0")


def _ixml(stamp: Stamp, sample_rate: int, channels: int, bits: int) -> bytes:
    speed: dict[str, object] = {}
    if rate := stamp.rate:
        fps = f"{rate.fps.numerator}/{rate.fps.denominator}"
        speed = dict.fromkeys(("MASTER_SPEED", "CURRENT_SPEED", "TIMECODE_RATE"), fps)
        speed["TIMECODE_FLAG"] = "DF" if rate.dropped else "NDF"
    speed |= {"FILE_SAMPLE_RATE": sample_rate, "AUDIO_BIT_DEPTH": bits, "TIMESTAMP_SAMPLE_RATE": sample_rate}
    speed["TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_HI"] = stamp.time_reference >> 32
    speed["TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO"] = stamp.time_reference & 0xFFFFFFFF
    about = _elements({"PROJECT": stamp.project, "TAPE": stamp.reel, "NOTE": stamp.note})
    tracks = _track_list(stamp, channels)
    body = f"<BWFXML><IXML_VERSION>1.61</IXML_VERSION>{about}<SPEED>{_elements(speed)}</SPEED>{tracks}</BWFXML>"
    return _even(f'<?xml version="1.0" encoding="UTF-8"?>\n{body}', b" ")


def _track_list(stamp: Stamp, channels: int) -> str:
    if channels in _MODES and not stamp.channel:
        return ""
    named = [stamp.channel] if stamp.channel else enumerate(LAYOUT_OF_COUNT[channels].channels)
    tracks = "".join(
        f"<TRACK>{_elements({'CHANNEL_INDEX': index + 1, 'INTERLEAVE_INDEX': place, 'NAME': name})}</TRACK>"
        for place, (index, name) in enumerate(named, 1)
    )
    return f"<TRACK_LIST><TRACK_COUNT>{channels}</TRACK_COUNT>{tracks}</TRACK_LIST>"


def _elements(values: Mapping[str, object]) -> str:
    texts = {tag: escape(one_line(value)) if isinstance(value, str) else value for tag, value in values.items()}
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in texts.items())


def _cue_chunks(cues: Sequence[tuple[int, str]]) -> bytes:
    if not cues:
        return b""
    points = [struct.pack("<I", len(cues))]
    labels = [b"adtl"]
    for number, (sample, label) in enumerate(sorted(cues), 1):
        points.append(struct.pack("<II4sIII", number, sample, b"data", 0, 0, sample))
        labels.append(_chunk(b"labl", struct.pack("<I", number) + one_line(label).encode() + b"\0"))
    return _chunk(b"cue ", b"".join(points)) + _chunk(b"LIST", b"".join(labels))
