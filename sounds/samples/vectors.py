"""What the model made of each file's content. It takes hours to make, so it is kept apart from the cache."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from ...schema.errors import HitpointError
from ...schema.home import Home

_FORMAT_VERSION = 1
"""SQLite's `user_version`. Raise it when `clap.py` would give the same file another vector."""
_TABLES = f"""
    CREATE TABLE IF NOT EXISTS vectors (model TEXT, digest TEXT, vector BLOB NOT NULL, PRIMARY KEY (model, digest));
    CREATE TABLE IF NOT EXISTS files (sample_id TEXT PRIMARY KEY, size INTEGER, changed_ns INTEGER, digest TEXT);
    PRAGMA user_version = {_FORMAT_VERSION};
"""


class Vectors:
    """Of one model. Each write is kept at once, so a job that is stopped loses nothing."""

    def __init__(self, db: sqlite3.Connection, model_digest: str) -> None:
        self._db = db
        self._model = model_digest

    def versions(self) -> dict[str, tuple[int, int]]:
        """By sample id, the size and time of each file that has been analysed."""
        return {key: (size, changed_ns) for key, size, changed_ns in self._joined("size, changed_ns")}

    def by_sample(self) -> dict[str, np.ndarray]:
        """A silent file has none."""
        return {key: np.frombuffer(vector, "<f4") for key, vector in self._joined("vector") if vector}

    def has(self, digest: str) -> bool:
        query = "SELECT 1 FROM vectors WHERE model = ? AND digest = ?"
        return bool(self._db.execute(query, (self._model, digest)).fetchone())

    def put(self, digest: str, vector: np.ndarray | None) -> None:
        content = b"" if vector is None else vector.astype("<f4").tobytes()
        self._db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", (self._model, digest, content))

    def link(self, sample_id: str, version: tuple[int, int], digest: str) -> None:
        self._db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (sample_id, *version, digest))

    def unlink(self, sample_id: str) -> None:
        self._db.execute("DELETE FROM files WHERE sample_id = ?", (sample_id,))

    def _joined(self, columns: str) -> sqlite3.Cursor:
        query = f"SELECT sample_id, {columns} FROM files JOIN vectors USING (digest) WHERE model = ?"
        return self._db.execute(query, (self._model,))


@contextmanager
def open_vectors(model_digest: str) -> Iterator[Vectors]:
    path = Home.current().sample_vectors
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) > _FORMAT_VERSION:
                message = f"{path.name} has format {version}; this Hitpoint reads up to {_FORMAT_VERSION}."
                raise HitpointError("store_unavailable", message, hint="Update Hitpoint.")
            if not version:
                db.executescript(_TABLES)
            yield Vectors(db, model_digest)
    except sqlite3.DatabaseError as error:
        hint = "Check that the disk has room, or delete the file from Hitpoint's home: a search makes it again."
        raise HitpointError("store_unavailable", f"Cannot use {path.name}: {error}.", hint=hint) from error
