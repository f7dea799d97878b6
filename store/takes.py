"""Takes: written once, never changed, and not part of the cache."""

import secrets
from datetime import datetime

from ..schema.errors import HitpointError, did_you_mean
from ..schema.sound import Take
from ..schema.text import quoted
from .database import transaction


def new_id(now: datetime) -> str:
    return f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def add(take: Take, identity: str | None = None) -> Take:
    """Store a take whose audio is stored already. If another has this identity by now, that one is returned."""
    with transaction() as db:
        db.execute(
            "INSERT INTO takes (take_id, identity, record) VALUES (?, ?, ?) ON CONFLICT (identity) DO NOTHING",
            (take.take_id, identity, take.model_dump_json()),
        )
    return (find(identity) if identity else None) or take


def get(take_id: str) -> Take:
    with transaction() as db:
        if row := db.execute("SELECT record FROM takes WHERE take_id = ?", (take_id,)).fetchone():
            return Take.model_validate_json(row[0])
        newest = [other for (other,) in db.execute("SELECT take_id FROM takes ORDER BY rowid DESC LIMIT 5")]
    raise HitpointError("not_found", f"There is no take {quoted(take_id)}.", hint=did_you_mean(take_id, newest))


def find(identity: str) -> Take | None:
    with transaction() as db:
        row = db.execute("SELECT record FROM takes WHERE identity = ?", (identity,)).fetchone()
    return Take.model_validate_json(row[0]) if row else None


def count() -> int:
    with transaction() as db:
        return db.execute("SELECT count(*) FROM takes").fetchone()[0]
