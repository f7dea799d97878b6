"""Ends the picture of a MOV or MP4 file early. FFmpeg's writer can hide frames at the start only."""

import os
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO


def end_picture_at(path: Path, seconds: Fraction) -> None:
    """For a file that FFmpeg has just written, whose first track is the picture, with one edit."""
    with path.open("r+b") as file:
        header = _find(file, b"moov", b"mvhd")
        size = _number_bytes(file, header)
        file.seek(header + 4 + 2 * size)
        length = round(seconds * int.from_bytes(file.read(4)))
        # Each length follows the version and flags, and then so many wide numbers and so many bytes.
        for atoms, wide, narrow in (
            ((b"mvhd",), 2, 4),
            ((b"trak", b"tkhd"), 2, 8),
            ((b"trak", b"edts", b"elst"), 0, 4),
        ):
            at = _find(file, b"moov", *atoms)
            size = _number_bytes(file, at)
            file.seek(at + 4 + wide * size + narrow)
            file.write(length.to_bytes(size))


def _number_bytes(file: BinaryIO, at: int) -> int:
    """An atom of version 1 has 64-bit times."""
    file.seek(at)
    return 8 if file.read(1) == b"\1" else 4


def _find(file: BinaryIO, *names: bytes) -> int:
    """Where the content of the innermost atom starts."""
    file.seek(0)
    for name in names:
        while True:
            head = file.read(8)
            size = int.from_bytes(head[:4]) - 8
            if size == 1 - 8:
                size = int.from_bytes(file.read(8)) - 16
            if head[4:] == name:
                break
            if size < 0:
                raise OSError(0, "the movie was changed while it was being written")
            file.seek(size, os.SEEK_CUR)
    return file.tell()
