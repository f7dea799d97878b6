"""Walks the files that are made of named chunks: WAV in its several sizes, AIFF and CAF."""

from collections.abc import Iterator
from typing import BinaryIO, Literal, NamedTuple

_MOST_CHUNKS = 256


class Chunk(NamedTuple):
    name: bytes
    start: int
    size: int
    """As declared, which may be more than the file holds."""


class _Shape(NamedTuple):
    first_chunk: int
    byte_order: Literal["little", "big"]
    name_bytes: int = 4
    size_bytes: int = 4
    alignment: int = 2
    size_counts_head: bool = False


_RIFF = _Shape(12, "little")
_SHAPES = {
    b"RIFF": _RIFF,
    b"RF64": _RIFF,
    b"BW64": _RIFF,
    b"RIFX": _Shape(12, "big"),
    b"FORM": _Shape(12, "big"),
    b"caff": _Shape(8, "big", size_bytes=8, alignment=1),
    b"riff": _Shape(40, "little", name_bytes=16, size_bytes=8, alignment=8, size_counts_head=True),
}


def chunks(file: BinaryIO) -> Iterator[Chunk]:
    """Each chunk, with the file at the start of its body. A file of another kind has none."""
    file.seek(0)
    if not (shape := _SHAPES.get(file.read(4))):
        return
    end = file.seek(0, 2)
    head_bytes = shape.name_bytes + shape.size_bytes
    long_size = 0
    at = shape.first_chunk
    for _ in range(_MOST_CHUNKS):
        start = at + head_bytes
        if start > end:
            return
        file.seek(at)
        head = file.read(head_bytes)
        name = head[:4]
        size = max(0, int.from_bytes(head[shape.name_bytes :], shape.byte_order) - head_bytes * shape.size_counts_head)
        if name == b"ds64":
            long_size = int.from_bytes(file.read(16)[8:], "little")
            file.seek(start)
        elif name == b"data" and size == 0xFFFFFFFF:
            size = long_size or size
        yield Chunk(name, start, size)
        at = file.seek(min(start + size, end))
        # Some writers leave out the padding.
        padding = file.read(-size % shape.alignment)
        if not any(padding):
            at += len(padding)
