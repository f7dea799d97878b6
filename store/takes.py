"""Takes: written once, never changed, and not part of the cache. Which are favourites or open is kept beside them.

So is `shared`: whether agents see a take while the user's own takes are hidden from them.
"""

import json
import re
import secrets
import sqlite3
from collections.abc import Iterable
from datetime import datetime

from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.jobs import MadeTake
from ..schema.library import ListTakes
from ..schema.sound_kinds import DEFAULT_KIND
from ..schema.take import USER, Take
from ..schema.text import folded, quoted
from . import database, state, take_cues
from .database import transaction

OPEN = "open"
PINNED = "pinned "
"""Before a take's id, it makes an identity that finds that take."""
_BRING_IT = (
    "If it was made on another machine, run `hitpoint pack` there on a sheet or reel that plays it, and "
    "`hitpoint unpack` here. `hitpoint takes` lists the takes of this home."
)
_SHORTEST_PART = 6
_TERM = re.compile(r'(-?)(?:"([^"]*)"?|(\S*))')
_PLAIN_QUOTES = str.maketrans("“”„", '"""')


def new_id(now: datetime) -> str:
    return f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def add(take: Take, identity: str | None = None, *, from_open: bool = False) -> Take:
    """Store a take whose audio is stored already. If another has this identity by now, that one is returned."""
    kin = (take.take_id, identity, take.lineage.parent, take.author, take.folder)
    with transaction() as db:
        parent = db.execute("SELECT shared FROM takes WHERE take_id = ?", (take.lineage.parent,)).fetchone()
        shared = take.author != USER and not from_open and (not parent or parent[0])
        db.execute(
            "INSERT INTO takes (take_id, identity, parent, author, folder, shared, job_id, words, record)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (identity) DO NOTHING",
            (*kin, shared, caller().job_id, _words(take), take.model_dump_json()),
        )
    return (find(identity) if identity else None) or take


def add_unpacked(db: sqlite3.Connection, take: Take, *, favorite: bool) -> bool:
    """Whether it is new here. It gets no identity, so no cue of this home comes to play it by its words."""
    who = caller()
    values = (take.take_id, take.lineage.parent, take.author, take.folder, favorite, who.is_agent, who.job_id)
    query = (
        "INSERT OR IGNORE INTO takes (take_id, parent, author, folder, favorite, shared, job_id, words, record)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    )
    return bool(db.execute(query, (*values, _words(take), take.model_dump_json())).rowcount)


def _words(take: Take) -> str:
    """A line for each text, so that no phrase is found across two."""
    asked = take.lineage.adjustment or {}
    moves = [*asked.get("moves", ()), *asked.get("vague_words", ())]
    texts = [take.take_id, take.name, take.sound.get("direction"), take.sound.get("style"), asked.get("note"), take.cue]
    texts += [*take.tags, *moves, *(move.replace("_", " ") for move in moves)]
    return "\n".join(folded(text) for text in dict.fromkeys(texts) if text)


def get(take_id: str) -> Take:
    if is_open := take_id == OPEN:
        caller().require_takes("/take_id")
        if not (take_id := open_id() or ""):
            hint = "Name a take, or open one with `hitpoint open TAKE`."
            raise HitpointError("nothing_open", "No take is open.", "/take_id", hint)
    with transaction() as db:
        if row := db.execute("SELECT record, shared FROM takes WHERE take_id = ?", (take_id,)).fetchone():
            if is_open or not row[1]:
                caller().require_takes("/take_id")
                if job_id := caller().job_id:  # Its result will tell of the user's take.
                    db.execute("UPDATE jobs SET shared = 0 WHERE job_id = ? AND author != ?", (job_id, USER))
            return Take.model_validate_json(row[0])
        typed = take_id.strip().lower()
        alike = "instr(take_id, ?1) OR instr(take_id, substr(?1, 1, 15)) OR instr(take_id, substr(?1, -6))"
        rows = db.execute(f"SELECT take_id FROM takes WHERE ({alike}) AND {_visible()}", (typed,))
        near = [other for (other,) in rows if _is_slip(typed, other)]
    hint = f"Did you mean `{near[0]}`? {_BRING_IT}" if len(near) == 1 else _BRING_IT
    raise HitpointError("not_found", f"There is no take {quoted(take_id)} in this home.", "/take_id", hint)


def _is_slip(typed: str, take_id: str) -> bool:
    """One character is wrong, missing or extra, or only a part was typed. Takes of one minute are otherwise alike."""
    if typed in take_id:
        return len(typed) >= _SHORTEST_PART
    at = next((at for at, (one, other) in enumerate(zip(typed, take_id, strict=False)) if one != other), len(take_id))
    return typed[at + 1 :] in (take_id[at + 1 :], take_id[at:]) or typed[at:] == take_id[at + 1 :]


def find(identity: str) -> Take | None:
    column = "take_id" if identity.startswith(PINNED) else "identity"
    rows = database.run(f"SELECT record FROM takes WHERE {column} = ?", identity.removeprefix(PINNED))
    return Take.model_validate_json(rows[0][0]) if rows else None


def find_visible(identities: Iterable[str]) -> dict[str, Take]:
    """Those of these takes that exist and that the caller may see, by identity."""
    query = (
        "SELECT asked.value, record FROM json_each(?1) asked CROSS JOIN takes"
        " ON identity = asked.value OR (instr(asked.value, ?2) = 1 AND take_id = substr(asked.value, length(?2) + 1))"
        f" WHERE {_visible()}"
    )
    rows = database.run(query, json.dumps(list(identities)), PINNED)
    return {identity: Take.model_validate_json(record) for identity, record in rows}


def share(take_ids: list[str]) -> None:
    with transaction() as db:
        db.executemany("UPDATE takes SET shared = 1 WHERE take_id = ? AND NOT shared", zip(take_ids))


def made_by(job_id: str) -> list[MadeTake]:
    rows = database.run(f"SELECT record FROM takes WHERE job_id = ? AND {_visible()}", job_id)
    return [MadeTake.model_validate_json(record) for (record,) in rows]


def search(query: ListTakes) -> tuple[list[tuple[Take, bool]], int]:
    """A page of takes, newest first, each with whether it is a favourite; and how many match in all."""
    scope = query.scope or ("agent" if caller().is_agent else "all")
    if scope == "all":
        caller().require_takes("/scope")
    filters: list[tuple[str, object]] = [
        (f"{'NOT ' * unwanted}(instr(words, ?{number}) OR take_id IN ({take_cues.matching(f'?{number}')}))", term)
        for number, (unwanted, term) in enumerate(_terms(query.search or ""), 1)
    ]
    filters += [
        ("author != ?", USER if scope == "agent" else None),
        ("folder = ? COLLATE NOCASE", query.folder),
        ("favorite = ?", query.favorite),
        (f"coalesce(json_extract(record, '$.kind'), '{DEFAULT_KIND}') = ?", query.kind),
    ]
    where = " AND ".join([_visible(), *(clause for clause, value in filters if value is not None)])
    values = [value for _, value in filters if value is not None]
    with transaction() as db:
        total = db.execute(f"SELECT count(*) FROM takes WHERE {where}", values).fetchone()[0]
        page = f"SELECT record, favorite FROM takes WHERE {where} ORDER BY rowid DESC LIMIT ? OFFSET ?"
        rows = db.execute(page, [*values, query.limit, query.offset]).fetchall()
    return [(Take.model_validate_json(record), bool(favorite)) for record, favorite in rows], total


def _terms(search: str) -> list[tuple[bool, str]]:
    """Each word or quoted phrase, after whether a minus stands before it. A phrase need not be closed."""
    found = _TERM.findall(folded(search).translate(_PLAIN_QUOTES))
    return [(bool(minus), term) for minus, phrase, word in found if (term := phrase.strip() or word)]


def children(take: Take) -> list[str]:
    rows = database.run(f"SELECT take_id FROM takes WHERE parent = ? AND {_visible()} ORDER BY rowid", take.take_id)
    return [child for (child,) in rows]


def is_favorite(take: Take) -> bool:
    return bool(database.run("SELECT favorite FROM takes WHERE take_id = ?", take.take_id)[0][0])


def set_favorite(take: Take, favorite: bool) -> None:
    database.run("UPDATE takes SET favorite = ? WHERE take_id = ?", favorite, take.take_id)


def open_id() -> str | None:
    return state.get(OPEN)


def set_open(take: Take) -> None:
    state.put(OPEN, take.take_id)


def count() -> int:
    return database.run(f"SELECT count(*) FROM takes WHERE {_visible()}")[0][0]


def _visible() -> str:
    return "1" if caller().sees_takes else "shared"
