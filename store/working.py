"""Tells who is at work on this home: the cache is pruned only while no job runs, and nothing is made twice at once."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..schema.home import Home
from .progress import wait_for

_in_hand: dict[str, threading.Event] = {}


@contextmanager
def working() -> Iterator[None]:
    lock = _folder() / f"{secrets.token_hex(6)}.lock"
    with ExitStack() as held:
        with suppress(OSError):  # On a full disk, the job's own first write gives the better error.
            Home.current().create()
            held.callback(_remove, lock)
            held.enter_context(FileLock(lock))
        yield


@contextmanager
def making(key: str) -> Iterator[None]:
    """Waits while another job of this process makes the same thing, which can then be found."""
    done = threading.Event()
    while (other := _in_hand.setdefault(key, done)) is not done:
        wait_for(other)
    try:
        yield
    finally:
        del _in_hand[key]
        done.set()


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
