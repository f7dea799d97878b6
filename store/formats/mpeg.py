"""Counts the frames of an MP3 or MP2 file, and reads the Xing header that an encoder may put in the first."""

from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from .id3 import tag_bytes

_KBPS = {
    (True, 1): (0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448, 0),
    (True, 2): (0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 0),
    (True, 3): (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    (False, 1): (0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256, 0),
    (False, 2): (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
    (False, 3): (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
}
"""By whether it is MPEG-1, and by layer."""
_RATES = (44100, 48000, 32000, 0)
_RATE_DIVISORS = (4, 0, 2, 1)
_XING_FIELD_BYTES = (4, 4, 100, 4)
"""Frames, bytes, seek table and quality. A flag says whether each is there."""
_LAME_DELAY_AT = 21
_MOST_JUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class Stream:
    samples: int
    """In the whole frames that were found, for one channel."""
    declared_samples: int | None
    read_to_end: bool
    """False if something that is no frame stopped the count, such as a closing tag."""
    ends_mid_frame: bool
    gapless: bool
    """Whether it states the encoder's delay, so that a decoder can drop it."""


class _Frame(NamedTuple):
    size: int
    samples: int
    xing_at: int


def read_stream(file: BinaryIO) -> Stream | None:
    """None if no frame is found, as with the free bit rate, whose frames do not state their size."""
    file.seek(0)
    start = 0
    while size := tag_bytes(file.read(10)):
        start = file.seek(start + size)
    file.seek(start)
    data = file.read()
    at = next((at for at in range(min(len(data), _MOST_JUNK_BYTES)) if _starts_stream(data, at)), None)
    if at is None or not (first := _frame(data, at)):
        return None
    declared_samples = None
    gapless = False
    xing = data[at + first.xing_at : at + first.size]
    if xing[:4] in (b"Xing", b"Info"):
        flags = int.from_bytes(xing[4:8])
        declared_samples = int.from_bytes(xing[8:12]) * first.samples * (flags & 1) or None
        lame = xing[8 + sum(size for bit, size in enumerate(_XING_FIELD_BYTES) if flags >> bit & 1) :]
        gapless = bool(declared_samples) and any(lame[:1]) and any(lame[_LAME_DELAY_AT : _LAME_DELAY_AT + 3])
        at += first.size
    samples = 0
    while (frame := _frame(data, at)) and at + frame.size <= len(data):
        samples += frame.samples
        at += frame.size
    rest = data[at : at + 4]
    ends_mid_frame = frame is not None or (len(rest) < 4 and rest[:1] == b"\xff")
    return Stream(samples, declared_samples, ends_mid_frame or not rest, ends_mid_frame, gapless)


def _starts_stream(data: bytes, at: int) -> bool:
    frame = _frame(data, at)
    return frame is not None and (at + frame.size + 4 > len(data) or _frame(data, at + frame.size) is not None)


def _frame(data: bytes, at: int) -> _Frame | None:
    head = int.from_bytes(data[at : at + 4])
    divisor = _RATE_DIVISORS[head >> 19 & 3]
    layer = 4 - (head >> 17 & 3)
    if head >> 21 != 0x7FF or not divisor or layer == 4:
        return None
    mpeg_1 = divisor == 1
    kbps = _KBPS[mpeg_1, layer][head >> 12 & 15]
    rate = _RATES[head >> 10 & 3] // divisor
    if not kbps or not rate:
        return None
    samples = 384 if layer == 1 else 1152 if mpeg_1 or layer == 2 else 576
    slot_bytes = 4 if layer == 1 else 1
    slots = samples * kbps * 125 // rate // slot_bytes + (head >> 9 & 1)
    mono = head >> 6 & 3 == 3
    side_info_bytes = (17 if mono else 32) if mpeg_1 else (9 if mono else 17)
    return _Frame(slots * slot_bytes, samples, 4 + side_info_bytes)
