"""Writes a pack. It appears whole or not at all, and nothing is overwritten."""

import json
import os
import re
import stat
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from ...schema import limits
from ...schema.errors import HitpointError
from ..outputs.folder import hidden_folder, sweep_abandoned
from ..progress import report, stop_if_asked
from ..room import naming_the_cause
from .contents import CLUTTER, CONTENTS, FORMAT_VERSION, Contents, Member, blocks_of, pour, stays_inside

_COMPRESSED = (".json", ".db", ".toml")
"""Audio and movies would shrink by little, and slowly."""
_LONGEST_PART = 100


class PackWriter:
    def __init__(self, archive: ZipFile, expected_files: int) -> None:
        self._archive = archive
        self._expected_files = expected_files
        self._taken = {CONTENTS}
        self._size = 0
        self.members: dict[str, Member] = {}

    def add_file(self, name: str, path: Path) -> str:
        """Gives the SHA-256 of what was packed. `name` is relative, with `/` between its parts."""
        return self._add(name, _blocks_of_file(path))

    def add_json(self, name: str, value: Any) -> str:
        return self._add(name, iter([_record(name, value)]))

    def _add(self, name: str, blocks: Iterator[bytes]) -> str:
        if name in self.members or not stays_inside(name):
            raise HitpointError("invalid_pack", f"A pack cannot take a file named {name!r}.", hint="Rename the file.")
        done = len(self.members)
        report("Packing", done, self._expected_files and max(self._expected_files, done + 1))
        stored_as = self._free_name(name)
        with self._archive.open(_entry(stored_as), "w", force_zip64=True) as file:
            size, sha256 = pour(blocks, file.write)
        self.members[name] = Member(name=name, stored_as=stored_as, size=size, sha256=sha256)
        self._size += size
        if self._size > limits.PACK_BYTES or len(self.members) > limits.PACK_FILES:
            message = f"A pack holds up to {limits.PACK_BYTES // 10**9:,} GB in {limits.PACK_FILES:,} files."
            raise HitpointError("invalid_pack", message, hint="Pack less.")
        return sha256

    def _free_name(self, name: str) -> str:
        unaccented = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
        parts = (re.sub(r"[^A-Za-z0-9 ._-]|^[. ]|[. ]$", "_", part[-_LONGEST_PART:]) for part in unaccented.split("/"))
        plain = PurePosixPath(*parts)
        first = 2 if plain.name.lower() in CLUTTER else 1
        names = (str(plain if number == 1 else plain.with_stem(f"{plain.stem} {number}")) for number in count(first))
        free = next(each for each in names if each.lower() not in self._taken)
        self._taken.add(free.lower())
        return free


@contextmanager
def writing_pack(
    path: Path, kind: str, about: dict[str, Any], *, expected_files: int = 0, owner_only: bool = False
) -> Iterator[PackWriter]:
    """`about` is stored when the block ends. `expected_files` is the total that the job's progress shows."""
    require_new(path)
    with naming_the_cause(path.parent):
        sweep_abandoned()
        with hidden_folder(path.parent) as (hidden, _):
            staged = hidden / "pack"
            staged.touch(0o600 if owner_only else 0o666)
            with staged.open("wb") as file:
                with ZipFile(file, "w") as archive:
                    writer = PackWriter(archive, expected_files)
                    yield writer
                    members = list(writer.members.values())
                    contents = Contents(format_version=FORMAT_VERSION, kind=kind, about=about, members=members)
                    archive.writestr(_entry(CONTENTS), _record(CONTENTS, contents.model_dump()))
                report("Finishing the pack")
                file.flush()
                os.fsync(file.fileno())
            path.parent.mkdir(parents=True, exist_ok=True)
            require_new(path)
            staged.rename(path)


def require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise HitpointError("already_exists", f"{path} exists already.", hint="Choose another name.")


def _entry(name: str) -> ZipInfo:
    entry = ZipInfo(name, time.localtime()[:6])
    entry.compress_type = ZIP_DEFLATED if name.endswith(_COMPRESSED) else ZIP_STORED
    entry.external_attr = (stat.S_IFREG | 0o644) << 16
    return entry


def _record(name: str, value: Any) -> bytes:
    text = json.dumps(value, indent=1).encode()
    if len(text) > limits.PACK_RECORD_BYTES:
        message = f"{name} would be over {limits.PACK_RECORD_BYTES // 10**6} MB."
        raise HitpointError("invalid_pack", message, hint="Pack less.")
    return text


def _blocks_of_file(path: Path) -> Iterator[bytes]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise OSError(0, "it is not a file")
        with path.open("rb") as file:
            for block in blocks_of(file):
                stop_if_asked()
                yield block
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}."
        raise HitpointError("not_found", message, hint="Put the file back, and pack again.") from error
