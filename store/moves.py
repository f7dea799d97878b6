"""Points stored paths into the home, after the home was moved, renamed, copied or restored in another place."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from ..schema.base import Record
from ..schema.home import Home

_NOTE = "home"
_HOLD_PATHS = {
    "jobs": ("call", "result"),
    "deliveries": ("record",),
    "reels": ("cells",),
    "reel_steps": ("diff", "changes"),
    "reel_records": ("record",),
    "state": ("value",),
}
"""Columns of JSON."""
_FILED = """
    SELECT json_extract(record, '$.folder'), json_extract(record, '$.manifest'), json_extract(record, '$.flow_run_id')
    FROM deliveries
    UNION SELECT json_extract(record, '$.folder'), json_extract(record, '$.manifest'), name
    FROM reel_records WHERE kind = 'delivery'
    UNION SELECT json_extract(result, '$.result.folder'), json_extract(result, '$.result.manifest'),
        json_extract(result, '$.result.flow_run_id')
    FROM jobs WHERE json_valid(result)"""


class _Places(Record):
    format_version: int = 1
    present: list[str]
    """Through links, one folder has several paths."""
    former: list[str]


def follow_move(db: sqlite3.Connection, root: Path) -> None:
    """Notes where the home is. If it was elsewhere, stored paths into that place are led into this one.

    A path stays as it is if its file was left behind.
    """
    if (noted := _noted(db)) and noted == _with(noted, root):
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        noted = _noted(db)
        before = noted or _Places(present=sorted(set(_inferred(db, root))), former=[])
        after = _with(before, root)
        if left := [place for place in before.present if place not in after.present]:
            # An inferred place may be any folder from which a delivery was brought here.
            _rewrite(db, left, lambda path: _moved(path, left, root, even_if_gone=noted is not None))
        if any(os.path.lexists(Home(Path(place)).database) for place in left):
            end_watches(db)
        db.execute("REPLACE INTO state (name, value) VALUES (?, ?)", (_NOTE, after.model_dump_json()))


def end_watches(db: sqlite3.Connection) -> None:
    """For a copy of a home, which would otherwise do each turnover a second time."""
    db.execute("UPDATE reel_records SET record = json_set(record, '$.ended', json('true')) WHERE kind = 'watch'")


def whereabouts(db: sqlite3.Connection, path: Path, root: Path) -> Path:
    """For a path in a file, which no move rewrites: where it leads now, if it went with the home."""
    noted = None if os.path.lexists(path) else _noted(db)
    return Path(_moved(str(path), noted.former, root, even_if_gone=False)) if noted else path


def rebased(text: str, old: str, new: Path) -> str:
    """JSON in which every path in the folder `old` is in `new` instead."""
    return _in_json(text, _starts([old]), lambda path: str(_carried(path, [old], new) or path))


def _noted(db: sqlite3.Connection) -> _Places | None:
    row = db.execute("SELECT value FROM state WHERE name = ?", (_NOTE,)).fetchone()
    return row and _Places.model_validate_json(row[0])


def _with(places: _Places, root: Path) -> _Places:
    own = (path for path in (str(root), os.path.realpath(root)) if path.encode(errors="ignore").decode() == path)
    present = {*own, *(place for place in places.present if _is_same(place, root))}
    return _Places(present=sorted(present), former=sorted({*places.former, *places.present} - present))


def _is_same(place: str, root: Path) -> bool:
    with suppress(OSError):
        return root.samefile(place)
    return False


def _inferred(db: sqlite3.Connection, root: Path) -> Iterator[str]:
    """A store with no note tells where it was by the jobs' folders that are in the home."""
    for folder, manifest, flow_run_id in db.execute(_FILED).fetchall():
        path = _parsed(folder if isinstance(folder, str) else "")
        for place in () if Path(path).is_relative_to(root) else path.parents:
            here = root.joinpath(*path.relative_to(place).parts)
            with suppress(OSError):
                if manifest and flow_run_id:
                    is_it = flow_run_id.encode() in (here / _parsed(manifest).name).read_bytes()
                else:
                    is_it = here.parent != root and here.is_dir() and not Path(path).exists()
                if is_it:
                    yield str(place)


def _moved(text: str, places: Iterable[str], root: Path, *, even_if_gone: bool) -> str:
    here = _carried(text, places, root)
    return str(here) if here and (os.path.lexists(here) or (even_if_gone and not os.path.lexists(text))) else text


def _carried(text: str, places: Iterable[str], root: Path) -> Path | None:
    path = _parsed(text)
    place = max(filter(path.is_relative_to, places), key=len, default=None)
    return None if place is None else root.joinpath(*path.relative_to(place).parts)


def _parsed(text: str) -> PurePath:
    """The home may have come from another system."""
    return PurePosixPath(text) if text.startswith("/") else PureWindowsPath(text)


def _rewrite(db: sqlite3.Connection, places: list[str], move: Callable[[str], str]) -> None:
    starts = _starts(places)
    db.create_function("moved_in_json", 1, lambda text: _in_json(text, starts, move))
    db.create_function("moved", 1, lambda path: os.fsencode(move(os.fsdecode(path))))
    for table, columns in _HOLD_PATHS.items():
        for column in columns:
            names_a_place = " OR ".join(f"instr({column}, ?)" for _ in starts)
            db.execute(f"UPDATE {table} SET {column} = moved_in_json({column}) WHERE {names_a_place}", starts)
    db.execute("UPDATE OR IGNORE sample_folders SET path = moved(path)")


def _starts(places: list[str]) -> list[str]:
    """How a JSON string begins that names one of them."""
    return sorted({json.dumps(place, ensure_ascii=escaped)[:-1] for place in places for escaped in (True, False)})


def _in_json(text: str, starts: list[str], move: Callable[[str], str]) -> str:
    """Only the strings with such a start are read, and all else stays byte for byte."""
    string = rf'(?<!\\)(?:{"|".join(map(re.escape, starts))})(?:[^"\\]|\\.)*"'
    return re.sub(string, lambda found: json.dumps(move(json.loads(found[0]))), text)
