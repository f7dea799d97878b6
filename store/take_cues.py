"""The names of the cues that have played each take. A take never changes, so they are kept beside it."""

import json
import sqlite3
from collections.abc import Iterable

from ..schema.caller import caller
from ..schema.text import folded
from .database import run, transaction


def note(played: Iterable[tuple[str, str]], *, shared: bool) -> None:
    """Each pair is a take's id and a cue's name. Agents who do not see the user's takes find only `shared` names."""
    with transaction() as db:
        note_in(db, played, shared=shared)


def note_in(db: sqlite3.Connection, played: Iterable[tuple[str, str]], *, shared: bool) -> None:
    db.executemany(
        "INSERT INTO take_cues (take_id, name, words, shared) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET shared = 1 WHERE excluded.shared AND NOT shared",
        [(take_id, name, folded(name), shared) for take_id, name in played],
    )


def names(take_ids: list[str]) -> dict[str, list[str]]:
    """By take, the latest first."""
    query = f"SELECT take_id, name FROM take_cues WHERE take_id IN (SELECT value FROM json_each(?)) AND {_visible()}"
    found: dict[str, list[str]] = {}
    for take_id, name in run(f"{query} ORDER BY rowid DESC", json.dumps(take_ids)):
        found.setdefault(take_id, []).append(name)
    return found


def matching(parameter: str) -> str:
    """A query for the ids of the takes with a name that holds the value of this SQL parameter."""
    return f"SELECT take_id FROM take_cues WHERE instr(take_cues.words, {parameter}) AND {_visible()}"


def _visible() -> str:
    return "1" if caller().sees_takes else "take_cues.shared"
