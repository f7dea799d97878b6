"""A delivery's folder. Files are written out of sight and appear together; nothing is overwritten."""

import hashlib
import os
import re
import secrets
import shutil
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.home import Home
from ...schema.paths import user_path
from ...schema.provenance import SUFFIX
from ...schema.text import escaped_json, file_stem, numbered
from ..atomic import replacing
from ..room import naming_the_cause, nearest_existing
from .path_lengths import LONGEST_PATH, folder_name, length, require_short_enough, shortened
from .spool import Spool

_STAGING = ".hitpoint-partial-"
_OWNER = ".owner"
_JSON = (".json", ".otio")
_DATED = re.compile(r"\d{4}-\d\d-\d\d \d{6} .*")
_LOCK_FILES = threading.Lock()
"""A sweep removes a free lock file just after it lets go of it. No other job may reserve it in between."""


@dataclass(frozen=True)
class Slot:
    """A file's name in the delivery, and where to write it until the delivery is whole."""

    final: Path
    staged: Path

    @cached_property
    def provenance(self) -> "Slot":
        staged = self.staged.name + (".json" if self.has_stand_in else SUFFIX)
        return Slot(self.final.with_name(self.final.name + SUFFIX), self.staged.with_name(staged))

    def write_json(self, text: str) -> None:
        """Writes the file so that no name in it can act on a terminal or an editor that shows it."""
        self.staged.write_bytes(escaped_json(text).encode())

    @property
    def has_stand_in(self) -> bool:
        """Whether it is written under a short name, because its own would be too long in the hidden folder."""
        return self.staged.name != self.final.name


def choose_folder(name: str, *, exports: Path, destination: str | None, out: Path | None, spare: int = 0) -> Path:
    """`out`, else `destination` in the exports folder, else a new dated folder there.

    A dated folder's name leaves `spare` characters for folders inside it that are deliveries themselves.
    """
    if out:
        return require_short_enough(user_path(out).absolute())
    _require_exports(exports)
    if destination is None:
        date = f"{datetime.now():%Y-%m-%d %H%M%S} "
        stem = date + folder_name(exports, file_stem(name), spare=spare + len(date) + len(" 99"))
        folders = (exports / other for other in numbered(stem))
        return require_short_enough(next(folder for folder in folders if not os.path.lexists(folder)))
    for path in (exports / destination / inside for inside in ("", "Clips", "Stems", "Media")):
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(exports)):
            message = f"{path} is a link that leads out of the exports folder."
            raise HitpointError("invalid_destination", message, "/destination", "Use another folder name.")
    return require_short_enough(exports / destination)


class DeliveryFolder:
    def __init__(self, path: Path, staging: Path, note: Path) -> None:
        self.path = path
        self._staging = staging
        self._note = note
        self.spool = Spool()
        self._taken: dict[str, set[str]] = {}
        self._slots: list[Slot] = []

    def claim(self, stem: str, suffix: str, *, inside: str = "", signed: bool = False) -> Slot:
        """A name that is free even where letter case is ignored: `stem`, else `stem 2`, and so on.

        It is shortened if the path would be too long for Windows.
        """
        return self.claim_set(stem, [suffix], inside=inside, signed=signed)[0]

    def claim_set(self, stem: str, suffixes: Sequence[str], *, inside: str = "", signed: bool = False) -> list[Slot]:
        """As `claim`, for files that belong together: their names differ only in their suffixes."""
        taken = self._taken_in(inside)
        stem = file_stem(stem)
        record = SUFFIX if signed else ""
        room = LONGEST_PATH - length(self.path.joinpath(inside)) - 1 - max(map(len, suffixes)) - len(record)
        ends = [suffix + end for suffix in suffixes for end in ("", SUFFIX)]
        stems = (f"{shortened(stem, room - len(number))}{number}" for number in numbered(""))
        free = next(name for name in stems if taken.isdisjoint(_folded(name + end) for end in ends))
        return [self._slot(inside, free, suffix, record) for suffix in suffixes]

    def claim_exactly(self, name: Path) -> Slot:
        """For a file that was named elsewhere, by its path in the folder."""
        inside = "/".join(name.parts[:-1])
        self._taken_in(inside)
        return self._slot(inside, name.stem, name.suffix, "")

    def _taken_in(self, inside: str) -> set[str]:
        if inside not in self._taken:
            names = self._names_in(inside)
            (self._staging / inside).mkdir(exist_ok=True)
            self._taken[inside] = set(map(_folded, names))
        return self._taken[inside]

    def _names_in(self, inside: str) -> list[str]:
        if inside and (self.path / inside).is_symlink():
            raise OSError(0, f"{inside} in it is a link")
        return [path.name for path in (self.path / inside).glob("*")]

    def _slot(self, inside: str, stem: str, suffix: str, record: str) -> Slot:
        name = stem + suffix
        self._taken[inside].add(_folded(name))
        final = self.path.joinpath(inside, name)
        staged = self._staging.joinpath(inside, name)
        if length(final) <= LONGEST_PATH - len(record) < length(staged):
            staged = self._staging / f".{len(self._slots)}{suffix}"
        slot = Slot(final, staged)
        self._slots += [slot, slot.provenance] if record else [slot]
        return slot

    @property
    def paths(self) -> list[Path]:
        """Of all its files, once they are published."""
        return [slot.final for slot in self._slots]

    def write_text(self, stem: str, suffix: str, text: str, encoding: str = "utf-8") -> Path:
        slot = self.claim(stem, suffix)
        slot.staged.write_bytes((escaped_json(text) if suffix in _JSON else text).encode(encoding))
        return slot.final

    def publish(self) -> None:
        """A new folder appears in one step. An old one gets the files in the order claimed, or none of them.

        So does a new one, if any file was written under a stand-in name.
        """
        self.spool.finish()
        if not self._staging.is_dir() or not all(slot.staged.exists() for slot in self._slots):
            raise OSError(0, "its files were removed during the job")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        is_new = not self.path.exists()
        if is_new and not any(slot.has_stand_in for slot in self._slots):
            self._staging.rename(self.path)
            return
        moved: list[Path] = []
        try:
            for inside in self._taken:
                (self.path / inside).mkdir(parents=True, exist_ok=True)
            moves = (path for slot in self._slots for path in (slot.staged, slot.final))
            with replacing(self._note, durable=False) as note:
                note.write(b"\0".join(map(os.fsencode, (self._staging, *moves))))
            for slot in self._slots:
                if os.path.lexists(slot.final):
                    raise OSError(0, f"{slot.final.name} appeared in it during the job")
                moved.append(slot.staged.rename(slot.final))
        except BaseException:
            self._note.unlink(missing_ok=True)
            for path in moved:
                path.unlink(missing_ok=True)
            for inside in sorted({"", *self._taken}, reverse=True) if is_new else ():
                with suppress(OSError):
                    (self.path / inside).rmdir()
            raise


@contextmanager
def open_delivery(path: Path, *, dated: bool = True) -> Iterator[DeliveryFolder]:
    """Publishes the folder if the block succeeds, and leaves no trace if it does not.

    A `dated` folder of the exports that another process has taken gives way to one with a number.
    """
    with naming_the_cause(path), ExitStack() as locks:
        sweep_abandoned()
        if path.is_relative_to(exports := caller().settings.exports):
            _require_exports(exports)  # Or the folders of a drive that has left would be made on another.
            if dated and path.parent == exports and _DATED.fullmatch(path.name):
                with _LOCK_FILES:
                    path = _reserve(path, locks)
        with hidden_folder(path) as (staging, note):
            folder = DeliveryFolder(path, staging, note)
            with closing(folder.spool):
                try:
                    yield folder
                except Exception as error:
                    if staging.is_dir():
                        raise
                    raise OSError(0, "it disappeared during the job") from error
                folder.publish()


@contextmanager
def hidden_folder(near: Path) -> Iterator[tuple[Path, Path]]:
    """A folder on the disk of `near` that lasts for the block, and the note by which it is swept away after a kill."""
    note = _notes() / secrets.token_hex(6)
    with FileLock(note.with_suffix(".lock")):
        staging = nearest_existing(near) / f"{_STAGING}{note.name}"
        try:
            note.with_suffix(_OWNER).write_bytes(os.fsencode(note))
            note.write_bytes(os.fsencode(staging))
            staging.mkdir()
            yield staging, note
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def sweep_abandoned() -> None:
    """Remove the hidden folders of deliveries whose process died. A living one holds the lock beside its note.

    One that died while it moved its finished files into an old folder is completed first.
    """
    for lock in _notes().glob("*.lock"):
        note = lock.with_suffix("")
        with suppress(Timeout, OSError), _LOCK_FILES:
            with FileLock(lock, timeout=0):
                paths = note.read_bytes() if note.exists() else b""
                staging, *moves = (Path(os.fsdecode(path)) for path in paths.split(b"\0"))
                if staging.name == f"{_STAGING}{note.name}" and not _is_copy(note):
                    for staged, final in zip(moves[::2], moves[1::2], strict=False):
                        if staged.exists() and not os.path.lexists(final):
                            staged.rename(final)
                    shutil.rmtree(staging, ignore_errors=True)
                note.unlink(missing_ok=True)
                note.with_suffix(_OWNER).unlink(missing_ok=True)
            lock.unlink(missing_ok=True)


def _is_copy(note: Path) -> bool:
    """Whether the note came with a copy of another home, which may be writing that delivery now."""
    try:
        return not Path(os.fsdecode(note.with_suffix(_OWNER).read_bytes())).samefile(note)
    except FileNotFoundError:
        return False


def _require_exports(exports: Path) -> None:
    if not exports.parent.is_dir():
        message = f"The exports folder {exports} is missing."
        hint = "Reconnect its drive, or change `exports`."
        raise HitpointError("exports_unavailable", message, hint=hint)


def _reserve(path: Path, locks: ExitStack) -> Path:
    """Two processes that start a sheet of one name in one second have chosen the same dated folder."""
    names = (path.with_name(name) for name in numbered(path.name))
    while True:
        with suppress(Timeout):
            key = hashlib.sha256(os.fsencode(path := next(names))).hexdigest()
            locks.enter_context(FileLock(_notes() / f"{key}.lock", timeout=0))
            if not any(path.glob("*")):
                return path


def _notes() -> Path:
    folder = Home.current().service / "deliveries"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
