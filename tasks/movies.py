"""Reads the movies of a job, each only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..picture.fingerprint_store import digest_of, fingerprint_of, has_fingerprint
from ..schema.caller import caller
from .kinds import Outcome, cached, step
from .movie_cluster import fingerprint_on_cluster

_STAGE = "Reading the movies"


@dataclass(frozen=True)
class _Order:
    path: Path
    digest: str

    @property
    def content(self) -> str:
        return self.digest

    @property
    def label(self) -> str:
        return self.path.name


class Fingerprinted(Outcome):
    digest: str

    def still_holds(self) -> bool:
        return has_fingerprint(self.digest)


def fingerprint_movies(paths: Sequence[Path]) -> None:
    """After this, `fingerprint_of` finds each of them in the cache."""
    if not paths:
        return
    movies = _identify_movies(paths)
    if caller().settings.dask_scheduler:
        fingerprint_on_cluster({digest: path for digest, path in movies.items() if not has_fingerprint(digest)})
    for digest, path in movies.items():  # One by one, because a decoder uses every core.
        _fingerprint_movie([_Order(path, digest)])


@step(_STAGE)
def _identify_movies(paths: Sequence[Path]) -> dict[str, Path]:
    """One path for each distinct content, by its digest."""
    movies: dict[str, Path] = {}
    for path in dict.fromkeys(paths):
        movies.setdefault(digest_of(path), path)
    return movies


@cached(_STAGE, Fingerprinted)
def _fingerprint_movie(order: _Order) -> Fingerprinted:
    return Fingerprinted(digest=fingerprint_of(order.path, order.digest).digest)
