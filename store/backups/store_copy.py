"""The database of a backup, and how its rows get into the home's."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...schema.errors import HitpointError
from ...schema.home import Home
from ..database import MIGRATIONS, migrate, transaction
from ..moves import end_watches, follow_move
from ..packs.reading import Pack

_NOT_WORK = ("jobs", "state")
"""A home has rows in these as soon as its service is used."""
_WORDS = "sample_words"
"""A full-text index, whose rows are known by their `rowid`."""
_CUT_SHORT = HitpointError("interrupted", "The job was open when the backup was made.", hint="Run it again.")
_ENDED = {"state": "interrupted", "progress": None, "waiting": False, "error": _CUT_SHORT.to_json()}


def unpack_store(pack: Pack, scratch: Path) -> Path:
    """It is checked, is in today's format, and has no open job or watch."""
    home = Home.current()
    copy = scratch / home.database.name
    pack.write_to(copy.name, copy)
    try:
        with closing(sqlite3.connect(copy)) as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > len(MIGRATIONS):
                problem = f"has a store of format {version}; this Hitpoint reads up to {len(MIGRATIONS)}"
                raise pack.refusal(problem, "Update Hitpoint.")
            if version < 1 or db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("it is not a whole store")
            migrate(db, home)
            with db:
                end_watches(db)
                db.execute(
                    "UPDATE jobs SET state = 'interrupted', record = json_patch(record, ?) WHERE state = 'running'",
                    (json.dumps(_ENDED),),
                )
    except sqlite3.DatabaseError as error:
        raise pack.refusal(f"has a database that cannot be used: {error}") from error
    return copy


def require_no_work(db: sqlite3.Connection) -> None:
    tables = (table for table in _tables(db) if table not in _NOT_WORK)
    if held := [table for table in tables if db.execute(f"SELECT 1 FROM main.{table} LIMIT 1").fetchone()]:
        message = f"{Home.current().root} has other work than the backup's ({', '.join(held).replace('_', ' ')})."
        hint = "Set HITPOINT_HOME to a new folder, and restore there. `hitpoint pack --reel` then brings a reel over."
        raise HitpointError("already_exists", message, hint=hint)


@contextmanager
def taking_rows(copy: Path) -> Iterator[None]:
    """All of them are in the home's store once the block ends, or none. No other writer gets in meanwhile."""
    with transaction() as db:  # A connection on which anything fails is closed.
        with closing(sqlite3.connect(copy)) as backup:
            follow_move(backup, Home.current().root)
        db.execute("ATTACH ? AS backup", (str(copy),))
        with db:
            db.execute("BEGIN IMMEDIATE")
            require_no_work(db)
            own_jobs = db.execute("SELECT coalesce(max(rowid), 0) FROM main.jobs").fetchone()[0]
            for table in _tables(db):
                db.execute(f"REPLACE INTO main.{table} SELECT * FROM backup.{table} ORDER BY rowid")
            db.execute(f"REPLACE INTO main.{_WORDS} (rowid, words) SELECT rowid, words FROM backup.{_WORDS}")
            # Jobs are listed by `rowid`, and the home's own are the newest.
            last = db.execute("SELECT coalesce(max(rowid), 0) FROM main.jobs").fetchone()[0]
            db.execute("UPDATE main.jobs SET rowid = rowid + ? WHERE rowid <= ?", (last, own_jobs))
            yield
        db.execute("DETACH backup")


def _tables(db: sqlite3.Connection) -> list[str]:
    query = "SELECT name FROM main.sqlite_master WHERE type = 'table' AND name NOT GLOB ? AND name NOT GLOB 'sqlite_*'"
    return [name for (name,) in db.execute(query, (f"{_WORDS}*",))]
