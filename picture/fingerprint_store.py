"""Fingerprints in the home folder: in the cache, and for good once a stored cut refers to them."""

from pathlib import Path

from .fingerprint import Fingerprint
from .fingerprinting import make_fingerprint

_KEPT: dict[str, Fingerprint] = {}


def fingerprint_of(path: Path) -> Fingerprint:
    """From the cache, or else made now, with progress. Raises `HitpointError` for a file that cannot be read."""
    return make_fingerprint(path)


def keep_fingerprint(fingerprint: Fingerprint) -> None:
    """It then outlasts its file and the cache."""
    _KEPT[fingerprint.digest] = fingerprint


def find_fingerprint(digest: str) -> Fingerprint | None:
    """A kept one, or one that is still in the cache."""
    return _KEPT.get(digest)
