"""Finds samples. A term is a word's spellings; any of them may match the start of a word in the index."""

import json
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from ...schema.errors import HitpointError, did_you_mean
from ...schema.library import ListTakes
from ...schema.samples import CATEGORY_NAMES, Candidate, Picked, SampleList, SampleMeasures, SampleRow
from ...schema.text import one_line, quoted
from ...store import user_files
from ...store.database import transaction
from .words import Term, search_terms

_DARK_HZ = 700
_BRIGHT_HZ = 2500
_MATCHING = "id IN (SELECT rowid FROM sample_words WHERE sample_words MATCH ?)"


def search(query: ListTakes) -> SampleList:
    """A sample is left out if it matches every term of one `-word`."""
    wanted, unwanted = search_terms(query.search or "")
    filters: list[tuple[str, object]] = [(_MATCHING, _all_of(wanted))] if wanted else []
    filters += [(f"NOT {_MATCHING}", _all_of(terms)) for terms in unwanted if terms]
    filters += [("favorite = ?", query.favorite)] if query.favorite is not None else []
    with transaction() as db:
        filters += [_in_folder(db, query.folder)] if query.folder else []
        where = " AND ".join(["1", *(clause for clause, _ in filters)])
        values = [value for _, value in filters]
        total = db.execute(f"SELECT count(*) FROM usable_samples WHERE {where}", values).fetchone()[0]
        rows = _rows(db, f"{where} ORDER BY id LIMIT ? OFFSET ?", *values, query.limit, query.offset)
    return SampleList(samples=[_listed(row) for row in rows], total=total, offset=query.offset)


def paths(folder: str | None) -> dict[str, Path]:
    """The file of each sample in a category or a folder, or of all, by its id."""
    with transaction() as db:
        where, value = _in_folder(db, folder) if folder else ("?", True)
        rows = db.execute(f"SELECT sample_id, root_path, relative FROM usable_samples WHERE {where}", (value,))
        return {key: Path(os.fsdecode(root), os.fsdecode(relative)) for key, root, relative in rows}


def describe(sample_id: str) -> tuple[int, SampleRow]:
    row = _row(sample_id)
    return row["id"], _listed(row)


def get(sample_id: str) -> Picked:
    return _picked(_row(sample_id))


def if_available(key: int) -> Picked | None:
    with transaction() as db:
        sample = next(map(_picked, _rows(db, "id = ?", key)), None)
    try:
        return sample if sample and user_files.seconds(sample.path) else None
    except HitpointError:
        return None


def counts() -> dict[str, int]:
    with transaction() as db:
        return dict(db.execute("SELECT category, count(*) FROM usable_samples GROUP BY category"))


def can_make_a_hit() -> bool:
    with transaction() as db:
        return bool(_rows(db, "category NOT IN ('other', 'whoosh', 'riser') LIMIT 1"))


def candidates(*, with_other: bool = False) -> list[Candidate]:
    """Those that a build may pick, from the folders that are connected."""
    with transaction() as db:
        online = [key for key, path in db.execute("SELECT id, path FROM sample_folders") if os.path.isdir(path)]  # noqa: PTH112
        query = (
            "SELECT id, category, favorite, tail_s, brightness_hz, low_share, json_extract(measures, '$.length_s')"
            " FROM usable_samples"
            " WHERE NOT excluded AND (? OR category != 'other') AND root IN (SELECT value FROM json_each(?))"
            " ORDER BY id"
        )
        return list(map(Candidate._make, db.execute(query, (with_other, json.dumps(online)))))


def matching(term: Term) -> set[int]:
    """For a build, a short word must match whole: "hit" does not choose "hither"."""
    with transaction() as db:
        query = _any_of(term, shortest_prefix=4)
        return {key for (key,) in db.execute("SELECT rowid FROM sample_words WHERE sample_words MATCH ?", (query,))}


def recently_built(seed: int, builds: int) -> set[int]:
    """The samples of the builds before the first with this seed, so that a seed gives the same picks again."""
    with transaction() as db:
        first = "coalesce((SELECT rowid FROM builds WHERE seed = ?), 1 << 62)"
        rows = db.execute(
            f"SELECT samples FROM builds WHERE rowid < {first} ORDER BY rowid DESC LIMIT ?", (seed, builds)
        )
        ids = json.dumps([sample_id for (samples,) in rows for sample_id in json.loads(samples)])
        query = "SELECT id FROM samples WHERE sample_id IN (SELECT value FROM json_each(?))"
        return {key for (key,) in db.execute(query, (ids,))}


def record_build(seed: int, sample_ids: list[str]) -> None:
    with transaction() as db:
        db.execute("INSERT OR IGNORE INTO builds (seed, samples) VALUES (?, ?)", (seed, json.dumps(sample_ids)))


def _any_of(term: Term, shortest_prefix: int = 1) -> str:
    words = ('"' + word.replace('"', '""') + '"' + "*" * (len(word) >= shortest_prefix) for word in term)
    return f"({' OR '.join(words)})"


def _all_of(terms: Sequence[Term]) -> str:
    return " AND ".join(map(_any_of, terms))


def _in_folder(db: sqlite3.Connection, folder: str) -> tuple[str, object]:
    """A category, by its id or its name, or else a folder that the user added."""
    asked = one_line(folder).casefold()
    if category := next((key for key, name in CATEGORY_NAMES.items() if asked in (key, name.casefold())), None):
        return "category = ?", category
    names = [name for (name,) in db.execute("SELECT name FROM sample_folders WHERE NOT removed")]
    if asked not in (*names, "unsorted"):
        hint = did_you_mean(asked, [*CATEGORY_NAMES, *names]) + " Put a subfolder's name in `search`."
        raise HitpointError("not_found", f"There is no category or folder {quoted(folder)}.", "/folder", hint)
    return "root_name = ?", asked


def _rows(db: sqlite3.Connection, condition: str, *values: object) -> list[sqlite3.Row]:
    cursor = db.cursor()
    cursor.row_factory = sqlite3.Row  # pyright: ignore[reportAttributeAccessIssue]
    return cursor.execute(f"SELECT * FROM usable_samples WHERE {condition}", values).fetchall()


def _row(sample_id: str) -> sqlite3.Row:
    with transaction() as db:
        if rows := _rows(db, "sample_id = ?", sample_id):
            return rows[0]
        some = [row["sample_id"] for row in _rows(db, "1 LIMIT 3")]
    hint = f"`list_takes` with the scope `samples` finds them. {did_you_mean(sample_id, some, cutoff=0.9)}"
    raise HitpointError("not_found", f"There is no sample {quoted(sample_id)}.", "/sample_id", hint)


def _picked(row: sqlite3.Row) -> Picked:
    return Picked(
        **{key: row[key] for key in ("sample_id", "name", "category", "sync_s")},
        path=Path(os.fsdecode(row["root_path"]), os.fsdecode(row["relative"])),
        version=(row["size"], row["changed_ns"]),
        measures=SampleMeasures.model_validate_json(row["measures"]),
    )


def _listed(row: sqlite3.Row) -> SampleRow:
    sample = _picked(row)
    measures = sample.measures
    hz = measures.brightness_hz
    return SampleRow(
        **{key: row[key] for key in ("sample_id", "name", "category", "folder", "favorite", "excluded")},
        tags=json.loads(row["tags"]),
        length_s=round(measures.length_s, 6),
        hit_s=round(measures.hit_s if sample.sync_s is None else sample.sync_s, 6),
        review=sample.sync_s is None and (not measures.clear_attack or measures.doubtful or measures.outdated),
        brightness=None if not hz else "dark" if hz < _DARK_HZ else "bright" if hz > _BRIGHT_HZ else "balanced",
        sample_rate=row["sample_rate"],
        channels=row["channels"],
        available=sample.path.is_file(),
    )
