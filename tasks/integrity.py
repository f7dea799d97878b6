"""Reads all stored audio back."""

from functools import partial

from ..schema.upkeep import DamagedTake
from ..store import integrity
from ..store.progress import report
from .kinds import step

_CACHE = "Checking the cache"
_TAKES = "Checking takes"


@step(_CACHE)
def check_cache() -> tuple[int, list[str]]:
    return integrity.remove_damaged_cache_files(partial(report, _CACHE))


@step(_TAKES)
def check_takes() -> tuple[int, list[DamagedTake]]:
    return integrity.damaged_takes(partial(report, _TAKES), read=True)
