"""Writes files in few, large calls, and for a delivery on threads of their own.

Threads that each make many short calls spend more on handing over the interpreter's lock than they gain. So one thread
prepares every file, and these only move bytes.
"""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Self

from ...dsp.mix import THREADS
from .encoded import Block

_BATCH_BYTES, _BATCHES_AHEAD = 2**22, 8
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
    """Files are whole when its `with` block has ended. A failed write is raised by a later one, or there."""

    def __init__(self) -> None:
        self._lanes = deque(ThreadPoolExecutor(1, "spool") for _ in range(THREADS))
        self._sent: deque[Future[None]] = deque()
        self._batch: list[_Piece] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        try:
            if not error:
                self._send(ahead=0)
        finally:
            for lane in self._lanes:
                lane.shutdown(cancel_futures=True)

    def write(self, path: Path, blocks: Iterable[Block]) -> None:
        for piece in _pieces(path, blocks):
            self._batch.append(piece)
            if sum(piece.size for piece in self._batch) >= _BATCH_BYTES:
                self._send(_BATCHES_AHEAD)

    def _send(self, ahead: int) -> None:
        batch, self._batch = self._batch, []
        if batch and not batch[0].offset:  # A file stays in its lane, which keeps its pieces in order.
            self._lanes.rotate()
        self._sent.append(self._lanes[0].submit(_write, batch))
        while len(self._sent) > ahead:
            self._sent.popleft().result()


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
