"""Reads the edit lists of a MOV or MP4 file that have cuts in them. FFmpeg follows only a single edit exactly."""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, NamedTuple

from av.stream import Stream

from .container import format_of, unreadable, unusable

MOST_EDITS = 10_000
FLATTEN = "Export it again, so that the edits are in the picture and the sound themselves."
_MOST_ATOMS = 100_000
_GAP = -1
_FULL_SPEED = 1 << 16


class Edit(NamedTuple):
    """From `at_s` on, the movie plays the track's stored frames or samples from `source_s`."""

    at_s: Fraction
    source_s: Fraction
    seconds: Fraction

    @property
    def end_s(self) -> Fraction:
        return self.at_s + self.seconds


class _Atom(NamedTuple):
    """Where its content lies."""

    start: int
    stop: int


def cuts_of(path: Path, stream: Stream) -> tuple[Edit, ...]:
    """The stream's edits, in order and without its gaps. It is empty unless there are two or more."""
    if format_of(stream.container) != "mov":  # pyright: ignore[reportArgumentType]
        return ()
    try:
        with path.open("rb") as file, suppress(StopIteration, struct.error):  # It has no whole edit list.
            movie = _first(file, _Atom(0, file.seek(0, os.SEEK_END)), b"moov")
            tracks = _atoms(file, movie, b"trak")
            track = next(track for track in tracks if _after_dates(file, _first(file, track, b"tkhd")) == stream.id)
            rows = _rows(path, file, _first(file, _first(file, track, b"edts"), b"elst"))
            timescale = _after_dates(file, _first(file, movie, b"mvhd")) or 1
            return _edits(path, rows, Fraction(1, timescale), stream.time_base or Fraction(1))
    except OSError as error:
        raise unreadable(path, error) from error
    return ()


def _edits(path: Path, rows: list[tuple[int, ...]], movie_tick_s: Fraction, tick_s: Fraction) -> tuple[Edit, ...]:
    edits = []
    speeds = set()
    at_s = Fraction(0)
    for length, source, speed in rows:
        if length and source != _GAP:
            edits.append(Edit(at_s, source * tick_s, length * movie_tick_s))
            speeds.add(speed)
        at_s += length * movie_tick_s
    if len(edits) < 2:
        return ()
    if speeds != {_FULL_SPEED}:
        raise unusable(path, "has a change of speed in its edit list", FLATTEN)
    return tuple(edits)


def _rows(path: Path, file: BinaryIO, atom: _Atom) -> list[tuple[int, ...]]:
    """Each edit's length, its start in the track, and its speed."""
    file.seek(atom.start)
    version, count = struct.unpack(">B3xI", file.read(8))
    row = struct.Struct(">Qqi" if version else ">Iii")
    count = min(count, max(0, atom.stop - file.tell()) // row.size)
    if count > MOST_EDITS:
        raise unusable(path, f"has {count:,} edits in its edit list, and the limit is {MOST_EDITS:,}", FLATTEN)
    return list(row.iter_unpack(file.read(count * row.size)))


def _after_dates(file: BinaryIO, header: _Atom) -> int:
    """The movie's timescale, or a track's id. The two dates have 64 bits in version 1."""
    file.seek(header.start)
    file.seek(header.start + (20 if file.read(1) == b"\1" else 12))
    return int.from_bytes(file.read(4))


def _first(file: BinaryIO, parent: _Atom, name: bytes) -> _Atom:
    return next(_atoms(file, parent, name))


def _atoms(file: BinaryIO, parent: _Atom, name: bytes) -> Iterator[_Atom]:
    at = parent.start
    for _ in range(_MOST_ATOMS):
        file.seek(at)
        head = file.read(8)
        size = int.from_bytes(head[:4]) or parent.stop - at
        if size == 1:
            size = int.from_bytes(file.read(8))
        if size < 8 or at + 8 > parent.stop:
            return
        if head[4:] == name:
            yield _Atom(file.tell(), min(at + size, parent.stop))
        at = min(at + size, parent.stop)
