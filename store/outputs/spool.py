"""Writes a delivery's WAV files on threads of their own.

Threads that each make many short calls spend more on handing over the interpreter's lock than they gain. So one thread
prepares every file, and goes on to the timelines, while these only move bytes.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from ...dsp.mix import THREADS
from ..passages import Block

_BATCH_BYTES = 2**22
_HELD_BYTES = 2**24
"""Past this much audio in memory, a write waits. Clips of one sound share theirs."""
_BUFFER_BYTES = 2**15
_CALL_BYTES = 600_000
"""A block of the usual stereo fits. For larger calls Linux takes larger pages, which cost a virtual machine more."""
_SHORTEST_HOLE = 2**17
"""Silence of this many bytes is passed over. The file system gives zeros for it, and most do not store them."""


class _Piece(NamedTuple):
    path: Path
    offset: int
    size: int
    buffers: list[bytes | memoryview]


def write_now(path: Path, blocks: Iterable[Block]) -> None:
    _write(_pieces(path, blocks))


class _Sent(NamedTuple):
    future: Future[None]
    added_bytes: int


class Spool:
    """A write returns before its bytes are in the file, and its failure is raised by a later call."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(THREADS, "spool")
        self._batch: list[_Piece] = []
        self._batch_bytes = 0
        self._ahead: deque[_Sent] = deque()
        self._latest: dict[Path, _Sent] = {}
        self._last_buffers: set[int] = set()

    def write(self, path: Path, blocks: Iterable[Block]) -> None:
        for piece in _pieces(path, blocks):
            self._batch.append(piece)
            self._batch_bytes += piece.size
            if self._batch_bytes >= _BATCH_BYTES:
                self._send()

    def finish(self, tick: Callable[[], None] = lambda: None) -> None:
        """Waits until every file is whole, with a `tick` after each batch."""
        self._send()
        while self._ahead:
            self._ahead.popleft().future.result()
            tick()

    def close(self) -> None:
        """What is unwritten is dropped, and nothing is written after this."""
        self._pool.shutdown(cancel_futures=True)

    def _send(self) -> None:
        batch = self._batch
        self._batch = []
        self._batch_bytes = 0
        if not batch:
            return
        after = [sent.future for piece in batch if (sent := self._latest.get(piece.path))]
        sizes = {id(buffer): len(buffer) for piece in batch for buffer in piece.buffers}
        added = sum(size for key, size in sizes.items() if key not in self._last_buffers)
        self._ahead.append(sent := _Sent(self._pool.submit(_write, batch, after), added))
        self._latest |= {piece.path: sent for piece in batch}
        self._last_buffers = set(sizes)
        ahead = self._ahead
        while ahead and (ahead[0].future.done() or sum(sent.added_bytes for sent in ahead) > _HELD_BYTES):
            ahead.popleft().future.result()


def _pieces(path: Path, blocks: Iterable[Block]) -> Iterator[_Piece]:
    """The first starts at 0, and the last ends the file."""
    start = 0
    end = 0
    buffers = []
    for block in (block for block in blocks if block.data):
        is_hole = block.silent and end and len(block.data) >= _SHORTEST_HOLE
        if buffers and (is_hole or end - start >= _BATCH_BYTES):
            yield _Piece(path, start, end - start, buffers)
            start = end
            buffers = []
        end += len(block.data)
        if is_hole:
            start = end
        else:
            buffers.append(block.data)
    yield _Piece(path, start, end - start, buffers) if buffers or not end else _Piece(path, end - 1, 1, [b"\0"])


def _write(pieces: Iterable[_Piece], after: Iterable[Future[None]] = ()) -> None:
    for earlier in after:
        earlier.result()
    for piece in pieces:
        with piece.path.open("r+b" if piece.offset else "xb", _BUFFER_BYTES) as file:
            if piece.offset:
                file.seek(piece.offset)
            for view in map(memoryview, piece.buffers):
                file.writelines(view[at : at + _CALL_BYTES] for at in range(0, len(view), _CALL_BYTES))
