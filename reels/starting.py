"""Starts a reel from a movie, or gives a reel its movie."""

from dataclasses import dataclass
from pathlib import Path

from ..picture.fingerprint import Fingerprint
from ..picture.movie import Movie, is_movie, open_movie
from ..schema.base import Json
from ..schema.errors import HitpointError, inside
from ..schema.output import NEW_SHEET_OUTPUT
from ..schema.own_file import OwnFile
from ..schema.reel_pictures import ReelMovie, ReelWithMovie, SetPicture, StartReel
from ..schema.reels import Edit
from ..schema.spotting import SpotPicture
from ..schema.text import one_line, quoted
from ..schema.validation import validate
from ..sheets.conform.turnovers import Turnover, keep_cuts
from ..sheets.importing import naming
from ..sheets.movie_clock import MovieClock, clock_of
from ..store.handovers import named_file
from ..store.reels import cuts, reels
from .checking import cleaned
from .edits import as_seen, edit_reel, state_of
from .keeping import get_reel, store_reel
from .time_ops import Times


@dataclass(frozen=True)
class MovieOrder:
    request: ReelMovie
    file: OwnFile
    clock: MovieClock
    has_picture: bool

    @property
    def picture_keys(self) -> Json:
        named = {"picture": str(self.file.path)} if self.request.path else {"picture_id": self.request.asset_id}
        return named if self.has_picture else {}

    @property
    def clock_keys(self) -> Json:
        return {"fps": self.clock.rate.name, "start_timecode": self.clock.rate.label(self.clock.start)}


def check_start(arguments: Json) -> None:
    order_start(arguments)


def check_picture(arguments: Json) -> None:
    order_picture(arguments)


def order_start(request: StartReel | Json) -> MovieOrder:
    """Raises all that can be known without reading the movie through."""
    asked = validate(StartReel, request)
    reels.require_free(one_line(asked.reel))
    file, movie = _opened(asked)
    return MovieOrder(asked, file, _clock(movie, asked.fps, asked.start_timecode), bool(movie.rate))


def order_picture(request: SetPicture | Json) -> MovieOrder:
    """Raises if the movie is at another rate than the reel, or at another time."""
    asked = validate(SetPicture, request)
    timeline = state_of(as_seen(asked.reel, asked.base_version)).sheet["timeline"]
    file, movie = _opened(asked)
    if not movie.rate:
        raise _refusal(file.path, "has sound, but no picture")
    hint = "Choose a movie at the reel's own rate and timecode, or start a new reel from this one."
    try:
        clock = _clock(movie, timeline.get("fps"), start_of(timeline))
    except HitpointError as error:
        raise HitpointError(error.code, error.message, "/path", hint) from None
    if (clock.origin - clock.start) / clock.rate.fps >= Times(timeline).length:
        message = f"{one_line(file.path.name)} starts at {clock.rate.label(int(clock.origin))}, after the track's end."
        raise HitpointError("invalid_request", message, "/path", hint)
    return MovieOrder(asked, file, clock, True)


def start_of(timeline: Json) -> str | None:
    """None for a timeline that has no frames."""
    return timeline.get("start_timecode", "00:00:00:00") if "fps" in timeline else None


def start(order: MovieOrder, fingerprint: Fingerprint) -> ReelWithMovie:
    clock = order.clock
    timeline = order.clock_keys | {"end_timecode": clock.rate.label(clock.end), "tail": "extend"}
    sheet = {"timeline": timeline, **order.picture_keys, "output": dict(NEW_SHEET_OUTPUT), "cues": []}
    reel = store_reel(order.request.reel, cleaned(sheet), _kept_cut(clock, fingerprint))
    return ReelWithMovie(**dict(reel), notes=[*fingerprint.notes, *clock.notes])


def give_picture(order: MovieOrder, fingerprint: Fingerprint) -> ReelWithMovie:
    """The reel may have been edited while the movie was read. Those edits stay."""
    state = state_of(reels.head(order.request.reel))
    notes = list(fingerprint.notes)
    ops: list[Json] = [{"type": "sheet.set", "patch": order.picture_keys}]
    if "fps" not in state.sheet["timeline"]:
        ops.append({"type": "timeline.set", "patch": order.clock_keys})
    if not state.cut:
        ops.append({"type": "cut.set", "patch": {"cut_id": _kept_cut(order.clock, fingerprint)}})
    elif cuts.get(state.cut.cut_id).movie not in ("", fingerprint.digest):
        notes.append(f"The reel's cut is still {quoted(state.cut.name)}, and a conform will start from that.")
    label = one_line(f"Picture {order.file.path.name}")[:80]
    edit_reel(validate(Edit, {"reel": state.reel, "ops": ops, "label": label}))
    return ReelWithMovie(**dict(get_reel({"reel": state.reel})), notes=notes)


def _opened(request: ReelMovie) -> tuple[OwnFile, Movie]:
    file = named_file(request, "path", "asset_id", "document")
    if file.path.is_file() and not is_movie(file.path):
        raise _refusal(file.path, "is not a movie")
    with inside("/path"), file.discreetly():
        return file, open_movie(file.path)


def _refusal(path: Path, problem: str) -> HitpointError:
    hint = "Give a MOV, MP4, MXF, MKV or WebM file."
    return HitpointError("invalid_request", f"{one_line(path.name)} {problem}.", "/path", hint)


def _clock(movie: Movie, fps: str | None, start_timecode: str | None) -> MovieClock:
    try:
        return clock_of(movie, validate(SpotPicture, {"fps": fps, "start_timecode": start_timecode}))
    except HitpointError as error:
        raise naming(one_line(movie.path.name), error) from None


def _kept_cut(clock: MovieClock, fingerprint: Fingerprint) -> str:
    turnover = Turnover(movie=fingerprint)
    return keep_cuts((turnover.cut(clock.rate, clock.start), turnover))[0]
