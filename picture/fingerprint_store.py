"""Fingerprints in the home folder: in the cache, and for good once a stored cut refers to them."""

import hashlib
import os
import re
import shutil
import time
from dataclasses import replace
from pathlib import Path

from ..schema.errors import HitpointError
from ..schema.home import Home
from ..store import cache
from ..store.atomic import replacing
from ..store.audio import CacheDamaged
from ..store.disk_faults import naming_disk_faults
from ..store.formats.container import unreadable, unusable
from ..store.unchanged import SETTLED_NS
from ..store.working import making
from .fingerprint import Fingerprint
from .fingerprint_file import SUFFIX, checked_facts, facts_if_whole, read_fingerprint, write_fingerprint
from .fingerprinting import CODE_VERSION, content_digest, write_fingerprint_of
from .movie import Movie, open_movie

_DIGEST = re.compile(r"[0-9a-f]{32}")
_EDGE_BYTES = 1 << 16


def fingerprint_of(path: Path, expected_digest: str | None = None) -> Fingerprint:
    """From the cache, or else made now, with progress. Raises `HitpointError` for a file that cannot be read."""
    identity = identity_of(path)
    digest, movie = _identified(path, identity)
    if expected_digest not in (None, digest):
        raise _changed(path)
    with making(f"fingerprint {digest}"):
        if not (found := _current(digest)):
            movie = movie or open_movie(path)
            Home.current().create()
            with naming_disk_faults(), replacing(_cached(digest), durable=False) as file:
                write_fingerprint_of(movie, digest, file, _cached(digest).parent)
                if identity_of(path) != identity:
                    raise _changed(path)
            found = _cached(digest)
    if not (fingerprint := read_fingerprint(found)):
        raise CacheDamaged("store_unavailable", f"{found} was lost as it was made.", hint="Run the job again.")
    first_name = rf"^{re.escape(fingerprint.name)}(\.\S*)?(?= has )"
    notes = tuple(re.sub(first_name, lambda _: path.name, note) for note in fingerprint.notes)
    return replace(fingerprint, name=path.stem, notes=notes)


def digest_of(path: Path) -> str:
    """Names a movie's content. The file is read only if it is new to this home, or has changed."""
    return _identified(path, identity_of(path))[0]


def known_digest(path: Path) -> str | None:
    """The same, or None if the file would have to be read through."""
    known = (identity := identity_of(path)) and cache.read(identity)
    return known.decode() if known else None


def has_fingerprint(digest: str) -> bool:
    """Whether `fingerprint_of` would find a movie of this content without decoding it."""
    return _current(digest) is not None


def adopt_fingerprint(source: Path, digest: str) -> bool:
    """Copies a file that another machine made into the cache. False if it is not whole, or not that movie's."""
    facts = facts_if_whole(source)
    if not facts or (facts.digest, facts.code_version) != (digest, CODE_VERSION):
        return False
    with naming_disk_faults(), source.open("rb") as made, replacing(_cached(digest), durable=False) as file:
        shutil.copyfileobj(made, file)
    return True


def keep_fingerprint(fingerprint: Fingerprint) -> None:
    """It then outlasts its file and the cache."""
    if not _DIGEST.fullmatch(fingerprint.digest):
        raise ValueError(f"{fingerprint.digest!r} is not a digest.")
    if not checked_facts(_kept(fingerprint.digest)):
        Home.current().create()
        with naming_disk_faults(), replacing(_kept(fingerprint.digest)) as file:
            write_fingerprint(file, fingerprint, CODE_VERSION)


def find_fingerprint(digest: str) -> Fingerprint | None:
    """A kept one, or one that is still in the cache."""
    if not _DIGEST.fullmatch(digest):
        return None
    found = (read_fingerprint(path) for path in (_kept(digest), _cached(digest)))
    return next((fingerprint for fingerprint in found if fingerprint and fingerprint.digest == digest), None)


def stored_file(digest: str) -> Path | None:
    """The whole file of a kept fingerprint, or of one that is still in the cache."""
    paths = (_kept(digest), _cached(digest)) if _DIGEST.fullmatch(digest) else ()
    return next((path for path in paths if checked_facts(path)), None)


def keep_file(source: Path, digest: str) -> None:
    """Keeps a whole fingerprint from another home, unless this one has its own."""
    if not checked_facts(_kept(digest)):
        with source.open("rb") as made, replacing(_kept(digest)) as file:
            shutil.copyfileobj(made, file)


def is_whole(path: Path) -> bool:
    """Reads a file of the store back, whatever was known of it."""
    facts = facts_if_whole(path)
    return facts is not None and path.name.startswith(facts.digest)


def _identified(path: Path, identity: str | None) -> tuple[str, Movie | None]:
    """The digest, and the movie if it had to be opened."""
    if identity and (known := cache.read(identity)):
        return known.decode(), None
    movie = open_movie(path)  # What can be refused by its header is not read to its end first.
    is_settled = _is_settled(path)
    digest = content_digest(path)
    if identity_of(path) != identity:
        raise _changed(path)
    if identity and is_settled:
        Home.current().create()
        cache.write(identity, digest.encode())
    return digest, movie


def _current(digest: str) -> Path | None:
    """A whole fingerprint that today's code made."""
    for path in (_cached(digest), _kept(digest)):
        if (facts := checked_facts(path)) and (facts.digest, facts.code_version) == (digest, CODE_VERSION):
            return path
    return None


def _cached(digest: str) -> Path:
    return Home.current().cached_fingerprints / f"{digest}-{CODE_VERSION[:16]}{SUFFIX}"


def _kept(digest: str) -> Path:
    return Home.current().fingerprints / f"{digest}{SUFFIX}"


def identity_of(path: Path) -> str | None:
    """A cache key that changes with the file. Not every file system has a change time, so both ends count too."""
    try:
        status = path.stat()
        if not path.is_file():
            return None
        with path.open("rb") as file:
            edges = file.read(_EDGE_BYTES)
            file.seek(max(0, status.st_size - _EDGE_BYTES))
            edges += file.read(_EDGE_BYTES)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error
    numbers = (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    return f"movie-digest.{hashlib.sha256(repr(numbers).encode() + edges).hexdigest()}"


def _is_settled(path: Path) -> bool:
    status = path.stat()
    return time.time_ns() - (status.st_ctime_ns if os.name == "posix" else status.st_mtime_ns) >= SETTLED_NS


def _changed(path: Path) -> HitpointError:
    return unusable(path, "changed while it was read", "Wait until it is exported or copied, and run the job again.")
