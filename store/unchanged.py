"""Remembers what was learnt by reading a file, for as long as the system vouches that it has not changed."""

import os
import time
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import TypeVar

R = TypeVar("R")
SETTLED_NS = 2 * 10**9
"""A file system's clock ticks coarsely, so a file that changed this recently could change again and keep its time."""


def while_unchanged(read: Callable[[Path], R]) -> Callable[[Path], R]:
    """It goes by the inode's change time, which no program can set. Windows has none, so there it always reads."""
    remembered = lru_cache(4096)(lambda path, _: read(path))

    @wraps(read)
    def ask(path: Path) -> R:
        try:
            status = path.stat()
        except (OSError, ValueError):
            return read(path)
        if os.name != "posix" or time.time_ns() - status.st_ctime_ns < SETTLED_NS:
            return read(path)
        return remembered(path, (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns))

    return ask
