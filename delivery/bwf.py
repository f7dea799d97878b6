"""The chunks of a Broadcast Wave file: EBU Tech 3285 `bext`, iXML, and labelled cue points."""

import hashlib
import re
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from xml.sax.saxutils import escape

from ..schema.text import ascii_only, one_line
from ..timeline.timecode import FrameRate

_PCM = 1
_FLOAT = 3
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


def reel_name(cue_id: str, content: str, taken: set[str]) -> str:
    """Eight ASCII characters, added to `taken`: the end of the cue's id, then a hash of the clip's `content`.

    An NLE relinks by reel and timecode, so a clip that moved or changed must not keep its old reel.
    """
    prefix = re.sub(r"[^A-Z0-9]", "", ascii_only(cue_id).upper())[-4:] or "HP"
    hashes = (hashlib.sha256(f"{attempt} {content}".encode()).hexdigest().upper() for attempt in count())
    reel = next(name for digest in hashes if (name := f"{prefix}{digest}"[:8]) not in taken)
    taken.add(reel)
    return reel


def wav_ends(stamp: Stamp, *, frames: int, sample_rate: int, channels: int, bits: int) -> tuple[bytes, bytes]:
    """What goes before and after the samples of a file. 32 bits means float."""
    frame_bytes = channels * bits // 8
    kind = _FLOAT if bits == 32 else _PCM
    fields = struct.pack("<HHIIHH", kind, channels, sample_rate, sample_rate * frame_bytes, frame_bytes, bits)
    head = _chunk(b"fmt ", fields + (b"\0\0" if kind == _FLOAT else b""))
    if kind == _FLOAT:
        head += _chunk(b"fact", struct.pack("<I", frames))
    head += _chunk(b"bext", _bext(stamp, sample_rate, channels, bits)) + _chunk(
        b"iXML", _ixml(stamp, sample_rate, bits)
    )
    head += b"data" + struct.pack("<I", frames * frame_bytes)
    tail = bytes(frames * frame_bytes % 2) + _cue_chunks(stamp.cues)
    return b"RIFF" + struct.pack("<I", 4 + len(head) + frames * frame_bytes + len(tail)) + b"WAVE" + head, tail


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def _even(text: str, filler: bytes) -> bytes:
    """Some readers lose their way after a chunk of odd length."""
    body = text.encode()
    return body + filler * (len(body) % 2)


def _bext(stamp: Stamp, sample_rate: int, channels: int, bits: int) -> bytes:
    texts = (ascii_only(stamp.note), "Hitpoint", stamp.reel, *datetime.now().isoformat(" ", "seconds").split())
    fixed = struct.pack("<256s32s32s10s8sQH254x", *(text.encode() for text in texts), stamp.time_reference, 1)
    return fixed + _even(f"A=PCM,F={sample_rate},W={bits},M={_MODES.get(channels, 'multitrack')},T=Hitpoint\r\n", b"\0")


def _ixml(stamp: Stamp, sample_rate: int, bits: int) -> bytes:
    speed: dict[str, object] = {}
    if rate := stamp.rate:
        fps = f"{rate.fps.numerator}/{rate.fps.denominator}"
        speed = dict.fromkeys(("MASTER_SPEED", "CURRENT_SPEED", "TIMECODE_RATE"), fps)
        speed["TIMECODE_FLAG"] = "DF" if rate.dropped else "NDF"
    speed |= {"FILE_SAMPLE_RATE": sample_rate, "AUDIO_BIT_DEPTH": bits, "TIMESTAMP_SAMPLE_RATE": sample_rate}
    speed["TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_HI"] = stamp.time_reference >> 32
    speed["TIMESTAMP_SAMPLES_SINCE_MIDNIGHT_LO"] = stamp.time_reference & 0xFFFFFFFF
    about = _elements({"PROJECT": stamp.project, "TAPE": stamp.reel, "NOTE": stamp.note})
    body = f"<BWFXML><IXML_VERSION>1.61</IXML_VERSION>{about}<SPEED>{_elements(speed)}</SPEED></BWFXML>"
    return _even(f'<?xml version="1.0" encoding="UTF-8"?>\n{body}', b" ")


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
