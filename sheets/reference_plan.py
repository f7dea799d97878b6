"""Lays a sheet's `picture` against its track, and refuses a reference movie that would not be in sync."""

from ..picture.movie import Movie, open_movie
from ..picture.mux.copying import container_for
from ..picture.mux.reference import Reference
from ..schema.cue_sheet import PICTURES, CueSheet
from ..schema.delivery import Notice
from ..schema.errors import Faults, HitpointError
from ..schema.handoffs import HANDOFFS, MOVIE, REVIEW_MOVIE
from ..schema.text import listed
from ..timeline.clock import Clock
from ..timeline.positions import Positions
from .picture_file import picture_file

_NAMED_CUES = 5


def plan_reference(sheet: CueSheet, positions: Positions, faults: Faults, *, stored: bool) -> Reference | None:
    """None if no movie is asked for, and the picture is then not opened; or else after a fault."""
    asked = next((name for name in sheet.markers if HANDOFFS[name].needs_picture), None)
    if asked is None:
        return None
    key = next((key for key in PICTURES if getattr(sheet, key) is not None), None)
    if key is None:
        hint = f"Set `picture` to the movie that the sheet fits, or drop `{asked}`."
        faults.add("/picture", f"`{asked}` needs a picture.", hint)
        return None
    clock = positions.clock
    try:
        file = picture_file(key, getattr(sheet, key), stored=stored)
        with file.discreetly():
            movie = open_movie(file.path)
            if movie.rate is None:
                raise _refusal(f"{file.name} has no picture.", "Name the movie, and not its guide track.")
            if clock.rate is None or positions.length is None:
                return None
            first_frame = _first_frame(movie, clock)
            container = container_for(movie) if MOVIE in sheet.markers else None
        guide_db = sheet.output.guide_db if sheet.output.guide and movie.has_sound else None
        size = file.path.stat().st_size
        reference = Reference(file, size, movie, clock, first_frame, guide_db, container, REVIEW_MOVIE in sheet.markers)
        _require_overlap(reference, clock.frames_in(positions.length))
    except HitpointError as error:
        faults.add(f"/{key}", error.message, error.hint, error.code)
        return None
    return reference


def reference_notices(reference: Reference, targets: dict[str, int]) -> list[Notice]:
    """`targets` has each cue's sample, by its id."""
    name = reference.file.name
    notices = [Notice(code="picture_note", text=note) for note in reference.movie.notes]
    if reference.movie.stamp_s is None:
        text = f"{name} has no timecode, so it is taken to start with the sheet, at {reference.timecode}."
        notices.append(Notice(code="picture_note", text=text))
    shown = range(reference.track_sample, reference.track_sample + reference.samples)
    if outside := [cue for cue, target in targets.items() if target not in shown]:
        text = f"{name} runs {_span(reference)}, so the reference movie lacks {listed(outside, _NAMED_CUES)}."
        notices.append(Notice(code="outside_picture", text=text))
    return notices


def _first_frame(movie: Movie, clock: Clock) -> int:
    rate = clock.rate
    assert rate
    assert movie.rate
    if movie.rate.fps != rate.fps or (movie.stamp_s is not None and movie.rate != rate):
        message = f"{movie.path.name} is at {movie.rate.name} fps, and the sheet is at {rate.name}."
        raise _refusal(message, "Use the movie that the sheet was spotted to, or correct `timeline.fps`.")
    if movie.stamp_s is None:
        return 0
    # A leader may start before midnight.
    half_day = rate.frames_per_day // 2
    return (round(movie.stamp_s * rate.fps) - clock.start_frame + half_day) % rate.frames_per_day - half_day


def _require_overlap(reference: Reference, track_frames: int) -> None:
    if not -reference.frames < reference.first_frame < track_frames:
        clock = reference.clock
        message = f"{reference.file.name} runs {_span(reference)}, and the sheet from {clock.label(0)}"
        hint = "Check that it is this reel's movie, and that `timeline.start_timecode` is on the movie's clock."
        raise _refusal(f"{message} to {clock.label(track_frames)}. They do not overlap.", hint)


def _span(reference: Reference) -> str:
    return f"from {reference.timecode} to {reference.clock.label(reference.first_frame + reference.frames)}"


def _refusal(message: str, hint: str) -> HitpointError:
    return HitpointError("invalid_request", message, hint=hint)
