"""Reads the `NAME=text` comments of a FLAC, Ogg Vorbis or Opus file."""

from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from .id3 import tag_bytes
from .ogg import packets

_MOST_BLOCKS = 256
_MOST_COMMENTS = 1000
_COMMENT_BLOCK = 4
_LAST_BLOCK = 0x80


def comments(file: BinaryIO) -> Iterator[tuple[str, str]]:
    """Each name and its text. A file of another kind has none."""
    block = _flac_block(file) or _ogg_packet(file)
    vendor_bytes = int.from_bytes(block[:4], "little")
    at = 8 + vendor_bytes
    for _ in range(min(int.from_bytes(block[at - 4 : at], "little"), _MOST_COMMENTS)):
        end = at + 4 + int.from_bytes(block[at : at + 4], "little")
        name, _, text = block[at + 4 : end].decode(errors="replace").partition("=")
        yield name, text
        at = end


def _flac_block(file: BinaryIO) -> bytes:
    file.seek(0)
    file.seek(tag_bytes(file.read(10)))
    if file.read(4) != b"fLaC":
        return b""
    for _ in range(_MOST_BLOCKS):
        if len(head := file.read(4)) < 4:
            break
        size = int.from_bytes(head[1:])
        if head[0] & ~_LAST_BLOCK == _COMMENT_BLOCK:
            return file.read(size)
        if head[0] & _LAST_BLOCK:
            break
        file.seek(size, 1)
    return b""


def _ogg_packet(file: BinaryIO) -> bytes:
    second = next(islice(packets(file), 1, None), b"")
    return next((second.removeprefix(mark) for mark in (b"\x03vorbis", b"OpusTags") if second.startswith(mark)), b"")
