"""Walks the pages of an Ogg file, and joins them into packets."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_HEAD_BYTES = 27
_END_OF_STREAM = 4
_FULL_SEGMENT = 255


class Page(NamedTuple):
    segments: bytes
    """The size of each."""
    body: bytes
    whole: bool
    last: bool
    """Whether it is marked as the end of its stream."""


def pages(file: BinaryIO) -> Iterator[Page]:
    """Up to the end of the file, or to whatever follows the pages."""
    file.seek(0)
    while (head := file.read(_HEAD_BYTES)) and b"OggS".startswith(head[:4]):
        if len(head) < _HEAD_BYTES:
            yield Page(b"", b"", whole=False, last=False)
            return
        segments = file.read(head[-1])
        body = file.read(sum(segments))
        whole = len(segments) == head[-1] and len(body) == sum(segments)
        yield Page(segments, body, whole, bool(head[5] & _END_OF_STREAM))


def packets(file: BinaryIO) -> Iterator[bytes]:
    """The whole packets of a file that holds one stream."""
    packet = bytearray()
    for page in pages(file):
        at = 0
        for size in page.segments:
            packet += page.body[at : at + size]
            at += size
            if size < _FULL_SEGMENT:
                yield bytes(packet)
                packet.clear()
