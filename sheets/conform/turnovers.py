"""What came from the cutting room for one cut: a list, a movie, or both."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...picture.fingerprint import Fingerprint
from ...picture.fingerprint_store import find_fingerprint, fingerprint_of, keep_fingerprint
from ...picture.movie import is_movie
from ...picture.seen_cuts import cut_of
from ...schema.base import Request
from ...schema.errors import HitpointError, blaming
from ...store.handovers import document
from ...store.progress import stop_if_asked
from ...store.reels import cuts
from ...timeline.cut import Cut
from ...timeline.cuts import read_cut
from ...timeline.timecode import FrameRate


@dataclass(frozen=True)
class NamedFile:
    path: Path
    field: str
    """Where the request names it."""
    asset_id: str | None = None


@dataclass(frozen=True)
class CutFiles:
    list_file: NamedFile | None = None
    movie: NamedFile | None = None

    @property
    def name(self) -> str | None:
        return file.path.stem if (file := self.list_file or self.movie) else None


@dataclass(frozen=True)
class Turnover:
    listed: Cut | None = None
    movie: Fingerprint | None = None

    def cut(self, rate: FrameRate, start: int) -> Cut:
        """The list, or else the movie's shots. `start` is for a movie with no timecode."""
        if self.listed:
            return replace(self.listed, movie=self.movie.digest if self.movie else "")
        return self.movie_cut(rate, start)

    def movie_cut(self, rate: FrameRate, start: int) -> Cut:
        assert self.movie
        return cut_of(self.movie, rate, self.listed.start if self.listed else start)


def named_file(request: Request, key: str) -> NamedFile | None:
    """The file that a request gives as `key` or `key_id`."""
    asset_id = getattr(request, f"{key}_id", None)
    if not (asset_id or getattr(request, key, None)):
        return None
    return NamedFile(document(request, key, f"{key}_id"), f"/{key}", asset_id)


def cut_files(request: Request, cut_key: str, picture_key: str = "") -> CutFiles:
    """A cut may be a movie itself, and then needs no picture beside it."""
    cut = named_file(request, cut_key)
    picture = named_file(request, picture_key)
    if not cut or not is_movie(cut.path):
        return CutFiles(cut, picture)
    if picture and picture.path != cut.path:
        message = f"`{cut_key}` is a movie already, so `{picture_key}` has no list to check."
        raise HitpointError("invalid_request", message, picture.field, "Give one movie for each cut.")
    return CutFiles(None, cut)


def read_turnover(files: CutFiles, rate: FrameRate | None) -> Turnover:
    """`rate` is for a list that names none."""
    listed = None
    movie = None
    stop_if_asked()
    if files.list_file:
        with blaming(files.list_file.field):
            listed = replace(read_cut(files.list_file.path, rate), name=files.list_file.path.stem)
    if files.movie:
        with blaming(files.movie.field):
            movie = fingerprint_of(files.movie.path)
    return Turnover(listed, movie)


def stored_turnover(cut_id: str) -> Turnover:
    cut = cuts.get(cut_id)
    movie = find_fingerprint(cut.movie) if cut.movie else None
    return Turnover(cut if cut.is_list else None, movie and replace(movie, name=cut.name))


def keep_cuts(*pairs: tuple[Cut, Turnover]) -> list[str]:
    """Stores each cut with its movie's fingerprint, and gives their ids."""
    for _, turnover in pairs:
        if turnover.movie:
            keep_fingerprint(turnover.movie)
    return cuts.keep(*(cut for cut, _ in pairs))
