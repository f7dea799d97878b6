"""Small named values that belong to no take or job."""

import sqlite3

from . import database


def get(name: str) -> str | None:
    rows = database.run("SELECT value FROM state WHERE name = ?", name)
    return rows[0][0] if rows else None


def put(name: str, value: str) -> None:
    database.run("REPLACE INTO state (name, value) VALUES (?, ?)", name, value)


def add_in(db: sqlite3.Connection, name: str, value: str) -> None:
    """A value that is there already stays."""
    db.execute("INSERT OR IGNORE INTO state (name, value) VALUES (?, ?)", (name, value))
