"""Reads all stored audio and fingerprints back."""

from functools import partial

from ..picture.fingerprint_store import is_whole
from ..schema.upkeep import DamagedTake
from ..store import integrity
from ..store.progress import report
from .kinds import step

_CACHE = "Checking the cache"
_TAKES = "Checking takes"
_FINGERPRINTS = "Checking the fingerprints of movies"


@step(_CACHE)
def check_cache() -> tuple[int, list[str]]:
    return integrity.remove_damaged_cache_files(partial(report, _CACHE), is_whole)


@step(_TAKES)
def check_takes() -> tuple[int, list[DamagedTake]]:
    return integrity.damaged_takes(partial(report, _TAKES), read=True)


@step(_FINGERPRINTS)
def check_fingerprints() -> list[str]:
    return integrity.damaged_fingerprints(partial(report, _FINGERPRINTS), is_whole)
