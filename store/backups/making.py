"""Backs the home up while jobs write to it.

The database is copied first, at one moment. A file is whole before a record names it, so all that the copy names is
there to be packed afterwards.
"""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from ...schema.backup_kind import BACKUP_KIND
from ...schema.backups import BackedUp, BackUp, LeftOut
from ...schema.base import Json
from ...schema.caller import caller
from ...schema.errors import HitpointError, blaming
from ...schema.home import Home
from ...schema.paths import user_path
from ...schema.upkeep import DamagedTake
from ...schema.validation import validate
from .. import state
from ..outputs.folder import hidden_folder
from ..packs.contents import stays_inside
from ..packs.writing import require_new, writing_pack
from ..progress import stop_if_asked
from ..room import require_room
from .layout import TIMES, About, belongs

_TAKE_AUDIO = """SELECT json_extract(record, '$.mix') FROM takes
    UNION SELECT layer.value FROM takes, json_each(record, '$.layers') layer"""


def check_backup(request: BackUp | Json) -> BackUp:
    asked = validate(BackUp, request)
    path = user_path(asked.path).absolute()
    with blaming("/path"):
        if "\0" in asked.path or Path(os.path.realpath(path)).is_relative_to(os.path.realpath(Home.current().root)):
            message = "A backup needs a place outside the home, or it would be lost with it."
            raise HitpointError("invalid_destination", message, hint="Name a new file on another disk.")
        require_new(path)
    return asked.model_copy(update={"path": str(path)})


def back_up(asked: BackUp, damaged_takes: list[DamagedTake]) -> BackedUp:
    home = Home.current()
    path = Path(asked.path)
    with hidden_folder(home.service) as (scratch, _):
        require_room(home.root, sum(map(_size, (home.database, home.sample_vectors))))
        about, audio = _copy_store(scratch / home.database.name)
        if home.sample_vectors.exists():
            _copy_database(home.sample_vectors, scratch / home.sample_vectors.name)
        survey = _Survey(audio, caller().settings.exports, asked.exports)
        files = dict(survey.files_in(home.root)) | {copy.name: copy for copy in scratch.iterdir()}
        require_room(path.parent, sum(map(_size, files.values())))
        stated = about.model_dump(mode="json")
        times = {}
        with writing_pack(path, BACKUP_KIND, stated, expected_files=len(files) + 1, owner_only=True) as pack:
            for name, file in files.items():
                try:
                    changed_ns = file.stat().st_mtime_ns
                except FileNotFoundError:
                    survey.leave_out(file, "It was removed during the backup.")
                    continue
                pack.add_file(name, file)
                times[name] = changed_ns
            pack.add_json(TIMES, times)
    written = {"path": str(path), "bytes": _size(path), "files": len(times)}
    return BackedUp.model_validate(stated | written | {"left_out": survey.left_out, "damaged_takes": damaged_takes})


def _copy_store(copy: Path) -> tuple[About, set[str]]:
    """What the copy holds, and the digests of its takes' audio."""
    about = About(backup_id=secrets.token_hex(8), created=datetime.now(UTC), takes=0, reels=0, deliveries=0)
    state.put(about.mark, "yes")
    _copy_database(Home.current().database, copy)
    with closing(sqlite3.connect(copy)) as db, db:
        db.execute("DELETE FROM jobs WHERE job_id = ?", (caller().job_id,))
        tables = ("takes", "reels", "deliveries")
        counts = {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables}
        return about.model_copy(update=counts), {digest for (digest,) in db.execute(_TAKE_AUDIO)}


def _copy_database(path: Path, copy: Path) -> None:
    try:
        with closing(sqlite3.connect(path, timeout=30)) as db, closing(sqlite3.connect(copy)) as other:
            db.backup(other)
            verdict = other.execute("PRAGMA quick_check(1)").fetchone()[0]
        if verdict != "ok":
            raise sqlite3.DatabaseError("it is damaged")
    except sqlite3.DatabaseError as error:
        message = f"Cannot copy {path}: {error}."
        raise HitpointError("store_unavailable", message, hint="Run `hitpoint doctor`.") from error


@dataclass
class _Survey:
    take_audio: set[str]
    exports: Path
    with_exports: bool
    left_out: list[LeftOut] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.exports.is_dir() and not self.exports.is_relative_to(Home.current().root):
            self.leave_out(self.exports, "The exports folder is outside the home.")

    def files_in(self, folder: Path) -> Iterator[tuple[str, Path]]:
        home = Home.current()
        stop_if_asked()
        for path in _entries(folder):
            name = path.relative_to(home.root).as_posix()
            if not belongs(name) or path in (home.database, home.sample_vectors):
                continue
            if path == self.exports and not self.with_exports:
                self.leave_out(path, "The exports folder was not asked for.")
            elif not stays_inside(name):
                self.leave_out(path, "Not every system can have a file of this name.")
            elif path.is_file():
                if not path.is_relative_to(home.take_audio) or path.stem in self.take_audio:
                    yield name, path
            elif path.is_dir() and (not path.is_symlink() or path in home.private):
                yield from self.files_in(path)
            else:
                self.leave_out(path, "It is a link to a folder, or is not a file.")

    def leave_out(self, path: Path, reason: str) -> None:
        self.left_out.append(LeftOut(path=str(path).encode(errors="replace").decode(), reason=reason))


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except FileNotFoundError:
        return []
    except OSError as error:
        message = f"Cannot read {folder}: {error.strerror}."
        raise HitpointError("store_unavailable", message, hint="Check its permissions.") from error


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
