"""Tells the files that a job wrote from others that have since taken their names."""

import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import xxhash

from ...schema.errors import HitpointError
from ...schema.provenance import SUFFIX, verify

_READ_BYTES = 2**16


class WrittenFile(NamedTuple):
    size: int
    changed_ns: int
    digest: str | None
    """None for a signed file, whose provenance record has its digest."""


Written = dict[str, WrittenFile]
"""By path in the folder, with forward slashes."""


def describe(folder: Path, paths: Sequence[Path], *, with_digests: bool = True) -> Written:
    """A file that was removed as soon as it appeared matches nothing."""
    names = [path.relative_to(folder).as_posix() for path in paths]
    written = dict.fromkeys(names, WrittenFile(-1, 0, None))
    for name, path in zip(names, paths, strict=True):
        with suppress(OSError):
            found = path.stat()
            digest = _digest(path) if with_digests and name + SUFFIX not in written else None
            written[name] = WrittenFile(found.st_size, found.st_mtime_ns, digest)
    return written


def is_intact(folder: Path, name: str, written: Written) -> bool:
    """A file is read only if its time differs, as it does after a copy or a restore."""
    file = written.get(name)
    found = plain_file(folder / name)
    if not (file and found and found.st_size == file.size):
        return False
    if found.st_mtime_ns == file.changed_ns:
        return True
    if file.digest is None and not is_intact(folder, name + SUFFIX, written):
        return False
    return _has_content(folder / name, file, found.st_mtime_ns)


def plain_file(path: Path) -> os.stat_result | None:
    """None if it is missing, or if a link has taken its place."""
    with suppress(OSError):
        if stat.S_ISREG((found := path.lstat()).st_mode):
            return found
    return None


@lru_cache(4096)
def _has_content(path: Path, file: WrittenFile, changed_ns: int) -> bool:
    try:
        return _digest(path) == file.digest if file.digest else bool(verify(path))
    except (OSError, HitpointError):
        return False


def _digest(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb", 0) as file:
        while data := file.read(_READ_BYTES):
            digest.update(data)
    return digest.hexdigest()
