"""Small named values that belong to no take or job."""

from . import database


def get(name: str) -> str | None:
    rows = database.run("SELECT value FROM state WHERE name = ?", name)
    return rows[0][0] if rows else None


def put(name: str, value: str) -> None:
    database.run("REPLACE INTO state (name, value) VALUES (?, ?)", name, value)
