"""Keeps the database of Hitpoint's own Prefect server small. It uses SQL, because the API deletes no events."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from ..schema.upkeep import Usage

_BUSY_S = 0.03
_MOST_WAITS = 300
_ENDED = "state_type IN ('COMPLETED', 'FAILED', 'CANCELLED', 'CRASHED')"


class PrefectHistory:
    def __init__(self, database: Path) -> None:
        self._database = database

    def create(self) -> None:
        """Only a database that has no tables yet can be told to give freed pages back."""
        if not self._database.exists():
            with closing(sqlite3.connect(self._database)) as db:
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")

    def usage(self) -> Usage:
        with closing(sqlite3.connect(self._database)) as db:
            return Usage(count=db.execute("SELECT count(*) FROM flow_run").fetchone()[0], bytes=_size(db))

    def trim(self, limit_bytes: int) -> Iterator[None]:
        """The oldest run at each step. Runs that have not ended stay, and so does the newest that has."""
        with closing(sqlite3.connect(self._database, _BUSY_S, check_same_thread=False)) as db:
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")
            waits = count()
            while _size(db) > limit_bytes:
                try:
                    if not _delete_oldest(db):
                        break
                    db.executescript("PRAGMA incremental_vacuum")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or next(waits) > _MOST_WAITS:
                        raise
                yield
            if db.total_changes:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _delete_oldest(db: sqlite3.Connection) -> bool:
    with db:
        db.execute("BEGIN IMMEDIATE")
        runs = db.execute(f"SELECT id, created FROM flow_run WHERE {_ENDED} ORDER BY created LIMIT 2").fetchall()
        if len(runs) < 2:
            return False
        (run_id, _), (_, next_created) = runs
        db.execute("DELETE FROM flow_run WHERE id = ?", (run_id,))
        for table in ("log", "artifact", "artifact_collection"):
            db.execute(f"DELETE FROM {table} WHERE flow_run_id = ?", (run_id,))
        for table in ("events", "event_resources"):
            db.execute(f"DELETE FROM {table} WHERE occurred < ?", (next_created,))
        still_open = f"SELECT id FROM flow_run WHERE NOT {_ENDED}"
        is_ended = f"coalesce(flow_run_id, '') NOT IN ({still_open})"
        db.execute(f"DELETE FROM log WHERE timestamp < ? AND {is_ended}", (next_created,))
    return True


def _size(db: sqlite3.Connection) -> int:
    query = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count"
    return db.execute(f"{query}, pragma_page_size").fetchone()[0]
