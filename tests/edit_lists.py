"""Cuts a MOV or MP4 file as QuickTime Player does: by its edit lists alone."""

import struct
from fractions import Fraction

_PARENTS = (b"moov", b"trak", b"edts")


def with_cuts(path, cut, *spans, speed=1):
    """Writes `cut`. A span is a start in `path`, or None for a gap, and a length, in seconds. The index comes last."""
    data = path.read_bytes()

    def number_after(name, at):
        return int.from_bytes(data[data.index(name, at) + 16 :][:4])

    def edit_list(at):
        ticks = number_after(b"mdhd", at)
        movie_ticks = number_after(b"mvhd", data.rindex(b"moov"))
        (delay,) = struct.unpack_from(">i", data, at + 20)
        rows = struct.pack(">II", 0, len(spans))
        for start_s, seconds in spans:
            start = -1 if start_s is None else delay + round(Fraction(start_s) * ticks)
            rows += struct.pack(">IiI", round(Fraction(seconds) * movie_ticks), start, speed << 16)
        return rows

    def rewritten(at, stop):
        atoms = b""
        while at < stop:
            size, name = struct.unpack_from(">I4s", data, at)
            content = data[at + 8 : at + size]
            if name in _PARENTS:
                content = rewritten(at + 8, at + size)
            elif name == b"elst":
                content = edit_list(at)
            atoms += struct.pack(">I4s", 8 + len(content), name) + content
            at += size
        return atoms

    cut.write_bytes(rewritten(0, len(data)))
    return cut
