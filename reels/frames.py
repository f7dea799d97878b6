"""Shows frames of a movie, or of a stored reel's picture, by their timecodes."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..picture.contact_sheet import Panel, Rgb, contact_sheet, pictures_of, thumbnails_at
from ..picture.fingerprint_store import find_fingerprint
from ..picture.frame_grid import arranged
from ..picture.movie import open_movie
from ..schema import limits
from ..schema.base import Json
from ..schema.cue_sheet import PICTURES
from ..schema.errors import HitpointError, blaming
from ..schema.frames import Frames, GetFrames, ShownFrame
from ..schema.home import Home
from ..schema.library import Picture
from ..schema.own_file import OwnFile
from ..schema.reel_steps import Head
from ..schema.text import one_line
from ..schema.validation import validate
from ..sheets.picture_file import picture_file
from ..sheets.requests import anchored
from ..store.atomic import replacing
from ..store.handovers import named_file
from ..store.reels import cuts, reels
from ..timeline.timecode import RATES, FrameRate
from .cells import reel_sheet
from .pictures import saved_over

_OVERVIEW_FRAMES = 24
_PROBE_WIDTH = 640


@dataclass(frozen=True)
class _Footage:
    name: str
    rate: FrameRate
    start: int | None
    """Frames from midnight to its first, if it says."""
    length: int
    pictures: Callable[[Sequence[int], int], list[Rgb]]
    notes: tuple[str, ...] = ()
    thumbnails_only: bool = False

    def label(self, frame: int) -> str:
        return self.rate.label((self.start or 0) + frame)


def get_frames(request: GetFrames | Json) -> Frames:
    """One JPEG image of the frames at and around `timecodes`, of the movie at `path` or of a stored `reel`.

    Raises `invalid_request` for a timecode outside the movie, too many frames, or a file or reel with no picture.
    """
    asked = validate(GetFrames, anchored(request))
    _check(asked)
    footage = _of_reel(reels.head(asked.reel), asked) if asked.reel else _of_path(asked)
    centres = [_frame(footage, label, f"/timecodes/{index}") for index, label in enumerate(asked.timecodes)]
    groups = _groups(centres, asked, footage.length)
    height, width, _ = footage.pictures(groups[0][:1], _PROBE_WIDTH)[0].shape
    rows, width = arranged(groups, width / height)
    frames = [frame for row in rows for frame in row]
    pictures = dict(zip(frames, footage.pictures(frames, width), strict=True))
    marked = centres if asked.around else ()
    panels = [[Panel(pictures[frame], footage.label(frame), frame in marked) for frame in row] for row in rows]
    return Frames(
        movie=one_line(footage.name),
        fps=footage.rate.name,
        start_timecode=footage.label(0),
        end_timecode=footage.label(footage.length),
        frames=[
            ShownFrame(timecode=panel.label, row=row, column=column)
            for row, shown in enumerate(panels, 1)
            for column, panel in enumerate(shown, 1)
        ],
        thumbnails_only=footage.thumbnails_only,
        picture=_kept(contact_sheet(panels)),
        notes=list(footage.notes),
    )


def _check(asked: GetFrames) -> None:
    if (asked.reel is None) == (asked.path is None and asked.asset_id is None):
        raise HitpointError("invalid_request", "Name one movie.", "/path", "Give a movie's `path`, or a stored `reel`.")
    if not asked.timecodes and asked.around:
        raise HitpointError("invalid_request", "`around` needs a timecode.", "/timecodes", "Give at least one.")
    if asked.step > 1 and not asked.around:
        hint = "Set `around` to the number of frames that you want on each side."
        raise HitpointError("invalid_request", "`step` does nothing without `around`.", "/step", hint)
    if (count := len(asked.timecodes) * (2 * asked.around + 1)) > limits.SHOWN_FRAMES:
        message = f"That is {count} frames, and one image holds {limits.SHOWN_FRAMES}."
        raise HitpointError("invalid_request", message, "/around", "Ask for fewer, with a larger `step`.")


def _of_path(asked: GetFrames) -> _Footage:
    file = named_file(asked, "path", "asset_id", "document")
    with blaming("/path" if asked.path else "/asset_id"):
        footage = _of_file(file)
    if footage.start is None and ";" in "".join([asked.start_timecode or "", *asked.timecodes]):
        footage = replace(footage, rate=RATES.get(f"{footage.rate.name}df", footage.rate))
    return _started(footage, asked.start_timecode)


def _of_reel(reel: Head, asked: GetFrames) -> _Footage:
    sheet = reel_sheet(reel)
    timeline = sheet["timeline"]
    with blaming("/reel"):
        footage = _picture_of(sheet, reel.cells.get("cut"))
        footage = _at_rate(footage, RATES.get(timeline.get("fps"), footage.rate))
    if footage.start is None or asked.start_timecode:
        return _started(footage, asked.start_timecode or timeline.get("start_timecode"))
    return footage


def _picture_of(sheet: Json, cut_id: str | None) -> _Footage:
    """The sheet's movie, or else what is left of the movie that its cut was made from."""
    hint = "Set its `picture` with the op `sheet.set`, or name a movie by its `path`."
    missing = HitpointError("invalid_request", "The reel has no picture.", hint=hint)
    if key := next((key for key in PICTURES if sheet.get(key)), None):
        try:
            file = picture_file(key, sheet[key], stored=True)
            footage = _of_file(file)
            return replace(footage, notes=(*footage.notes, *saved_over(file, cut_id)))
        except HitpointError as error:
            if error.code != "not_found":
                raise
            missing = error
    cut = cuts.get(cut_id) if cut_id else None
    fingerprint = find_fingerprint(cut.movie) if cut and cut.movie else None
    if not (cut and fingerprint and fingerprint.has_picture):
        raise missing
    note = f"{missing.message} Only the thumbnails of its cut are left, which show little detail."
    stamped = fingerprint.start(cut.rate)
    rate, start = (cut.rate, cut.start) if stamped is None else (fingerprint.rate or cut.rate, stamped)
    pictures = partial(thumbnails_at, fingerprint)
    return _Footage(cut.name, rate, start, len(fingerprint.luma), pictures, (note,), thumbnails_only=True)


def _of_file(file: OwnFile) -> _Footage:
    def pictures(frames: Sequence[int], width: int) -> list[Rgb]:
        with file.discreetly():
            return pictures_of(movie, frames, width)

    with file.discreetly():
        movie = open_movie(file.path)
    if not (rate := movie.rate):
        raise HitpointError("invalid_request", f"{file.name} has sound, but no picture.", hint="Name a movie.")
    start = None if movie.stamp_s is None else round(movie.stamp_s * rate.fps)
    return _Footage(file.name, rate, start, round(movie.seconds * rate.fps), pictures, movie.notes)


def _at_rate(footage: _Footage, rate: FrameRate) -> _Footage:
    """With the labels of a sheet's rate. As in a conform, the frames are matched one for one from the same hour."""
    own = footage.rate
    rates = f"{footage.name} is at {own.name} fps, and the reel at {rate.name}."
    if own.base != rate.base:
        raise HitpointError("invalid_request", rates, hint="Give the movie's `path`, to see it by its own timecode.")
    start = footage.start
    if start is not None:
        hour = own.frames_per_day // 24
        start += round(start / hour) * (rate.frames_per_day // 24 - hour)
    notes = () if own.fps == rate.fps else (f"{rates} They are matched frame for frame from its start.",)
    return replace(footage, rate=rate, start=start, notes=footage.notes + notes)


def _started(footage: _Footage, label: str | None) -> _Footage:
    with blaming("/start_timecode"):
        given = footage.rate.frame(label) if label else None
    if footage.start is None:
        footage = replace(footage, start=given or 0)
        note = f"The movie has no timecode track, so its first frame is taken to be {footage.label(0)}."
    elif given in (None, footage.start):
        return footage
    else:
        note = f"`start_timecode` is not used: the movie's own timecode starts at {footage.label(0)}."
    return replace(footage, notes=(*footage.notes, note))


def _frame(footage: _Footage, label: str, field: str) -> int:
    with blaming(field):
        frame = (footage.rate.frame(label) - (footage.start or 0)) % footage.rate.frames_per_day
    if frame >= footage.length:
        span = f"Its first frame is {footage.label(0)}, and its last is {footage.label(footage.length - 1)}."
        hint = "Use a timecode between those. For a movie with no timecode track, give `start_timecode`."
        raise HitpointError("invalid_request", f"{label.strip()} is outside {footage.name}. {span}", field, hint)
    return frame


def _groups(centres: list[int], asked: GetFrames, length: int) -> list[list[int]]:
    """The frames that belong together. Those that `around` would find outside the movie are left out."""
    if not centres:
        return [sorted({(2 * part + 1) * length // (2 * _OVERVIEW_FRAMES) for part in range(_OVERVIEW_FRAMES)})]
    if not asked.around:
        return [centres]
    reach = asked.around * asked.step
    spans = (range(centre - reach, centre + reach + 1, asked.step) for centre in centres)
    return [[frame for frame in span if 0 <= frame < length] for span in spans]


def _kept(image: bytes) -> Picture:
    path = Home.current().cache / "pictures" / f"frames.{hashlib.sha256(image).hexdigest()}.jpg"
    with replacing(path, durable=False) as file:
        file.write(image)
    return Picture(path=str(path))
