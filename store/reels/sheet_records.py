"""What the home remembers of sheets that are not stored reels. Several sheets may have one name."""

import hashlib
import json

from ...schema.base import Json
from ..database import run, transaction
from . import records

_KEPT = 200


def named(kind: str, name: str) -> dict[str, Json]:
    """By key, newest first."""
    query = "SELECT name, record FROM reel_records WHERE kind = ? AND name GLOB ? AND reel = 0 ORDER BY id DESC"
    return {key: json.loads(record) for key, record in run(query, kind, f"{_digest(name)}-*")}


def add(kind: str, name: str, record: Json, in_place_of: str | None = None) -> None:
    """The oldest of its kind give way."""
    records.put(None, kind, records.new_id(_digest(name)), record, keep=_KEPT)
    if in_place_of:
        with transaction() as db:
            db.execute("DELETE FROM reel_records WHERE kind = ? AND name = ? AND reel = 0", (kind, in_place_of))


def _digest(name: str) -> str:
    return hashlib.sha256(json.dumps(name).encode()).hexdigest()[:16]
