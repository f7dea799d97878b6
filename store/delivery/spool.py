"""Writes files in few, large calls, and for a delivery on threads of their own.

Threads that each make many short calls spend more on handing over the interpreter's lock than they gain. So one thread
prepares every file, and goes on to the timelines and checks, while these only move bytes.
"""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ...dsp.mix import THREADS
from .encoded import Block

_BATCH_BYTES = 2**22
_HELD_BYTES = 2**26
"""The most audio that waits in memory. Clips of one sound share theirs."""
_MOST_BUFFERS = 512
"""Linux and macOS take 1,024 in one call."""
_SHORTEST_HOLE = 2**17
"""Silence of this many bytes is passed over. The file system gives zeros for it, and most do not store them."""


class _Piece(NamedTuple):
    path: Path
    offset: int
    size: int
    buffers: list[bytes | memoryview]


def write_now(path: Path, blocks: Iterable[Block]) -> None:
    _write(_pieces(path, blocks))


class Spool:
    """A write returns before its bytes are in the file, and its failure is raised by a later call."""

    def __init__(self) -> None:
        self._lanes = deque(ThreadPoolExecutor(1, "spool") for _ in range(THREADS))
        self._batch: list[_Piece] = []
        self._batch_bytes = self._sent = 0
        self._ahead: deque[tuple[Future[None], int]] = deque()
        """The batches that may be unwritten, each with the memory that it adds."""
        self._last_buffers: set[int] = set()
        self._batches_until_whole: dict[Path, int] = {}

    def write(self, path: Path, blocks: Iterable[Block]) -> None:
        for piece in _pieces(path, blocks):
            self._batch.append(piece)
            self._batch_bytes += piece.size
            self._batches_until_whole[path] = self._sent + 1
            if self._batch_bytes >= _BATCH_BYTES:
                self._send()

    def as_finished(self, paths: Sequence[Path]) -> Iterator[int]:
        """The index of each path, once its file is whole."""
        self._send()
        for batches, index in sorted((self._batches_until_whole.get(path, 0), i) for i, path in enumerate(paths)):
            while self._sent - len(self._ahead) < batches:
                self._wait_for_one()
            yield index

    def finish(self) -> None:
        self._send()
        while self._ahead:
            self._wait_for_one()

    def close(self) -> None:
        """What is unwritten is dropped, and nothing is written after this."""
        for wait in (False, True):
            for lane in self._lanes:
                lane.shutdown(wait, cancel_futures=True)

    def _send(self) -> None:
        batch, self._batch, self._batch_bytes = self._batch, [], 0
        if not batch:
            return
        if not batch[0].offset:  # A file stays in its lane, which keeps its pieces in order.
            self._lanes.rotate()
        sizes = {id(buffer): len(buffer) for piece in batch for buffer in piece.buffers}
        added = sum(size for key, size in sizes.items() if key not in self._last_buffers)
        self._ahead.append((self._lanes[0].submit(_write, batch), added))
        self._sent, self._last_buffers = self._sent + 1, set(sizes)
        while self._ahead and (self._ahead[0][0].done() or sum(size for _, size in self._ahead) > _HELD_BYTES):
            self._wait_for_one()

    def _wait_for_one(self) -> None:
        self._ahead.popleft()[0].result()


def _pieces(path: Path, blocks: Iterable[Block]) -> Iterator[_Piece]:
    """The first starts at 0, and the last ends the file."""
    start, end, buffers = 0, 0, []
    for block in blocks:
        is_hole = block.silent and end and len(block.data) >= _SHORTEST_HOLE
        if buffers and (is_hole or end - start >= _BATCH_BYTES or len(buffers) == _MOST_BUFFERS):
            yield _Piece(path, start, end - start, buffers)
            start, buffers = end, []
        end += len(block.data)
        if is_hole:
            start = end
        elif block.data:
            buffers.append(block.data)
    yield _Piece(path, start, end - start, buffers) if buffers or not end else _Piece(path, end - 1, 1, [b"\0"])


def _write(pieces: Iterable[_Piece]) -> None:
    for piece in pieces:
        with piece.path.open("r+b" if piece.offset else "xb", 0) as file:
            if piece.offset:
                file.seek(piece.offset)
            # Windows has no such call, and elsewhere a full disk cuts it short.
            done = os.writev(file.fileno(), piece.buffers) if hasattr(os, "writev") else 0
            for buffer in piece.buffers:
                while done < len(buffer):
                    done += file.write(buffer[done:])
                done -= len(buffer)
