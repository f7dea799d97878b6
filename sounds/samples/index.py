"""What a scan learns of each file, and what the user sets on it. The files themselves are never changed."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...schema.samples import SCAN_VERSION, Category, SampleMeasures
from ...store import state
from ...store.database import transaction
from .folders import Root

_OUTDATED = f"coalesce(json_extract(measures, '$.scan_version'), 1) < {SCAN_VERSION}"
_UP_TO_DATE = "samples_scan_version"


class Known(NamedTuple):
    key: int
    version: tuple[int, int]
    gone: bool
    problem: str | None
    outdated: bool
    """An earlier version of Hitpoint measured it."""


@dataclass(frozen=True)
class Scanned:
    relative: str
    version: tuple[int, int]
    name: str
    folder: str
    words: str = ""
    problem: str | None = None
    category: Category = "other"
    measures: SampleMeasures | None = None
    sample_rate: int = 0
    channels: int = 0


def known(root: Root) -> dict[str, Known]:
    with transaction() as db:
        query = f"SELECT relative, id, size, changed_ns, gone, problem, {_OUTDATED} FROM samples WHERE root = ?"
        rows = db.execute(query, (root.key,))
        return {os.fsdecode(path): Known(key, (size, ns), *rest) for path, key, size, ns, *rest in rows}


def outdated(sample_ids: list[str]) -> list[tuple[Root, str, int]]:
    """The folder, relative path and key of each of these samples that an earlier version of Hitpoint measured."""
    with transaction() as db:
        query = (
            "SELECT root, root_path, relative, id FROM usable_samples"
            f" WHERE sample_id IN (SELECT value FROM json_each(?)) AND {_OUTDATED}"
        )
        rows = db.execute(query, (json.dumps(sample_ids),))
        return [(Root(root, Path(os.fsdecode(folder))), os.fsdecode(path), key) for root, folder, path, key in rows]


def count_outdated() -> int:
    """How many usable samples an earlier version of Hitpoint measured."""
    if state.get(_UP_TO_DATE) == str(SCAN_VERSION):
        return 0
    with transaction() as db:
        return db.execute(f"SELECT count(*) FROM usable_samples WHERE {_OUTDATED}").fetchone()[0]


def note_if_up_to_date() -> None:
    """After a scan. It spares each search the count, which reads every row."""
    if not count_outdated():
        state.put(_UP_TO_DATE, str(SCAN_VERSION))


def keep(root: Root, files: Iterable[tuple[Scanned, int | None]]) -> None:
    """Each file comes with the key of the row that it replaces, whose id and settings it inherits."""
    with transaction() as db:
        for file, key in files:
            measures = file.measures
            values = {
                name: getattr(file, name) for name in ("name", "folder", "words", "problem", "sample_rate", "channels")
            }
            values |= {name: getattr(measures, name, 0) for name in ("tail_s", "brightness_hz", "low_share")}
            values |= {"size": file.version[0], "changed_ns": file.version[1], "found_category": file.category}
            values |= {"relative": os.fsencode(file.relative), "measures": measures and measures.model_dump_json()}
            if key is None:
                values |= {"root": root.key, "sample_id": f"smp-{secrets.token_hex(6)}"}
                query = f"INSERT INTO samples ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
                key = db.execute(query, list(values.values())).lastrowid or 0
            else:
                _update(db, key, values | {"gone": False})
            _index(db, key)


def mark_gone(keys: Iterable[int], gone: bool) -> None:
    with transaction() as db:
        db.executemany("UPDATE samples SET gone = ? WHERE id = ?", ((gone, key) for key in keys))


def change(key: int, values: dict[str, Any]) -> None:
    with transaction() as db:
        _update(db, key, values | ({"tags": json.dumps(values["tags"])} if "tags" in values else {}))
        _index(db, key)


def _update(db: sqlite3.Connection, key: int, values: dict[str, Any]) -> None:
    if values:
        db.execute(f"UPDATE samples SET {' = ?, '.join(values)} = ? WHERE id = ?", [*values.values(), key])


def _index(db: sqlite3.Connection, key: int) -> None:
    db.execute(
        "REPLACE INTO sample_words (rowid, words) SELECT id, words || ' ' || tag_words FROM samples WHERE id = ?",
        (key,),
    )
