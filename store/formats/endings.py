"""Tells from a container's own sizes whether its end is missing. FFmpeg reads what is left with no error."""

from typing import BinaryIO

from . import matroska
from .wholeness import broken_container

_MOST_ATOMS = 100_000
_ATOMS_WITH_MEDIA = (b"mdat", b"moov", b"moof")
_MXF = b"\x06\x0e\x2b\x34"
_MXF_KEY_BYTES = 16
_MXF_FOOTER_FIELD = slice(24, 32)
"""Where a partition pack has the place of the file's last partition. It is 0 if the writer did not know it."""


def cut_short(file: BinaryIO, size: int) -> str | None:
    """What is missing from a file of `size` bytes, as the end of a sentence that starts with its name."""
    if problem := broken_container(file):
        return problem
    file.seek(0)
    magic = file.read(4)
    declared = {matroska.MAGIC: matroska.declared_bytes, _MXF: _mxf_bytes}.get(magic, _mov_bytes)(file, size)
    if declared <= size:
        return None
    return f"is cut short: it has {size:,} bytes, and should have at least {declared:,}"


def _mov_bytes(file: BinaryIO, size: int) -> int:
    at = 0
    for _ in range(_MOST_ATOMS):
        file.seek(at)
        head = file.read(16)
        length = int.from_bytes(head[:4])
        if length == 1:
            length = int.from_bytes(head[8:])
        if length < 8 or not head[4:8].isalpha():
            break
        at += length
        if at >= size:
            return at if head[4:8] in _ATOMS_WITH_MEDIA else 0
    return 0


def _mxf_bytes(file: BinaryIO, _: int) -> int:
    file.seek(_MXF_KEY_BYTES)
    length = int.from_bytes(file.read(1))
    if length > 0x80:
        file.read(length - 0x80)
    footer = int.from_bytes(file.read(_MXF_FOOTER_FIELD.stop)[_MXF_FOOTER_FIELD])
    return footer + _MXF_KEY_BYTES
