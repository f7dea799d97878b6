"""Whether the disks can take a job's files."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.home import Home


def require_room(folder: Path, size: int, *, takes: int = 0, cache: int = 0) -> None:
    """Refuses work that would fill a disk, given the bytes that it writes to the folder, as takes and to the cache."""
    with naming_the_cause(folder):
        base = nearest_existing(folder)
        if not base.is_dir() or not os.access(base, os.W_OK):
            raise OSError(0, f"{base} is not a writable folder")
        home = Home.current()
        disks = {base.stat().st_dev: _Need(base, size)}
        for place, more in ((home.take_audio, takes), (home.cache, cache)):
            if more:
                place = nearest_existing(place)
                need = disks.setdefault(place.stat().st_dev, _Need(place, 0))
                need.size += more
                need.in_home += more
        for need in disks.values():
            need.require()


@dataclass
class _Need:
    """The bytes that one disk must take, and how many of them go to the home."""

    folder: Path
    size: int
    in_home: int = 0

    def require(self) -> None:
        free = shutil.disk_usage(self.folder).free
        reserve = caller().reserve_bytes
        if free >= self.size + reserve:
            return
        message = f"The work needs up to {self.size / 1e9:.2f} GB, and {self.folder} has {free / 1e9:.2f} GB free."
        hint = "Free some space, or write fewer stems."
        if self.in_home:
            message += f" Of that, {self.in_home / 1e9:.2f} GB is for takes and the cache in {Home.current().root}."
            hint = "Free some space. `hitpoint cache prune --all` empties the cache."
        if reserve:
            message += f" Agents must leave {reserve / 1e9:g} GB (the setting `min_free_gb`)."
        raise HitpointError("insufficient_storage", message, hint=hint)


@contextmanager
def naming_the_cause(folder: Path) -> Iterator[None]:
    """Turns a failure to write into an error that names the folder."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
        code, hint = ("insufficient_storage", "Free some space.") if full else ("exports_unavailable", None)
        message = f"Cannot write to {folder}: {error.strerror}."
        raise HitpointError(code, message, hint=hint or "Reconnect the drive, or choose another folder.") from error


def nearest_existing(path: Path) -> Path:
    """The path, or the nearest folder above it that exists."""
    return next(folder for folder in (path, *path.parents) if os.path.lexists(folder))
