"""The home's SQLite database. Its `user_version` is the format version of the whole store."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.text import folded
from .moves import follow_move

# Migration n takes the store from format n to n + 1. A released entry is never edited.
MIGRATIONS = [
    [
        """CREATE TABLE takes (
            take_id TEXT PRIMARY KEY, identity TEXT UNIQUE, parent TEXT, author TEXT NOT NULL, folder TEXT,
            favorite INTEGER NOT NULL DEFAULT 0, shared INTEGER NOT NULL, job_id TEXT, words TEXT NOT NULL,
            record TEXT NOT NULL
        )""",
        "CREATE INDEX takes_by_parent ON takes (parent)",
        "CREATE INDEX takes_by_job ON takes (job_id)",
        "CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE jobs (
            job_id TEXT PRIMARY KEY, author TEXT NOT NULL, created REAL NOT NULL, updated REAL NOT NULL,
            state TEXT NOT NULL, idempotency_key TEXT, fingerprint TEXT NOT NULL, record TEXT NOT NULL, result TEXT,
            shared INTEGER NOT NULL DEFAULT 1, call TEXT NOT NULL
        )""",
        "CREATE INDEX jobs_by_key ON jobs (idempotency_key)",
        # Paths are bytes, because a file's name need not be text.
        """CREATE TABLE sample_folders (
            id INTEGER PRIMARY KEY, path BLOB UNIQUE NOT NULL, name TEXT NOT NULL, removed INTEGER NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE samples (
            id INTEGER PRIMARY KEY, root INTEGER NOT NULL, gone INTEGER NOT NULL DEFAULT 0, problem TEXT,
            found_category TEXT NOT NULL, set_category TEXT, favorite INTEGER NOT NULL DEFAULT 0,
            excluded INTEGER NOT NULL DEFAULT 0, tail_s REAL, brightness_hz REAL, low_share REAL, sync_s REAL,
            size INTEGER NOT NULL, changed_ns INTEGER NOT NULL, sample_rate INTEGER, channels INTEGER,
            sample_id TEXT UNIQUE NOT NULL, relative BLOB NOT NULL, name TEXT NOT NULL, folder TEXT NOT NULL,
            tags TEXT NOT NULL DEFAULT '[]', tag_words TEXT NOT NULL DEFAULT '', words TEXT NOT NULL, measures TEXT
        )""",
        """CREATE VIEW usable_samples AS
            SELECT samples.*, coalesce(set_category, found_category) AS category,
                f.path AS root_path, f.name AS root_name
            FROM samples CROSS JOIN sample_folders f ON f.id = root
            WHERE NOT (gone OR f.removed) AND problem IS NULL""",
        "CREATE VIRTUAL TABLE sample_words USING fts5 (words, prefix = '1 2 3')",
        "CREATE TABLE builds (seed INTEGER NOT NULL UNIQUE, samples TEXT NOT NULL)",
        """CREATE TABLE reels (
            id INTEGER PRIMARY KEY, folded TEXT UNIQUE NOT NULL, name TEXT NOT NULL, author TEXT NOT NULL,
            version INTEGER NOT NULL, cells TEXT NOT NULL
        )""",
        """CREATE TABLE reel_steps (
            reel INTEGER NOT NULL, version INTEGER NOT NULL, live_since INTEGER, target INTEGER, kind TEXT NOT NULL,
            author TEXT NOT NULL, job_id TEXT, created REAL NOT NULL, label TEXT NOT NULL, reason TEXT,
            diff TEXT NOT NULL, changes TEXT NOT NULL, cut TEXT, standing TEXT, reverses TEXT, restores INTEGER,
            PRIMARY KEY (reel, version)
        )""",
        """CREATE TABLE reel_records (
            id INTEGER PRIMARY KEY, reel INTEGER NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
            record TEXT NOT NULL, UNIQUE (kind, name, reel)
        )""",
        "CREATE TABLE cuts (cut_id TEXT PRIMARY KEY, name TEXT NOT NULL, record BLOB NOT NULL)",
    ],
    [
        """CREATE TABLE take_cues (
            take_id TEXT NOT NULL, name TEXT NOT NULL, words TEXT NOT NULL, shared INTEGER NOT NULL,
            PRIMARY KEY (take_id, name)
        )""",
        # A stored result names only some of its cues. The rest have their names in the job's sheet, or in its reel.
        """WITH renders AS (
            SELECT job_id, json_extract(result, '$.result') AS made FROM jobs
            WHERE json_extract(result, '$.result.type') = 'cue_sheet'
            UNION ALL
            SELECT job_id, json_extract(part.value, '$.result') FROM jobs, json_each(result, '$.result.reels') part
            WHERE json_extract(record, '$.tool') = 'render_show'
        ), calls AS MATERIALIZED (
            SELECT job_id, call FROM jobs WHERE json_valid(call)
        ), unnamed AS (
            SELECT job_id, json_extract(made, '$.reel') AS reel, cue.key AS cue, cue.value AS take_id
            FROM renders, json_each(made, '$.other_cue_sources') cue
            UNION
            SELECT job_id, json_extract(call, '$.arguments.reel'), json_extract(takes.record, '$.cue'), take_id
            FROM takes JOIN calls USING (job_id)
        ), sheet_names AS MATERIALIZED (
            SELECT job_id, coalesce(json_extract(cue.value, '$.id'), printf('C%03d', cue.key + 1)) AS cue,
                json_extract(cue.value, '$.name') AS name
            FROM calls, json_each(call, '$.arguments.cues') cue WHERE cue.type = 'object'
        ), reel_names AS MATERIALIZED (
            SELECT reels.folded AS reel, substr(cell.key, 10) AS cue, cell.value AS name
            FROM reels, json_each(cells) cell WHERE cell.key LIKE 'cue/name/%'
        ), played AS (
            SELECT job_id, json_extract(cue.value, '$.source.take_id') AS take_id,
                json_extract(cue.value, '$.name') AS name
            FROM renders, json_each(made, '$.cues') cue
            UNION SELECT job_id, take_id, name FROM unnamed JOIN sheet_names USING (job_id, cue)
            UNION SELECT job_id, take_id, name FROM unnamed JOIN reel_names
                ON reel_names.reel = folded(unnamed.reel) AND reel_names.cue = unnamed.cue
        )
        INSERT OR IGNORE INTO take_cues
        SELECT take_id, name, folded(name), max(jobs.author != 'user' AND jobs.shared)
        FROM played JOIN jobs USING (job_id) JOIN takes USING (take_id)
        WHERE NOT instr(takes.words, folded(name)) GROUP BY take_id, name""",
        """UPDATE takes SET words = words || char(10) || folded(json_extract(record, '$.cue')) || coalesce((
            SELECT group_concat(char(10) || value || char(10) || replace(value, '_', ' '), '')
            FROM json_each(takes.record, '$.lineage.adjustment.moves')
        ), '')""",
        """UPDATE takes SET words = words || char(10) || offered.word FROM (
            SELECT json_extract(record, '$.word') AS word, json_extract(option.value, '$.take_id') AS take_id
            FROM reel_records, json_each(record, '$.options') option WHERE kind = 'proposal'
        ) offered WHERE offered.take_id = takes.take_id AND offered.word IS NOT NULL""",
    ],
    [
        """CREATE TABLE deliveries (
            id INTEGER PRIMARY KEY, job_id TEXT NOT NULL, asked REAL NOT NULL, record TEXT NOT NULL, written BLOB
        )""",
        "CREATE INDEX deliveries_by_job ON deliveries (job_id)",
        "CREATE INDEX deliveries_by_time ON deliveries (asked DESC, id)",
        """INSERT INTO deliveries (job_id, asked, record)
            SELECT job_id, created, json_object(
                'job_id', job_id, 'author', author, 'created', json_extract(record, '$.updated'), 'show', show,
                'name', json_extract(made, '$.name'), 'flow_run_id', json_extract(made, '$.flow_run_id'),
                'folder', json_extract(made, '$.folder'), 'manifest', json_extract(made, '$.manifest')
            )
            FROM (
                SELECT jobs.*, NULL AS show, json_extract(result, '$.result') AS made, 0 AS place
                FROM jobs WHERE json_extract(record, '$.tool') = 'render_cue_sheet'
                UNION ALL
                SELECT jobs.*, json_extract(result, '$.result.name'), json_extract(reel.value, '$.result'), reel.key
                FROM jobs, json_each(result, '$.result.reels') AS reel
                WHERE json_extract(record, '$.tool') = 'render_show'
            )
            WHERE json_extract(made, '$.type') = 'cue_sheet' ORDER BY created, place""",
    ],
]
_IDLE: list[tuple[object, sqlite3.Connection]] = []
_MOST_IDLE = 4


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """A connection to an up-to-date store, which commits if the block succeeds."""
    home = Home.current()
    home.create()
    _refuse_if_lost(home)
    try:
        with _connection(home.database) as (db, is_new):
            if _version(db) != len(MIGRATIONS):
                migrate(db, home)
            if is_new:
                with suppress(sqlite3.OperationalError):  # A store that cannot be written can still be read.
                    follow_move(db, home.root)
            with db:
                yield db
    except sqlite3.DatabaseError as error:
        hint = "Check that the disk has room, or restore the file from a backup."
        raise HitpointError("store_unavailable", f"Cannot use {home.database}: {error}.", hint=hint) from error


def run(statement: str, *values: Any) -> list[Any]:
    """One statement, as a transaction of its own, and the rows that it gives."""
    with transaction() as db:
        return db.execute(statement, values).fetchall()


def _refuse_if_lost(home: Home) -> None:
    """A new store beside stored audio would hide the loss, and would make every cue's sound anew."""
    if not _is_blank(home.database):
        return
    holding = [folder for folder in (home.take_audio, home.handovers) if any(p.is_file() for p in folder.rglob("*"))]
    if holding and _is_blank(home.database):  # Another process may have begun the store meanwhile.
        state = "empty" if home.database.exists() else "missing"
        names = " and ".join(f"`{folder.name}`" for folder in holding)
        message = f"{home.database} is {state}, so it lists no take, but the home holds audio in {names}."
        hint = (
            f"Run `hitpoint stop`, and put back {home.database.name} from a backup of the home folder. "
            f"To start again without your takes, reels and sample library, move {names} out of the home instead. "
            "`hitpoint unpack` can then restore a backup."
        )
        raise HitpointError("store_unavailable", message, hint=hint)


def _is_blank(path: Path) -> bool:
    try:
        return not path.stat().st_size
    except OSError as error:
        return isinstance(error, FileNotFoundError)


@contextmanager
def _connection(path: Path) -> Iterator[tuple[sqlite3.Connection, bool]]:
    """A few are kept: opening one costs 0.5 ms, and a render asks three times for each take.

    One to a file that was replaced is not used. It comes with whether it was just opened.
    """
    file = (path, path.stat().st_ino if path.exists() else None)
    db = None
    with suppress(IndexError):
        while db is None:
            its_file, idle = _IDLE.pop()
            db = idle if its_file == file else idle.close()
    is_new = db is None
    db = db or sqlite3.connect(path, timeout=30, check_same_thread=False)
    try:
        yield db, is_new
    except BaseException:
        db.close()
        raise
    _IDLE.append((file, db)) if len(_IDLE) < _MOST_IDLE and file[1] else db.close()


def _version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def migrate(db: sqlite3.Connection, home: Home) -> None:
    db.create_function("folded", 1, lambda text: folded(str(text or "")), deterministic=True)
    with db:
        db.execute("BEGIN EXCLUSIVE")
        version = _version(db)
        if version > len(MIGRATIONS):
            message = f"{home.database} has format {version}; this Hitpoint reads up to {len(MIGRATIONS)}."
            raise HitpointError("store_unavailable", message, hint="Update Hitpoint.")
        for migration in MIGRATIONS[version:]:
            for statement in migration:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
