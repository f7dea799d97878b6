"""The cache's files, apart from diskcache's records. A file was last used when it was last touched or read."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..schema.home import Home
from .working import is_anyone_working

RECORDS = "records"
_ABANDONED_S = 3600


class File(NamedTuple):
    used: float
    size: int
    path: str

    @property
    def is_partial(self) -> bool:
        return self.path.rpartition(os.sep)[2].startswith(".partial-")


def files_in(folder: Path | str) -> Iterator[File]:
    """Links are not followed, so nothing outside the folder is ever removed."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False):
                    yield from files_in(entry.path)
                else:
                    status = entry.stat(follow_symlinks=False)
                    yield File(_used(status), status.st_size, entry.path)


def by_kind() -> dict[str, list[File]]:
    folders = (path for path in sorted(Home.current().cache.glob("*")) if path.is_dir() and not path.is_symlink())
    return {folder.name: list(files_in(folder)) for folder in folders if folder.name != RECORDS}


def surplus(limit_bytes: int, also: Iterable[File] = ()) -> list[File]:
    """What must go for the rest to fit, least recently used first."""
    files = sorted(file for kind in (*by_kind().values(), also) for file in kind)
    over = sum(file.size for file in files) - limit_bytes
    chosen = []
    for file in files:
        if over > 0 or _is_abandoned(file):
            chosen.append(file)
            over -= file.size
    return chosen


def abandoned_take_files() -> list[File]:
    """What killed processes left half-written, among the takes and the kept fingerprints."""
    home = Home.current()
    return [file for folder in (home.take_audio, home.fingerprints) for file in files_in(folder) if _is_abandoned(file)]


def remove(files: list[File]) -> Iterator[None]:
    """A file at each step. It gives up when a job runs, and spares a file that was used since it was chosen."""
    for file in files:
        if is_anyone_working():
            raise BlockingIOError("a job is using the cache")
        with suppress(OSError):
            if _used((path := Path(file.path)).lstat()) == file.used:
                path.unlink()
        yield


def _used(status: os.stat_result) -> float:
    """Touching a sound would have it checked again. Its access time does instead, on most systems to the day."""
    return max(status.st_mtime, status.st_atime)


def _is_abandoned(file: File) -> bool:
    return file.is_partial and file.used < time.time() - _ABANDONED_S
