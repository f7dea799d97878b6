"""The task cache: bytes by key, in diskcache. The folder may be deleted at any time."""

import hashlib
import shutil
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
import xxhash
from pydantic_core import to_json

from ..schema.home import Home
from .code_version import code_version

RECORD_BYTES = 200_000_000
_SUM_BYTES = 8
_open: dict[Path, diskcache.Cache] = {}
_opening = threading.Lock()


class _BytesOnly(diskcache.Disk):
    """diskcache unpickles whatever it finds, which would let a planted cache file run code."""

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode not in (diskcache.core.MODE_RAW, diskcache.core.MODE_BINARY):
            raise OSError("not a cache record")
        return super().fetch(mode, filename, value, read)


class _Records(diskcache.Cache):
    """diskcache opens a connection for each thread, which only the garbage collector would close, many jobs later."""

    @property
    def _con(self) -> sqlite3.Connection:
        connection = super()._con
        mine = vars(self._local)
        if "keeper" not in mine or mine["keeper"].connection is not connection:
            mine["keeper"] = _Keeper(connection)
        return connection


class _Keeper:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # A cache that is dropped whole is dropped on another thread.
            self.connection.close()


def key(kind: str, content: Any, module: str) -> str:
    """Covers the content, and the code and libraries that `module`, a `__name__`, runs to turn it into a result."""
    return f"{kind}.{hashlib.sha256(to_json([code_version(module), content])).hexdigest()}"


def read(key: str) -> bytes | None:
    return _read(_records(), key)


def write(key: str, record: bytes) -> None:
    _write(_records(), key, record)


def forget_results() -> None:
    """Drops the records and the encoded passages, when some may have been worked out from damaged audio."""
    shutil.rmtree(Home.current().cached_passages, ignore_errors=True)
    with suppress(sqlite3.Error, OSError):
        _records().clear(retry=True)


class ArrayMemory:
    """Small float32 arrays, for work that is finer than a task."""

    def __init__(self, kind: str, module: str) -> None:
        self._key = partial(key, kind, module=module)
        self._records = _records()

    def get(self, content: Any) -> np.ndarray | None:
        found = _read(self._records, self._key(content))
        return None if found is None else np.frombuffer(bytearray(found), "<f4")

    def put(self, entries: Iterable[tuple[Any, np.ndarray]]) -> None:
        """In one transaction, which costs more than a record does."""
        records = {self._key(content): numbers.astype("<f4").tobytes() for content, numbers in entries}
        with suppress(sqlite3.Error, OSError), self._records.transact(retry=True):
            for name, record in records.items():
                _write(self._records, name, record)


def _read(records: diskcache.Cache, key: str) -> bytes | None:
    try:
        found = records.get(key)
    except sqlite3.Error as error:
        _drop_if_damaged(records, error)
        return None
    return (
        found[_SUM_BYTES:] if isinstance(found, bytes) and found[:_SUM_BYTES] == _sum(key, found[_SUM_BYTES:]) else None
    )


def _write(records: diskcache.Cache, key: str, record: bytes) -> None:
    """A record that cannot be kept costs only time."""
    with suppress(sqlite3.Error, OSError):
        records.set(key, _sum(key, record) + record)


def _sum(key: str, record: bytes) -> bytes:
    """A record that was changed on the disk reads as missing."""
    return xxhash.xxh3_64_digest(key.encode() + record)


def _drop_if_damaged(records: diskcache.Cache, error: sqlite3.Error) -> None:
    if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        shutil.rmtree(records.directory, ignore_errors=True)


def _records() -> diskcache.Cache:
    database = Home.current().cache_records
    with _opening:
        if database not in _open or not database.exists():
            _open[database] = _opened(database.parent)
        return _open[database]


def _opened(folder: Path) -> diskcache.Cache:
    """A database that is damaged, or is removed as it is opened, is started afresh."""
    try:
        return _Records(str(folder), disk=_BytesOnly, size_limit=RECORD_BYTES)
    except (sqlite3.DatabaseError, OSError):
        shutil.rmtree(folder, ignore_errors=True)
        return _Records(str(folder), disk=_BytesOnly, size_limit=RECORD_BYTES)
