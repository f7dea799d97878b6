"""Opens a pack. All of it is checked before any of it is given out."""

import json
import os
import stat
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ...schema import limits
from ...schema.errors import HitpointError
from ...schema.home import Home
from ...schema.text import quoted
from ..outputs.folder import hidden_folder
from ..progress import report, stop_if_asked
from ..room import require_room
from .contents import CLUTTER, CONTENTS, FORMAT_VERSION, Contents, blocks_of, pour, stays_inside
from .writing import require_new

_AGAIN = "Copy it again, or make a new one with `hitpoint pack`."
_ENCRYPTED = 0x1
_BOMB_RATIO = 200
_BOMB_BYTES = 1_000_000_000
"""A zip that grows by more than that ratio, and to more than this, holds no real sound."""


class Pack:
    def __init__(self, path: Path, archive: ZipFile) -> None:
        self.path = path
        self._archive = archive
        self._entries = self._listed_entries()
        contents = self._contents()
        self.kind = contents.kind
        self.about = contents.about
        self.names = [member.name for member in contents.members]
        self._members = {member.name: member for member in contents.members}
        self._require_as_listed(contents)

    def digest(self, name: str) -> str:
        """The file's SHA-256."""
        self._entry(name)
        return self._members[name].sha256

    def size(self, name: str) -> int:
        return self._entry(name).file_size

    def read_json(self, name: str) -> Any:
        return self._json(name, self._entry(name))

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._entry(name))

    def copy_to(self, name: str, path: Path) -> None:
        """The file appears whole and is flushed to the disk. Its folder is made, and nothing is overwritten."""
        with hidden_folder(path.parent) as (hidden, _):
            self.write_to(name, hidden / "file")
            path.parent.mkdir(parents=True, exist_ok=True)
            require_new(path)
            (hidden / "file").rename(path)

    def write_to(self, name: str, path: Path) -> None:
        """For a path in a hidden folder: a failure leaves a part of the file."""
        with path.open("xb") as file:
            self.check(name, file)
            file.flush()
            os.fsync(file.fileno())

    def check(self, name: str, copy: IO[bytes] | None = None) -> None:
        found = pour(self._blocks(self._entry(name)), copy.write if copy else len)
        if found != (self._members[name].size, self._members[name].sha256):
            raise self.refusal(f"is damaged: {quoted(name)} is not what was packed")

    def refusal(self, problem: str, hint: str = _AGAIN) -> HitpointError:
        return _refusal(self.path, problem, hint)

    def _entry(self, name: str) -> ZipInfo:
        if name not in self._members:
            raise self.refusal(f"is damaged: it lacks {quoted(name)}")
        return self._entries[self._members[name].stored_as]

    def _blocks(self, entry: ZipInfo) -> Iterator[bytes]:
        with _naming_damage(self.path), self._archive.open(entry) as file:
            for block in blocks_of(file):
                stop_if_asked()
                yield block

    def _json(self, name: str, entry: ZipInfo) -> Any:
        if entry.file_size > limits.PACK_RECORD_BYTES:
            raise self.refusal(f"is too large: {quoted(name)} is over {limits.PACK_RECORD_BYTES // 10**6} MB")
        try:
            return json.loads(b"".join(self._blocks(entry)))
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"is damaged: {quoted(name)} is not JSON") from error

    def _listed_entries(self) -> dict[str, ZipInfo]:
        """By their names from the folder of `pack.json`, without what a file manager adds."""
        entries: dict[str, ZipInfo] = {}
        for entry in self._archive.infolist():
            name = entry.orig_filename.replace("\\", "/").removeprefix("./")
            if not name:
                continue
            if problem := _problem_with(entry, name.removesuffix("/")):
                raise self.refusal(f"cannot be used: {quoted(name)} {problem}")
            if name in entries:
                raise self.refusal(f"holds {quoted(name)} twice")
            if not name.endswith("/") and not _is_clutter(name):
                entries[name] = entry
        self._require_within_limits(list(entries.values()))
        top = min((name for name in entries if PurePosixPath(name).name == CONTENTS), key=len, default=None)
        if top is None:
            raise self.refusal(f"is not a pack: it has no {CONTENTS}", "Make one with `hitpoint pack`.")
        return {name.removeprefix(top.removesuffix(CONTENTS)): entry for name, entry in entries.items()}

    def _require_within_limits(self, entries: list[ZipInfo]) -> None:
        size = sum(entry.file_size for entry in entries)
        if size > limits.PACK_BYTES + limits.PACK_RECORD_BYTES or len(entries) > limits.PACK_FILES + 1:
            most = f"{limits.PACK_BYTES // 10**9:,} GB in {limits.PACK_FILES:,} files"
            raise self.refusal(f"is too large: a pack holds up to {most}", "Pack less.")
        if size > max(_BOMB_BYTES, _BOMB_RATIO * self.path.stat().st_size):
            raise self.refusal(f"is too large: it would grow to {size / 1e9:.1f} GB, over {_BOMB_RATIO} times its size")

    def _contents(self) -> Contents:
        stated = self._json(CONTENTS, self._entries.pop(CONTENTS))
        version = stated.get("format_version") if isinstance(stated, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise self.refusal(f"has format {version}; this Hitpoint reads up to {FORMAT_VERSION}", "Update Hitpoint.")
        try:
            return Contents.model_validate(stated)
        except ValueError as error:
            raise self.refusal(f"is damaged: its {CONTENTS} is not a list of a pack's files") from error

    def _require_as_listed(self, contents: Contents) -> None:
        uses = Counter(self.names)
        folders = {str(folder) for name in self.names for folder in PurePosixPath(name).parents}
        unlisted = dict(self._entries)
        for member in contents.members:
            name = quoted(member.name)
            if not stays_inside(member.name):
                raise self.refusal(f"cannot be used: {name} leads out of the pack")
            if uses[member.name] > 1 or member.name in folders:
                raise self.refusal(f"holds {name} twice")
            if not (entry := unlisted.pop(member.stored_as, None)):
                raise self.refusal(f"is damaged: it lacks {name}")
            if entry.file_size != member.size:
                raise self.refusal(f"is damaged: {name} is not what was packed")
        if unlisted:
            raise self.refusal(f"holds {quoted(min(unlisted))}, which was not packed")


@contextmanager
def open_pack(path: Path, *, needs_room: bool = True) -> Iterator[Pack]:
    """With `needs_room`, the home's disk must have room for all that it holds."""
    with listed_pack(path) as pack:
        if needs_room:
            require_room(Home.current().root, 0, takes=sum(map(pack.size, pack.names)))
        for done, name in enumerate(pack.names):
            report("Checking the pack", done, len(pack.names))
            pack.check(name)
        yield pack


@contextmanager
def listed_pack(path: Path) -> Iterator[Pack]:
    """Only its list of files is checked, so it opens quickly at any size."""
    with _open_zip(path) as archive:
        yield Pack(path, archive)


def kind_of(path: Path) -> str:
    with listed_pack(path) as pack:
        return pack.kind


def _open_zip(path: Path) -> ZipFile:
    try:
        mode = path.stat().st_mode
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise HitpointError("not_found", f"Cannot read {path}: {reason}.", hint="Check the path.") from error
    if not stat.S_ISREG(mode):
        raise _refusal(path, "is not a file", "Give the pack's zip. If it was unzipped, zip its folder again.")
    with _naming_damage(path):
        return ZipFile(path)


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError) as error:
        raise _refusal(path, "is damaged, cut short, or not a zip") from error
    except OSError as error:
        raise _refusal(path, f"cannot be read: {error.strerror}") from error


def _problem_with(entry: ZipInfo, name: str) -> str | None:
    if not stays_inside(name):
        return "leads out of the pack"
    if stat.S_IFMT(entry.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
        return "is a link or a device"
    if entry.flag_bits & _ENCRYPTED:
        return "is encrypted"
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "is compressed with another method than Deflate"
    return None


def _is_clutter(name: str) -> bool:
    *folders, last = name.split("/")
    return "__MACOSX" in folders or last.startswith("._") or last.lower() in CLUTTER


def _refusal(path: Path, problem: str, hint: str = _AGAIN) -> HitpointError:
    return HitpointError("invalid_pack", f"{path} {problem}.", hint=hint)
