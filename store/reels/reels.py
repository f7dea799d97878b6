"""Reels and their steps. A step and the state that it leads to are written in one transaction."""

import json
import sqlite3
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ...schema.caller import caller
from ...schema.errors import HitpointError, did_you_mean
from ...schema.reel_steps import CellChange, Cells, Head, Step
from ...schema.reels import ReelRow, StepRow
from ...schema.take import USER
from ...schema.text import folded, quoted
from ..database import run, transaction


class Overtaken(Exception):
    """Another writer got in between reading the reel and writing it."""


def create(name: str, cells: Cells, changes: list[CellChange], diff: list[str]) -> Head:
    with transaction() as db:
        return create_in(db, name, cells, changes, diff)


def create_in(db: sqlite3.Connection, name: str, cells: Cells, changes: list[CellChange], diff: list[str]) -> Head:
    query = "INSERT INTO reels (folded, name, author, version, cells) VALUES (?, ?, ?, 0, '{}') ON CONFLICT DO NOTHING"
    made = db.execute(query, (folded(name), name, caller().name))
    if not made.rowcount:
        raise _taken(name)
    return append_in(db, Head(made.lastrowid or 0, name, 0, {}), cells, changes, diff, kind="create", label="Created")


def require_free(name: str) -> None:
    if run("SELECT 1 FROM reels WHERE folded = ?", folded(name)):
        raise _taken(name)


def _taken(name: str) -> HitpointError:
    return HitpointError("already_exists", f"There is a reel {quoted(name)} already.", "/reel", "Use another name.")


def head(name: str) -> Head:
    if not (found := run("SELECT id, name, version, cells, author FROM reels WHERE folded = ?", folded(name))):
        hint = did_you_mean(name, [reel.reel for reel in rows()])
        raise HitpointError("not_found", f"There is no reel {quoted(name)}.", "/reel", hint)
    key, name, version, cells, author = found[0]
    if author == USER:
        caller().require_takes("/reel")
        if caller().is_agent and caller().job_id:
            run("UPDATE jobs SET shared = 0 WHERE job_id = ?", caller().job_id)
    return Head(key, name, version, json.loads(cells))


def rows() -> list[ReelRow]:
    """Agents who may not see the user's takes do not see the user's reels."""
    query = (
        "SELECT name, r.version, (SELECT count(*) FROM json_each(cells) WHERE key LIKE 'cue/rank/%'), r.author, created"
        " FROM reels r JOIN reel_steps s ON s.reel = id AND s.version = r.version"
        " WHERE r.author IS NOT ? ORDER BY created DESC"
    )
    found = run(query, None if caller().sees_takes else USER)
    return [ReelRow(reel=r[0], version=r[1], cue_count=r[2], author=r[3], updated=_when(r[4])) for r in found]


def with_guesses() -> list[str]:
    """The names of the reels that the caller may see, and that may have a cue to review."""
    query = """SELECT name FROM reels WHERE author IS NOT ? AND instr(cells, '"review"')"""
    return [name for (name,) in run(query, None if caller().sees_takes else USER)]


def append(reel: Head, cells: Cells, changes: list[CellChange], diff: list[str], **step: Any) -> Head:
    with transaction() as db:
        return append_in(db, reel, cells, changes, diff, **step)


def steps(reel: Head, condition: str = "1", *values: object, limit: int = -1) -> list[Step]:
    """Those that took effect last come first."""
    return [step for step, _ in _read(reel, condition, values, limit)]


def since(reel: Head, version: int) -> list[Step]:
    """Every later step, newest first."""
    return sorted(steps(reel, "version > ?", version), key=lambda step: -step.version)


def written_at(reel: Head, version: int) -> float | None:
    return run("SELECT max(created) FROM reel_steps WHERE reel = ? AND version = ?", reel.key, version)[0][0]


def standing(reel: Head, after: int = 0, *, by: str | None = None, limit: int = -1) -> list[Step]:
    """What is in effect of the edits, latest first. One that was redone in part comes in two parts."""
    condition = "kind = 'edit' AND live_since > ? AND author = coalesce(?, author)"
    parts = []
    for step, live in _read(reel, condition, (after, by), limit):
        parts += [] if live else [step]
        parts += [
            replace(step, live_since=version, changes=[c for c in step.changes if live.get(c.address) == version])
            for version in set(live.values())
            if version > after
        ]
    return sorted(parts, key=lambda step: -(step.live_since or 0))


def cue_ids(reel: Head) -> set[str]:
    """Every id that a cue of the reel has had."""
    query = (
        "SELECT substr(json_extract(value, '$[0]'), length(?2) + 1) FROM reel_steps, json_each(changes)"
        " WHERE reel = ?1 AND instr(changes, ?2) AND instr(json_extract(value, '$[0]'), ?2) = 1"
    )
    return {row[0] for row in run(query, reel.key, "cue/rank/")}


def mark_tried(reel: Head, version: int) -> None:
    """An undo could take back nothing of this edit."""
    with transaction() as db:
        _mark_cells(db, reel, version, {}, tried=True)


def overrulings(reel: Head, after: int) -> list[Step]:
    """The user's undos and redos of other authors' steps. They are the user's choices as much as an edit is."""
    # An undo's target is an edit, and a redo's is an undo.
    edit_by = (
        "(SELECT e.author FROM reel_steps t JOIN reel_steps e"
        " ON e.reel = t.reel AND e.version = coalesce(t.target, t.version)"
        " WHERE t.reel = reel_steps.reel AND t.version = reel_steps.target)"
    )
    return steps(reel, f"live_since >= ? AND author = ? AND {edit_by} != author", after, USER)


def last_undo(reel: Head, author: str) -> Step | None:
    """The author's latest undo that has not been redone, unless they have made an edit since."""
    edited = "(SELECT coalesce(max(version), 0) FROM reel_steps WHERE reel = ? AND kind = 'edit' AND author = ?)"
    condition = f"kind = 'undo' AND live_since IS NOT NULL AND author = ? AND version > {edited}"
    return next(iter(steps(reel, condition, author, reel.key, author, limit=1)), None)


def undone_since(reel: Head, version: int) -> set[tuple[int, str]]:
    """What stood at that version and has been undone since, redone or not: each edit's version, with a cell."""
    redone_since = "SELECT target FROM reel_steps WHERE reel = ? AND kind = 'redo' AND version > ?"
    undos = steps(reel, f"kind = 'undo' AND (version > ? OR version IN ({redone_since}))", version, reel.key, version)
    undone = set()
    absent = set()
    for undo in undos:
        if undo.target and undo.target < version:
            cells = {(undo.target, change.address) for change in undo.changes}
            (undone if undo.version > version else absent).update(cells)
    return undone - absent


def history(reel: Head, limit: int, before: int | None = None) -> list[StepRow]:
    names = ("version", "author", "kind", "label", "reason", "job_id")
    query = f"SELECT {', '.join(names)}, created, diff, live_since FROM reel_steps WHERE reel = ? AND version < ?"
    found = run(f"{query} ORDER BY version DESC LIMIT ?", reel.key, before or reel.version + 1, limit)
    return [
        StepRow(**dict(zip(names, row, strict=False)), created=_when(at), diff=json.loads(diff), undone=live is None)
        for *row, at, diff, live in found
    ]


def _read(reel: Head, condition: str, values: tuple[object, ...], limit: int) -> list[tuple[Step, dict[str, int]]]:
    """With each step that stands only in part, the version since which each of its cells has stood."""
    query = (
        "SELECT version, author, kind, label, changes, live_since, target, cut, standing, reverses, restores"
        f" FROM reel_steps WHERE reel = ? AND {condition}"
        " ORDER BY coalesce(live_since, version) DESC, version DESC LIMIT ?"
    )
    rows = run(query, reel.key, *values, limit)
    found = []
    for version, author, kind, label, text, live_since, target, cut, live, reverses, restores in rows:
        changes = [CellChange(*change) for change in json.loads(text)]
        taken = json.loads(reverses) if reverses else {}
        step = Step(version, author, kind, label, changes, live_since, target, cut, bool(live), taken, restores)
        found.append((step, json.loads(live) if live else {}))
    return found


def append_in(
    db: sqlite3.Connection,
    reel: Head,
    cells: Cells,
    changes: list[CellChange],
    diff: list[str],
    *,
    label: str,
    reason: str | None = None,
    kind: str = "edit",
    target: int | None = None,
    reverses: dict[str, list[int]] | None = None,
    restores: int | None = None,
) -> Head:
    version = reel.version + 1
    who = caller()
    query = "UPDATE reels SET version = ?, cells = ? WHERE id = ? AND version = ?"
    if not db.execute(query, (version, json.dumps(cells), reel.key, reel.version)).rowcount:
        raise Overtaken
    about = (who.name, who.job_id, time.time(), kind, label, reason, json.dumps(changes), json.dumps(diff), target)
    db.execute(
        "INSERT INTO reel_steps (reel, version, live_since, author, job_id, created, kind, label, reason, changes,"
        " diff, target, cut, reverses, restores) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (reel.key, version, version, *about, cells.get("cut"), json.dumps(reverses) if reverses else None, restores),
    )
    addresses = [change.address for change in changes]
    if kind == "undo" and target:
        _mark_cells(db, reel, target, dict.fromkeys(addresses))
    elif kind == "redo":
        db.execute("UPDATE reel_steps SET live_since = NULL WHERE reel = ? AND version = ?", (reel.key, target))
        edit = db.execute("SELECT target FROM reel_steps WHERE reel = ? AND version = ?", (reel.key, target)).fetchone()
        _mark_cells(db, reel, edit[0], dict.fromkeys(addresses, version))
    return Head(reel.key, reel.name, version, cells)


def _mark_cells(
    db: sqlite3.Connection, reel: Head, edit: int, marks: Mapping[str, int | None], *, tried: bool = False
) -> None:
    """Notes since when some of an edit's cells stand, or with None that they do not. It is undone when none does."""
    query = "SELECT changes, live_since, standing FROM reel_steps WHERE reel = ? AND version = ?"
    changes, live_since, stood = db.execute(query, (reel.key, edit)).fetchone()
    addresses = [change[0] for change in json.loads(changes)]
    before = json.loads(stood) if stood else dict.fromkeys(addresses, live_since)
    live = {address: version for address, version in {**before, **marks}.items() if version}
    whole = len(live) == len(addresses) and len(set(live.values())) == 1
    db.execute(
        "UPDATE reel_steps SET live_since = ?, standing = ? WHERE reel = ? AND version = ?",
        (max(live.values(), default=None), json.dumps(live) if live and (tried or not whole) else None, reel.key, edit),
    )


def _when(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
