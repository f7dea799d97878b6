"""Tells whether any process is running a job on this home. The cache is pruned only while none is."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..schema.home import Home


@contextmanager
def working() -> Iterator[None]:
    lock = _folder() / f"{secrets.token_hex(6)}.lock"
    with ExitStack() as held:
        with suppress(OSError):  # On a full disk, the job's own first write gives the better error.
            Home.current().create()
            held.callback(_remove, lock)
            held.enter_context(FileLock(lock))
        yield


def is_anyone_working() -> bool:
    for lock in _folder().glob("*.lock"):
        try:
            with FileLock(lock, timeout=0):
                pass
        except Timeout:
            return True
        _remove(lock)
    return False


def _remove(lock: Path) -> None:
    with suppress(OSError):
        lock.unlink()


def _folder() -> Path:
    return Home.current().service / "working"
