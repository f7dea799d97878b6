"""Restores a backup. It loses nothing that the home has.

Files come first, and the records last, in one transaction. So a restore that was killed has left only files that no
record names, and running it again completes it.
"""

import hashlib
import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from ...schema.backup_kind import BACKUP_KIND
from ...schema.backups import Restore, Restored
from ...schema.base import Json
from ...schema.errors import blaming
from ...schema.home import Home
from ...schema.paths import user_path
from ...schema.text import numbered, quoted
from ...schema.validation import validate
from .. import state
from ..atomic import replacing
from ..audio import take_audio
from ..database import transaction
from ..integrity import matches
from ..outputs.folder import hidden_folder, sweep_abandoned
from ..packs.reading import Pack, listed_pack, open_pack
from ..progress import report
from ..room import naming_the_cause, require_room
from .layout import FORMAT_VERSION, TIMES, About, belongs
from .store_copy import require_no_work, taking_rows, unpack_store


def check_restore(request: Restore | Json) -> Path:
    """It reads only the backup's list of files."""
    path = user_path(validate(Restore, request).path).absolute()
    with blaming("/path"), listed_pack(path) as pack:
        about = _about(pack)
    if not state.get(about.mark):
        with transaction() as db:
            require_no_work(db)
    return path


def restore(path: Path) -> Restored:
    home = Home.current()
    with open_pack(path, needs_room=False) as pack, naming_the_cause(home.root), ExitStack() as held:
        sweep_abandoned()
        about = _about(pack)
        was_here = bool(state.get(about.mark))
        files = _Files(pack, held, replaces_settings=not was_here)
        files.choose()
        require_room(home.root, 0, takes=files.size + (0 if was_here else 2 * pack.size(home.database.name)))
        copy = None if was_here else unpack_store(pack, held.enter_context(hidden_folder(home.service))[0])
        files.unpack()
        files.put_in_place()
        if copy:
            report("Restoring the records")
            with taking_rows(copy):
                files.take_settings()
    done = {"home": str(home.root), "was_here": was_here, "files": len(files.wanted)}
    return Restored.model_validate(dict(about) | done | {"kept": files.kept, "set_aside": files.set_aside})


def _about(pack: Pack) -> About:
    if pack.kind != BACKUP_KIND:
        raise pack.refusal(f"is a pack of a {quoted(pack.kind)}, and not a backup", "Use `hitpoint unpack`.")
    try:
        if (version := pack.about["format_version"]) > FORMAT_VERSION:
            raise pack.refusal(f"has format {version}; this Hitpoint reads up to {FORMAT_VERSION}", "Update Hitpoint.")
        about = About.model_validate(pack.about)
    except (KeyError, TypeError, ValueError) as error:
        raise pack.refusal("is damaged: it does not say what it is a backup of") from error
    if stray := [name for name in pack.names if name != TIMES and not belongs(name)]:
        raise pack.refusal(f"holds {quoted(stray[0])}, which no backup has")
    return about


@dataclass
class _Files:
    pack: Pack
    held: ExitStack
    replaces_settings: bool
    wanted: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    staged: dict[Path, Path] = field(default_factory=dict)
    """Where each file is until it takes its place."""

    @property
    def size(self) -> int:
        return sum(map(self.pack.size, self.wanted))

    def choose(self) -> None:
        home = Home.current()
        names = [name for name in self.pack.names if name not in (TIMES, home.database.name)]
        for done, name in enumerate(names):
            report("Comparing with the home", done, len(names))
            path = home.root / name
            if not os.path.lexists(path):
                self.wanted.append(name)
            elif path == home.sample_vectors or _digest(path) == self.pack.digest(name):
                continue
            elif self._is_setting(path) or _is_damaged_audio(path):
                self.wanted.append(name)
            else:
                self.kept.append(str(path).encode(errors="replace").decode())

    def unpack(self) -> None:
        """Into a hidden folder for each of the home's, which may be a link to another disk."""
        root = Home.current().root
        try:
            times = {name: int(ns) for name, ns in self.pack.read_json(TIMES).items() if 0 <= ns < 2**63}
        except (AttributeError, TypeError) as error:
            raise self.pack.refusal(f"is damaged: {TIMES} holds no times") from error
        hidden: dict[Path, Path] = {}
        for done, name in enumerate(self.wanted):
            report("Unpacking", done, len(self.wanted))
            top = root / name.partition("/")[0] if "/" in name else root
            if top not in hidden:
                hidden[top] = self.held.enter_context(hidden_folder(top))[0]
            staged = self.staged[root / name] = hidden[top] / str(done)
            self.pack.write_to(name, staged)
            if name in times:
                os.utime(staged, ns=(times[name], times[name]))
            if any(map((root / name).is_relative_to, Home.current().private)):
                staged.chmod(0o600)

    def put_in_place(self) -> None:
        report("Restoring the files")
        for path, staged in self.staged.items():
            if not self._is_setting(path):
                self._put(staged, path)

    def take_settings(self) -> None:
        for path, staged in self.staged.items():
            if self._is_setting(path):
                self._put(staged, path)

    def _put(self, staged: Path, path: Path) -> None:
        if path.exists():
            self._set_aside(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(path)

    def _set_aside(self, path: Path) -> None:
        folder = Home.current().service / "before-restore"
        names = (folder / name for name in numbered(path.stem, path.suffix))
        aside = next(name for name in names if not name.exists() or _digest(name) == _digest(path))
        with path.open("rb") as file, replacing(aside) as copy:
            shutil.copyfileobj(file, copy)
        self.set_aside.append(str(aside))

    def _is_setting(self, path: Path) -> bool:
        """A new home may have its own by now, which give way."""
        home = Home.current()
        return self.replaces_settings and path in (home.settings, home.styles, home.signing_key)


def _is_damaged_audio(path: Path) -> bool:
    store = take_audio()
    return path == store.path(path.stem) and not matches(store, path.stem)


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
