"""Walks the elements of a Matroska or WebM file."""

import os
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from ..progress import stop_if_asked

MAGIC = b"\x1a\x45\xdf\xa3"
_SEGMENT = 0x18538067
_CLUSTER = 0x1F43B675
_BLOCK_GROUP = 0xA0
_SIMPLE_BLOCK = 0xA3
_SHORT_NAMES = {_SIMPLE_BLOCK, _BLOCK_GROUP, 0xA7, 0xAB, 0xAF, 0xBF, 0xE7, 0xEC, 0x5854}
"""What a cluster may hold, with the checksum and the padding that may stand anywhere."""
_LONG_NAMES = range(0x10000000, 0x20000000)
"""The header, the segment and its parts."""


class _Element(NamedTuple):
    name: int
    """0 where there is none."""
    start: int
    end: int | None
    """None for an element of unknown length, as a live recording has."""


def declared_bytes(file: BinaryIO, size: int) -> int:
    """The least size that the file's elements ask for."""
    end = 0
    for element in _elements(file, size, into=()):
        if not _is_known(element):
            return 0
        end = element.end or 0
        if element.name == _SEGMENT and end:
            break
    return end


def first_damage(file: BinaryIO) -> int | None:
    """The first byte at which the chain of clusters and blocks is broken."""
    size = file.seek(0, os.SEEK_END)
    end = size
    for element in _elements(file, size, into=(_SEGMENT, _CLUSTER)):
        if element.start >= end:
            break
        if not _is_known(element) or (element.end or 0) > end:
            return element.start
        if element.name == _CLUSTER:
            stop_if_asked()
        if element.name == _SEGMENT:
            end = element.end or size
    return None


def _is_known(element: _Element) -> bool:
    return element.name in _SHORT_NAMES or element.name in _LONG_NAMES


def _elements(file: BinaryIO, size: int, into: tuple[int, ...]) -> Iterator[_Element]:
    """Those of unknown length, and those named in `into`, are entered. Any other is stepped over."""
    at = 0
    while at < size:
        file.seek(at)
        name, name_bytes = _number(file)
        marked, length_bytes = _number(file)
        if not name_bytes or not length_bytes:
            yield _Element(0, at, None)
            return
        body = at + name_bytes + length_bytes
        unknown = (1 << 7 * length_bytes) - 1
        end = None if marked & unknown == unknown else body + (marked & unknown)
        yield _Element(name, at, end)
        at = body if end is None or name in into else end


def _number(file: BinaryIO) -> tuple[int, int]:
    """Its value with the mark of its length, and its length. The length is 0 if there is no number."""
    first = file.read(1)
    if not any(first):
        return 0, 0
    length = 9 - first[0].bit_length()
    return int.from_bytes(first + file.read(length - 1)), length
