"""What is kept beside a reel, outside its history: plans, checkpoints, deliveries, baselines, proposals and notes."""

import json
import secrets

from ...schema.base import Json
from ...schema.reel_steps import Head
from ..database import run, transaction


def new_id(kind: str) -> str:
    return f"{kind}-{secrets.token_hex(5)}"


def put(reel: Head | None, kind: str, name: str, record: Json, *, keep: int = -1) -> None:
    """With `keep`, only that many of the newest of its kind remain."""
    key = reel.key if reel else 0
    with transaction() as db:
        db.execute(
            "INSERT INTO reel_records (reel, kind, name, record) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET record = excluded.record",
            (key, kind, name, json.dumps(record)),
        )
        newest = "SELECT id FROM reel_records WHERE reel = ?1 AND kind = ?2 ORDER BY id DESC LIMIT ?3"
        db.execute(
            f"DELETE FROM reel_records WHERE reel = ?1 AND kind = ?2 AND id NOT IN ({newest})", (key, kind, keep)
        )


def of(reel: Head | None, kind: str) -> dict[str, Json]:
    """By name, oldest first."""
    query = "SELECT name, record FROM reel_records WHERE reel = ? AND kind = ? ORDER BY id"
    return {name: json.loads(record) for name, record in run(query, reel.key if reel else 0, kind)}


def find(kind: str, name: str) -> Json | None:
    """By an id from `new_id`, in any reel. The caller opens its reel, which checks who may see it."""
    rows = run("SELECT record FROM reel_records WHERE kind = ? AND name = ?", kind, name)
    return json.loads(rows[0][0]) if rows else None
