"""Writes a compound file (MS-CFB, version 4), the small file system that an AAF is stored in.

Nothing is ever moved: each stream gets a run of sectors at once, and a storage is made after all that it holds.
"""

import struct
from collections.abc import Mapping
from functools import lru_cache
from typing import BinaryIO, NamedTuple

import numpy as np

_SECTOR = 4096
"""Also the size from which a stream has sectors of its own. Shorter ones share the mini stream."""
_MINI_SECTOR = 64
_LINKS_PER_SECTOR = _SECTOR // 4
_LINKS_IN_HEADER = 109
_RANGE_LOCK = 0x7FFFFF00
"""Windows locks a file by these bytes, so no data may lie here."""
_DIFAT, _FAT, _END, _NONE = range(0xFFFFFFFC, 0x100000000)
_STORAGE, _STREAM, _ROOT = 1, 2, 5
_RED, _BLACK = 0, 1
_ENTRY = struct.Struct("<64sHBBIII16s20xIQ")
_HEADER = struct.Struct("<8s16sHHHHH6x9I")
_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")


class Node(NamedTuple):
    """A stream or a storage that has no name yet. It goes into exactly one storage."""

    kind: int
    child: int = _NONE
    class_id: bytes = b""
    first_sector: int = 0
    size: int = 0


class _Table:
    """An allocation table in which every chain is one run of sectors."""

    def __init__(self, sector_bytes: int) -> None:
        self.sectors = 0
        self._sector_bytes = sector_bytes
        self._last_sectors: list[int] = []

    def take(self, size: int) -> int:
        """The first sector of a new chain."""
        if not size:
            return _END
        first = self.sectors
        self.sectors += -(-size // self._sector_bytes)
        self._last_sectors.append(self.sectors - 1)
        return first

    def links(self, more: int = 0) -> np.ndarray:
        """In whole sectors, with room for `more`."""
        links = np.full(-(-(self.sectors + more) // _LINKS_PER_SECTOR) * _LINKS_PER_SECTOR, _NONE, "<u4")
        links[: self.sectors] = np.arange(1, self.sectors + 1)
        links[self._last_sectors] = _END
        return links


class CompoundFile:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._table = _Table(_SECTOR)
        self._mini_table = _Table(_MINI_SECTOR)
        self._mini_stream = bytearray()
        self._directory = bytearray(_ENTRY.size)  # The root's entry comes first, and is known last.

    def stream(self, data: bytes) -> Node:
        if len(data) >= _SECTOR:
            return Node(_STREAM, _NONE, b"", self._append(data), len(data))
        self._mini_stream += data + bytes(-len(data) % _MINI_SECTOR)
        return Node(_STREAM, _NONE, b"", self._mini_table.take(len(data)), len(data))

    def reserve(self, size: int) -> Node:
        """A stream of zeros, for `fill`."""
        if size < _SECTOR:
            return self.stream(bytes(size))
        return Node(_STREAM, _NONE, b"", self._take(size), size)

    def fill(self, stream: Node, offset: int, data: bytes | memoryview) -> None:
        assert offset + len(data) <= stream.size
        if stream.size < _SECTOR:
            start = stream.first_sector * _MINI_SECTOR + offset
            self._mini_stream[start : start + len(data)] = data
        else:
            self._file.seek((stream.first_sector + 1) * _SECTOR + offset)
            self._file.write(data)

    def storage(self, class_id: bytes, children: Mapping[str, Node]) -> Node:
        in_order = sorted(children.items(), key=lambda child: _order(child[0]))
        full_levels = (len(in_order) + 1).bit_length() - 1
        return Node(_STORAGE, self._add_tree(in_order, full_levels), class_id)

    def finish(self, root: Node, file_kind: bytes) -> None:
        mini_stream = self._append(self._mini_stream)
        mini_links = self._mini_table.links().tobytes()
        mini_table = self._append(mini_links)
        root = root._replace(kind=_ROOT, first_sector=mini_stream, size=len(self._mini_stream))
        self._directory[: _ENTRY.size] = _ENTRY.pack(*_name("Root Entry"), _ROOT, _BLACK, _NONE, _NONE, *root[1:])
        unused = _ENTRY.pack(b"", 0, 0, 0, _NONE, _NONE, _NONE, b"", 0, 0)
        self._directory += unused * (-len(self._directory) % _SECTOR // _ENTRY.size)
        directory = self._append(self._directory)
        table_sectors, index_sectors = self._append_table()
        listed = np.full(_LINKS_IN_HEADER, _NONE, "<u4")
        listed[: len(table_sectors)] = table_sectors[:_LINKS_IN_HEADER]
        header = _HEADER.pack(
            *(_SIGNATURE, file_kind, 62, 4, 0xFFFE, 12, 6),  # Version 4.62, byte order, and log2 of the sector sizes
            *(len(self._directory) // _SECTOR, len(table_sectors), directory, 0, _SECTOR),
            *(mini_table, len(mini_links) // _SECTOR),
            *(index_sectors.start if index_sectors else _END, len(index_sectors)),
        )
        self._file.seek(0)
        self._file.write(header + listed.tobytes())

    def _add_tree(self, children: list[tuple[str, Node]], black_levels: int) -> int:
        """Adds a balanced red-black tree to the directory, and gives its top. Only a part-filled last level is red."""
        if not children:
            return _NONE
        middle = len(children) // 2
        left = self._add_tree(children[:middle], black_levels - 1)
        right = self._add_tree(children[middle + 1 :], black_levels - 1)
        name, node = children[middle]
        colour = _BLACK if black_levels > 0 else _RED
        self._directory += _ENTRY.pack(*_name(name), node.kind, colour, left, right, *node[1:])
        return len(self._directory) // _ENTRY.size - 1

    def _append_table(self) -> tuple[range, range]:
        """The sectors of the table, and of the index (DIFAT) that lists those for which the header has no room."""
        first = self._table.sectors
        tables = indices = 0
        while tables * _LINKS_PER_SECTOR < first + tables + indices:
            tables += 1
            indices = -(-max(0, tables - _LINKS_IN_HEADER) // (_LINKS_PER_SECTOR - 1))
        table_sectors = range(first, first + tables)
        index_sectors = range(first + tables, first + tables + indices)
        links = self._table.links(tables + indices)
        links[table_sectors.start : table_sectors.stop] = _FAT
        links[index_sectors.start : index_sectors.stop] = _DIFAT
        listed = np.full((indices, _LINKS_PER_SECTOR - 1), _NONE, "<u4")
        listed.flat[: len(table_sectors[_LINKS_IN_HEADER:])] = table_sectors[_LINKS_IN_HEADER:]
        following = np.array([*index_sectors, _END][1:], "<u4")
        self._append(links.tobytes() + np.column_stack([listed, following]).tobytes())
        return table_sectors, index_sectors

    def _append(self, data: bytes | bytearray) -> int:
        first = self._take(len(data))
        if data:
            self._file.seek((first + 1) * _SECTOR)
            self._file.writelines([data, bytes(-len(data) % _SECTOR)])
        return first

    def _take(self, size: int) -> int:
        first = self._table.take(size)
        if (self._table.sectors + 1) * _SECTOR > _RANGE_LOCK:
            raise OSError(0, "the AAF would be over 2 GB; use `aaf_linked`")
        return first


def _order(name: str) -> tuple[int, str]:
    return len(name), name.upper()


@lru_cache(4096)
def _name(name: str) -> tuple[bytes, int]:
    encoded = f"{name}\0".encode("utf-16-le")
    return encoded, len(encoded)
