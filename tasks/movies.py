"""Reads the movies of a job, each only once."""

from collections.abc import Sequence
from pathlib import Path

from ..picture.fingerprint_store import fingerprint_of
from .kinds import step


@step("Reading the movies")
def fingerprint_movies(paths: Sequence[Path]) -> None:
    """After this, `fingerprint_of` finds each of them in the cache."""
    for path in paths:
        fingerprint_of(path)
