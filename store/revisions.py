"""Tells whether a part of the store has changed, whichever process changed it."""

import sqlite3
import zlib
from contextlib import suppress

from ..schema.home import Home
from . import database

_SUMMARIES = {
    "reels": (
        "SELECT count(*), total(version) FROM reels",
        "SELECT record FROM reel_records WHERE kind IN ('delivery', 'proposal', 'checkpoint')",
        "SELECT id, name FROM reel_records WHERE kind = 'findings'",
        "SELECT id, record FROM reel_records WHERE kind = 'dismissal'",
    ),
    "deliveries": ("SELECT count(*), max(id) FROM deliveries",),
    "watches": ("SELECT record FROM reel_records WHERE reel = 0 AND kind GLOB 'watch*'",),
    "takes": (
        "SELECT count(*), max(rowid), total(favorite * rowid), total(shared) FROM takes",
        "SELECT count(*) FROM take_cues",
    ),
    "samples": ("SELECT count(*), total(favorite * id), total(excluded * id) FROM usable_samples",),
    "state": ("SELECT name, value FROM state WHERE name NOT LIKE 'score %'",),
}


class Revisions:
    """A number for each topic, which differs after a change. It costs one pragma while nothing is written."""

    def __init__(self) -> None:
        self._home = Home.current()
        database.run("SELECT 1")
        self._watch = sqlite3.connect(self._home.database, timeout=30, check_same_thread=False)
        self._written: object = None
        self._known: dict[str, int] = {}

    def current(self) -> dict[str, int]:
        settings = None
        with suppress(FileNotFoundError):
            settings = self._home.settings.stat().st_mtime_ns
        written = self._watch.execute("PRAGMA data_version").fetchone(), settings
        if written != self._written:
            self._written = written
            rows = {topic: [database.run(query) for query in queries] for topic, queries in _SUMMARIES.items()}
            rows["state"].append([settings])
            self._known = {topic: zlib.crc32(repr(found).encode()) for topic, found in rows.items()}
        return self._known

    def close(self) -> None:
        self._watch.close()
