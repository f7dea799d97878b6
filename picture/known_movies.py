"""Gives movies keys, so that the dashboard can ask for their bytes without naming a path."""

import hashlib
import os
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..store import cache
from .fingerprint_store import digest_of, identity_of, known_digest

READ_AT_ONCE_BYTES = 100_000_000
_paths: dict[tuple[Path, str], bytes] = {}
"""By home and key. With these, the making of a proxy outlasts the cache."""


def key_of(path: Path) -> str:
    """One key never stands for two contents. After this, `movie_of` knows it.

    It is the digest of a small movie. A large one takes a job to read, so its key is that of the file as it is now.
    """
    key = _key(path)
    Home.current().create()
    _paths[Home.current().root, key] = os.fsencode(path)
    if cache.read(_record(key)) != os.fsencode(path):
        cache.write(_record(key), os.fsencode(path))
    return key


def movie_of(picture_key: str) -> Path:
    """Raises `not_found` if the key is unknown, or if its file is gone or has changed."""
    hint = "Load the page again."
    if not (known := cache.read(_record(picture_key)) or _paths.get((Home.current().root, picture_key))):
        raise HitpointError("not_found", "No movie has that key.", hint=hint)
    path = Path(os.fsdecode(known))
    if not path.is_file() or _key(path) != picture_key:
        raise HitpointError("not_found", f"{path} was moved or has changed.", hint=hint)
    return path


def digest_at_once(path: Path) -> str | None:
    """None for a large movie that no job has read."""
    return known_digest(path) if path.stat().st_size > READ_AT_ONCE_BYTES else digest_of(path)


def _key(path: Path) -> str:
    identity = identity_of(path)
    if identity and path.stat().st_size > READ_AT_ONCE_BYTES:
        return hashlib.sha256(identity.encode()).hexdigest()[:32]
    return digest_of(path)


def _record(picture_key: str) -> str:
    return f"movie-path.{picture_key}"
