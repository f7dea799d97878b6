"""Small named values that belong to no take or job."""

from .database import transaction


def get(name: str) -> str | None:
    with transaction() as db:
        row = db.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def put(name: str, value: str) -> None:
    with transaction() as db:
        db.execute("REPLACE INTO state (name, value) VALUES (?, ?)", (name, value))
