"""Steps that several reels take in one transaction, and the record of which belong together."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ...schema.base import Json
from ...schema.reel_steps import CellChange, Cells, Head
from ..database import transaction
from . import records, reels

_KIND = "linked step"
_FORMAT = 1


@dataclass(frozen=True)
class NewStep:
    reel: Head
    """At version 0, it is made first, with the cells that it has."""
    cells: Cells
    changes: list[CellChange]
    diff: list[str]
    about: Json
    """Its label, reason, kind and target."""
    is_linked: bool = True


@dataclass(frozen=True)
class Link:
    rebalance: str
    """An undo and a redo have the id of the steps that they are about."""
    versions: dict[str, int]
    """The step of each reel, by its name."""


def append(steps: Sequence[NewStep], rebalance: str | None = None) -> list[Head]:
    """All of them, or none. Raises `Overtaken` if any reel has changed since it was read."""
    with transaction() as db:
        heads = []
        for step in steps:
            reel = step.reel
            if not reel.version:
                first = [CellChange(address, None, value) for address, value in reel.cells.items()]
                reel = reels.create_in(db, reel.name, reel.cells, first, ["0 cues"])
            heads.append(reels.append_in(db, reel, step.cells, step.changes, step.diff, **step.about))
        linked = [head for head, step in zip(heads, steps, strict=True) if step.is_linked]
        versions = {head.name: head.version for head in linked}
        record = {
            "format_version": _FORMAT,
            "rebalance": rebalance or records.new_id("rebalance"),
            "versions": versions,
        }
        rows = [(head.key, _KIND, str(head.version), json.dumps(record)) for head in linked if len(linked) > 1]
        db.executemany("INSERT INTO reel_records (reel, kind, name, record) VALUES (?, ?, ?, ?)", rows)
    return heads


def of(reel: Head) -> dict[int, Link]:
    """By the reel's own version."""
    return {int(name): Link(row["rebalance"], row["versions"]) for name, row in records.of(reel, _KIND).items()}
