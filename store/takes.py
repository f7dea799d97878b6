"""Takes: written once, never changed, and not part of the cache. Which are favourites or open is kept beside them."""

import secrets
from datetime import datetime

from ..schema.errors import HitpointError, did_you_mean
from ..schema.library import ListTakes
from ..schema.take import USER, Take
from ..schema.text import folded, quoted
from .database import transaction

OPEN = "open"


def new_id(now: datetime) -> str:
    return f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def add(take: Take, identity: str | None = None) -> Take:
    """Store a take whose audio is stored already. If another has this identity by now, that one is returned."""
    note = (take.lineage.adjustment or {}).get("note")
    texts = (take.take_id, take.name, take.sound.get("direction"), take.sound.get("style"), note, *take.tags)
    words = folded(" ".join(filter(None, texts)))
    with transaction() as db:
        db.execute(
            "INSERT INTO takes (take_id, identity, parent, author, folder, words, record) VALUES (?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (identity) DO NOTHING",
            (take.take_id, identity, take.lineage.parent, take.author, take.folder, words, take.model_dump_json()),
        )
    return (find(identity) if identity else None) or take


def get(take_id: str) -> Take:
    with transaction() as db:
        if take_id == OPEN:
            if not (row := db.execute("SELECT value FROM state WHERE name = 'open'").fetchone()):
                hint = "Name a take, or open one with `hitpoint open TAKE`."
                raise HitpointError("nothing_open", "No take is open.", "/take_id", hint)
            take_id = row[0]
        if row := db.execute("SELECT record FROM takes WHERE take_id = ?", (take_id,)).fetchone():
            return Take.model_validate_json(row[0])
        newest = [other for (other,) in db.execute("SELECT take_id FROM takes ORDER BY rowid DESC LIMIT 5")]
    message = f"There is no take {quoted(take_id)}."
    raise HitpointError("not_found", message, "/take_id", did_you_mean(take_id, newest, cutoff=0.9))


def find(identity: str) -> Take | None:
    with transaction() as db:
        row = db.execute("SELECT record FROM takes WHERE identity = ?", (identity,)).fetchone()
    return Take.model_validate_json(row[0]) if row else None


def search(query: ListTakes) -> tuple[list[tuple[Take, bool]], int]:
    """A page of takes, newest first, each with whether it is a favourite; and how many match in all."""
    filters: list[tuple[str, object]] = [
        ("NOT instr(words, ?)", word[1:]) if word.startswith("-") else ("instr(words, ?)", word)
        for word in folded(query.search or "").split()
        if word != "-"
    ]
    filters += [
        ("author != ?", USER if query.scope == "agent" else None),
        ("folder = ? COLLATE NOCASE", query.folder),
        ("favorite = ?", query.favorite),
    ]
    where = " AND ".join(["1", *(clause for clause, value in filters if value is not None)])
    values = [value for _, value in filters if value is not None]
    with transaction() as db:
        total = db.execute(f"SELECT count(*) FROM takes WHERE {where}", values).fetchone()[0]
        page = f"SELECT record, favorite FROM takes WHERE {where} ORDER BY rowid DESC LIMIT ? OFFSET ?"
        rows = db.execute(page, [*values, query.limit, query.offset]).fetchall()
    return [(Take.model_validate_json(record), bool(favorite)) for record, favorite in rows], total


def children(take: Take) -> list[str]:
    with transaction() as db:
        rows = db.execute("SELECT take_id FROM takes WHERE parent = ? ORDER BY rowid", (take.take_id,))
        return [child for (child,) in rows]


def is_favorite(take: Take) -> bool:
    with transaction() as db:
        return bool(db.execute("SELECT favorite FROM takes WHERE take_id = ?", (take.take_id,)).fetchone()[0])


def set_favorite(take: Take, favorite: bool) -> None:
    with transaction() as db:
        db.execute("UPDATE takes SET favorite = ? WHERE take_id = ?", (favorite, take.take_id))


def set_open(take: Take) -> None:
    with transaction() as db:
        db.execute("REPLACE INTO state (name, value) VALUES ('open', ?)", (take.take_id,))


def count() -> int:
    with transaction() as db:
        return db.execute("SELECT count(*) FROM takes").fetchone()[0]
