"""Finds the movie of a reel or of a delivery, and describes it for the dashboard's player."""

from functools import lru_cache
from pathlib import Path

from ..delivery.delivered import Delivered, find_delivery
from ..picture.known_movies import digest_at_once, key_of
from ..picture.movie import Movie, open_movie
from ..picture.mux.review_copy import small_size
from ..picture.proxies import find_proxy
from ..schema.base import Json
from ..schema.cue_sheet import PICTURES
from ..schema.errors import HitpointError
from ..schema.handoffs import MOVIE, REVIEW_MOVIE
from ..schema.own_file import OwnFile
from ..schema.player import FoundPicture, GetPicture, KnownPicture
from ..schema.reel_steps import Head
from ..schema.text import one_line
from ..schema.validation import validate
from ..sheets.picture_file import picture_file
from ..sheets.requests import anchored
from ..store import job_records
from ..store.reels import cuts, reels
from .cells import reel_sheet


def get_picture(request: GetPicture | Json) -> FoundPicture:
    """The movie of a stored `reel`, of the render `job_id`, at `path`, or handed over as `picture_id`.

    Raises `not_found` for a movie that is gone, and `unsupported_audio` for one that cannot be read.
    """
    asked = validate(GetPicture, anchored(request))
    if asked.job_id is not None:
        return FoundPicture(picture=_of_delivery(find_delivery(asked.job_id, asked.folder)))
    if asked.reel is not None:
        return FoundPicture(picture=_of_reel(reels.head(asked.reel)))
    file = _named_in({"picture": asked.path, "picture_id": asked.picture_id})
    return FoundPicture(picture=file and _described(file))


def saved_over(file: OwnFile, cut_id: str | None) -> list[str]:
    """A note, if a reel's picture has the name of the movie that its cut was read from, and not its content."""
    cut = cuts.get(cut_id) if cut_id else None
    if not (cut and cut.movie and cut.name == file.path.stem):
        return []
    with file.discreetly():
        if digest_at_once(file.path) in (None, cut.movie):
            return []
    return [f"{one_line(file.name)} has changed since the reel's cut was read. If it is a new edit, conform the reel."]


def _of_reel(reel: Head) -> KnownPicture | None:
    if not (file := _named_in(reel_sheet(reel))):
        return None
    picture = _described(file)
    picture.notes.extend(saved_over(file, reel.cells.get("cut")))
    return picture


def _named_in(sheet: Json) -> OwnFile | None:
    key = next((key for key in PICTURES if sheet.get(key)), None)
    return picture_file(key, sheet[key], stored=True) if key else None


def _of_delivery(delivery: Delivered) -> KnownPicture | None:
    """The sheet's own movie has the guide alone, so a delivered one only stands in for it."""
    files = delivery.result["files"]
    delivered = files.get(REVIEW_MOVIE) or files.get(MOVIE)
    try:
        file = _named_in(dict(delivery.record))
        if file and not (delivered and _is_newer(file.path, delivery)):
            picture = _described(file)
            if _is_newer(file.path, delivery):
                picture.notes.append(f"{picture.name} has changed since this delivery was made.")
            return picture
    except HitpointError:
        if not delivered:
            raise
    return _described(OwnFile(delivery.file_at(delivered)), is_delivered=True) if delivered else None


def _is_newer(path: Path, delivery: Delivered) -> bool:
    """Or gone."""
    return not path.is_file() or path.stat().st_mtime > delivery.record.created.timestamp()


@lru_cache(32)
def _opened(file: OwnFile, picture_key: str) -> tuple[Movie, tuple[int, int]]:
    """Once for each key, because the page asks again after every edit."""
    movie = open_movie(file.path)
    if not movie.picture:
        raise HitpointError("invalid_request", f"{file.name} has sound, but no picture.", hint="Name a movie.")
    return movie, small_size(movie)


def _described(file: OwnFile, *, is_delivered: bool = False) -> KnownPicture:
    key = key_of(file.path)
    movie, (width, height) = _opened(file, key)
    assert movie.rate
    assert movie.picture
    job = None if find_proxy(key) else job_records.newest_with("make_proxy", "picture_key", key)
    # Asked again, so that a job that has just ended is never shown without its proxy.
    playable = find_proxy(key) is not None
    return KnownPicture(
        picture_key=key,
        name=one_line(file.name),
        fps=movie.rate.name,
        start_timecode=None if movie.stamp_s is None else movie.rate.label(round(movie.stamp_s * movie.rate.fps)),
        frames=movie.picture.frames,
        width=width,
        height=height,
        has_sound=movie.has_sound and not is_delivered,
        notes=list(movie.notes),
        playable=playable,
        proxy_job=None if playable else job,
    )
