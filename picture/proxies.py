"""Proxies in the cache: for each movie's content, a picture that browsers play and its guide in stereo."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.player import MakeProxy, Proxy
from ..schema.validation import validate
from ..store import cache
from ..store.atomic import replacing
from .fingerprint_store import digest_of
from .known_movies import movie_of
from .movie import open_movie
from .mux.proxy import write_guide, write_picture

_FORMAT = 1
"""Raised when proxies that were made earlier would be wrong. They take too long to make again for every release."""


class ProxyFiles(NamedTuple):
    picture: Path
    guide: Path
    """It is silent for a movie with no sound."""


def find_proxy(picture_key: str) -> ProxyFiles | None:
    """Asking counts as a use, so pruning takes other files first."""
    known = cache.read(_record(picture_key))
    files = _files(known.decode() if known else picture_key)
    if not all(path.is_file() for path in files):
        return None
    for path in files:
        with suppress(OSError):
            os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
    return files


def require_proxy(picture_key: str) -> ProxyFiles:
    if not (files := find_proxy(picture_key)):
        raise HitpointError("not_found", "The movie's proxy is not in the cache.", hint="Make it again.")
    return files


def check_proxy(request: MakeProxy | Json) -> None:
    movie_of(validate(MakeProxy, request).picture_key)


def job_label(request: Any) -> str:
    try:
        return movie_of(str(dict(request or {}).get("picture_key"))).name
    except HitpointError:
        return ""


def ensure_proxy(request: MakeProxy | Json) -> Proxy:
    """Makes it, with progress, unless a movie of the same content has one."""
    key = validate(MakeProxy, request).picture_key
    path = movie_of(key)
    digest = digest_of(path)
    files = find_proxy(digest) or _make(key, path, _files(digest))
    cache.write(_record(key), digest.encode())
    return Proxy(picture_key=key, bytes=sum(file.stat().st_size for file in files))


def _make(picture_key: str, path: Path, files: ProxyFiles) -> ProxyFiles:
    movie = open_movie(path)
    room = caller().settings.cache_bytes
    with replacing(files.picture) as picture, replacing(files.guide) as guide:

        def check_size() -> None:
            if picture.tell() + guide.tell() > room:
                message = f"The proxy of {path.name} does not fit in the cache, whose limit is {room / 1e9:g} GB."
                raise HitpointError("invalid_request", message, hint="Raise `cache_gb` in the settings.")

        write_guide(guide, movie)
        write_picture(picture, movie, check_size)
        check_size()
        movie_of(picture_key)  # The file may have been exported again meanwhile.
    return files


def _files(digest: str) -> ProxyFiles:
    stem = Home.current().cache / "proxies" / f"{digest}-{_FORMAT}"
    return ProxyFiles(stem.with_suffix(".mp4"), stem.with_suffix(".flac"))


def _record(picture_key: str) -> str:
    return f"proxy-digest.{picture_key}"
