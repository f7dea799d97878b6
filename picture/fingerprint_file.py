"""A fingerprint on the disk.

The file holds, in order: a header with the format's version; the luma, chroma and guide arrays, little-endian; a JSON
record; that record's length; and a checksum of all before it. Only the header is needed to begin, so it can be
written while the movie is read.
"""

import json
import mmap
import os
import struct
from collections.abc import Iterable
from fractions import Fraction
from math import prod
from pathlib import Path
from typing import BinaryIO

import numpy as np
import xxhash
from pydantic import BaseModel, NonNegativeInt

from ..store.unchanged import while_unchanged
from ..timeline.timecode import RATES
from .fingerprint import CHROMA_HEIGHT, CHROMA_WIDTH, HEIGHT, WIDTH, Fingerprint

FORMAT_VERSION = 1
SUFFIX = ".fingerprint"
_HEADER = struct.pack("<20sI40x", b"Hitpoint fingerprint", FORMAT_VERSION)
_LENGTH = struct.Struct("<Q")
_SUM_BYTES = 16
_BLOCK_BYTES = 1 << 20
_LUMA = (HEIGHT, WIDTH)
_CHROMA = (2, CHROMA_HEIGHT, CHROMA_WIDTH)


class Facts(BaseModel):
    """All of a fingerprint but its arrays."""

    digest: str
    name: str
    rate: str | None
    stamp_s: tuple[int, int] | None
    aspect: float
    notes: tuple[str, ...]
    frames: NonNegativeInt
    guide_samples: NonNegativeInt
    code_version: str
    """Of the code that read the movie."""


class Writer:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._sum = xxhash.xxh3_128()
        self.write(_HEADER)

    def write(self, data: bytes) -> None:
        self._sum.update(data)
        self._file.write(data)

    def finish(self, facts: Facts) -> None:
        record = json.dumps(facts.model_dump()).encode()  # A file's name need not be valid Unicode.
        self.write(record + _LENGTH.pack(len(record)))
        self._file.write(self._sum.digest())
        self._file.flush()


def write_fingerprint(file: BinaryIO, fingerprint: Fingerprint, code_version: str) -> None:
    writer = Writer(file)
    for array, kind in ((fingerprint.luma, "u1"), (fingerprint.chroma, "u1"), (fingerprint.guide, "<i2")):
        rows = _BLOCK_BYTES // prod(array.shape[1:])
        for first in range(0, len(array), rows):
            writer.write(array[first : first + rows].astype(kind, copy=False).tobytes())
    facts = Facts(
        digest=fingerprint.digest,
        name=fingerprint.name,
        rate=fingerprint.rate and fingerprint.rate.name,
        stamp_s=None if fingerprint.stamp_s is None else fingerprint.stamp_s.as_integer_ratio(),
        aspect=fingerprint.aspect,
        notes=fingerprint.notes,
        frames=len(fingerprint.luma),
        guide_samples=len(fingerprint.guide),
        code_version=code_version,
    )
    writer.finish(facts)


def facts_if_whole(path: Path) -> Facts | None:
    """Reads the whole file. None if it is missing, damaged, or of another format version."""
    try:
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(0)
            if file.read(len(_HEADER)) != _HEADER:
                return None
            checksum = xxhash.xxh3_128(_HEADER)
            for block in blocks_of(file, size - len(_HEADER) - _SUM_BYTES):
                checksum.update(block)
            return facts_in(file) if file.read() == checksum.digest() else None
    except (OSError, ValueError):
        return None


checked_facts = while_unchanged(facts_if_whole)


def read_fingerprint(path: Path) -> Fingerprint | None:
    """None if it is missing, damaged, or of another format version."""
    if not checked_facts(path):
        return None
    try:
        with path.open("rb") as file:
            return mapped(file)
    except FileNotFoundError:
        return None


def facts_in(file: BinaryIO) -> Facts:
    end = file.seek(-_LENGTH.size - _SUM_BYTES, os.SEEK_END)
    (length,) = _LENGTH.unpack(file.read(_LENGTH.size))
    start = file.seek(end - length)
    facts = Facts.model_validate(json.loads(file.read(length)))
    arrays = facts.frames * (prod(_LUMA) + prod(_CHROMA)) + 2 * facts.guide_samples
    if len(_HEADER) + arrays != start or (facts.rate and facts.rate not in RATES):
        raise ValueError("The record does not describe the arrays.")
    return facts


def mapped(file: BinaryIO) -> Fingerprint:
    """Its arrays are read-only, and stay on the disk until they are used. The file may be closed."""
    facts = facts_in(file)
    content = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
    ends = np.cumsum([len(_HEADER), facts.frames * prod(_LUMA), facts.frames * prod(_CHROMA), 2 * facts.guide_samples])
    _, luma, chroma, guide, _ = np.split(content, ends)
    return Fingerprint(
        facts.digest,
        facts.name,
        RATES[facts.rate] if facts.rate else None,
        Fraction(*facts.stamp_s) if facts.stamp_s else None,
        luma.reshape(-1, *_LUMA),
        chroma.reshape(-1, *_CHROMA),
        facts.aspect,
        guide.view("<i2"),
        facts.notes,
    )


def blocks_of(file: BinaryIO, size: int) -> Iterable[bytes]:
    """The next `size` bytes."""
    return (file.read(min(_BLOCK_BYTES, size - first)) for first in range(0, size, _BLOCK_BYTES))
