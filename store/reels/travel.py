"""A reel with its whole history and its records, out of the tables and into them."""

import json
import sqlite3
from collections.abc import Iterable

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.packed import PackedRecord, PackedReel, PackedStep
from ...schema.reel_steps import Head
from ...schema.text import folded
from ..database import transaction
from . import records

PROPOSAL = "proposal"
"""These belong to no reel in the table, and name theirs."""
_EXCHANGED = "exchanged"
_FORMAT = 1
_COLUMNS = tuple(PackedStep.model_fields)
_AS_JSON = ("diff", "changes", "standing", "reverses")


def read(reel: Head) -> PackedReel:
    """As it is at one moment, which may be later than `reel`."""
    with transaction() as db:
        db.execute("BEGIN")
        return read_in(db, reel.key)


def read_in(db: sqlite3.Connection, key: int) -> PackedReel:
    name, author, cells = db.execute("SELECT name, author, cells FROM reels WHERE id = ?", (key,)).fetchone()
    rows = db.execute(f"SELECT {', '.join(_COLUMNS)} FROM reel_steps WHERE reel = ? ORDER BY version", (key,))
    steps = [_step(dict(zip(_COLUMNS, row, strict=True))) for row in rows]
    query = (
        "SELECT kind, name, record FROM reel_records"
        " WHERE reel = ? OR (kind = ? AND json_extract(record, '$.reel') = ?) ORDER BY id"
    )
    rows = db.execute(query, (key, PROPOSAL, name))
    kept = [PackedRecord(kind=kind, name=called, record=json.loads(text)) for kind, called, text in rows]
    exchanged = next((row.record["digests"] for row in kept if row.kind == _EXCHANGED), [])
    return PackedReel(name=name, author=author, cells=json.loads(cells), steps=steps, records=kept, exchanged=exchanged)


def key_in(db: sqlite3.Connection, name: str) -> int | None:
    return next((key for (key,) in db.execute("SELECT id FROM reels WHERE folded = ?", (folded(name),))), None)


def write_history_in(db: sqlite3.Connection, reel: PackedReel) -> None:
    """A reel of that name must be at one of these steps. Its own keep the ids of their jobs."""
    (key,) = db.execute(
        "INSERT INTO reels (folded, name, author, version, cells) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (folded) DO UPDATE SET version = excluded.version, cells = excluded.cells RETURNING id",
        (folded(reel.name), reel.name, caller().name, len(reel.steps), json.dumps(reel.cells)),
    ).fetchone()
    names = ", ".join(_COLUMNS)
    db.executemany(
        f"INSERT INTO reel_steps (reel, {names}) VALUES (?{', ?' * len(_COLUMNS)})"
        f" ON CONFLICT DO UPDATE SET ({names}) = ({', '.join(f'excluded.{name}' for name in _COLUMNS)})",
        [(key, *_row(step)) for step in reel.steps],
    )


def write_records_in(db: sqlite3.Connection, name: str, rows: Iterable[PackedRecord], exchanged: Iterable[str]) -> None:
    key = key_in(db, name)
    db.executemany(
        "INSERT INTO reel_records (reel, kind, name, record) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET record = excluded.record WHERE record != excluded.record",
        [
            (0 if row.kind == PROPOSAL else key, row.kind, row.name, json.dumps(row.record))
            for row in (*rows, PackedRecord(kind=_EXCHANGED, name="records", record=_exchange(exchanged)))
        ],
    )


def note_exchanged(reel: Head, digests: Iterable[str]) -> None:
    records.put(reel, _EXCHANGED, "records", _exchange(digests))


def _exchange(digests: Iterable[str]) -> Json:
    return {"format_version": _FORMAT, "digests": sorted(digests)}


def _step(row: Json) -> PackedStep:
    return PackedStep.model_validate(row | {name: json.loads(row[name] or "null") for name in _AS_JSON})


def _row(step: PackedStep) -> list[object]:
    return [json.dumps(value) if name in _AS_JSON and value is not None else value for name, value in step]
