"""Single frames of a known movie as small JPEG files, for the dashboard's filmstrip."""

import io
from collections.abc import Callable, Collection
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import av

from ..schema.errors import HitpointError
from ..store import cache
from .known_movies import movie_of
from .movie import Movie, open_movie, upright
from .reading.pictures import shown_from

WIDTH = 160
_JPEG_QUALITY = 80


def cached_frame(picture_key: str, frame: int) -> bytes | None:
    return cache.read(_key(picture_key, frame))


def small_frame(picture_key: str, frame: int, also: Collection[int], is_wanted: Callable[[], bool]) -> bytes | None:
    """The frame, counted from the movie's first, or None if `is_wanted` turns false before it is reached.

    Decoding starts at a key frame, which may be hundreds of frames earlier. Those of `also` that it passes are cached
    too, so that neighbours do not each pay for the same stretch.
    """
    if found := cached_frame(picture_key, frame):
        return found
    movie = _opened(picture_key, movie_of(picture_key))
    if not (track := movie.picture) or not 0 <= frame < track.frames:
        raise HitpointError("not_found", f"{movie.path.name} has no frame {frame}, counted from its first.")
    with closing(shown_from(movie.path, track, frame)) as pictures:
        while is_wanted():
            picture, start, stop = next(pictures)
            if not (numbers := [number for number in (frame, *also) if start <= number < stop]):
                continue
            picture.opaque = track.orientation
            jpeg = _jpeg(picture)
            for number in numbers:
                cache.write(_key(picture_key, number), jpeg)
            if frame in numbers:
                return jpeg
    return None


def _key(picture_key: str, frame: int) -> str:
    return cache.key("filmstrip", [picture_key, frame], __name__)


@lru_cache(maxsize=8)
def _opened(picture_key: str, path: Path) -> Movie:
    """With the key as an argument, a file that is replaced is surveyed again."""
    return open_movie(path)


def _jpeg(picture: av.VideoFrame) -> bytes:
    file = io.BytesIO()
    upright(picture, WIDTH).to_image().save(file, "JPEG", quality=_JPEG_QUALITY)
    return file.getvalue()
