"""What has become of a finished conform: its reel, the conforms after it, and the files of its movies."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..picture.fingerprint_store import digest_of
from ..picture.movie import is_movie
from ..schema.base import Json
from ..schema.errors import HitpointError
from ..schema.jobs import Job, JobList
from ..schema.picture_changes import ChangeMovie, ChangeMovies, ChangeStanding, LaterChange, OneChange
from ..schema.validation import validate
from ..sheets.conform.comparing import beside_its_list
from ..sheets.conform.turnovers import stored_turnover
from ..store import handovers, job_records
from ..store.reels import conform_steps, cuts, reels
from ..store.reels.conform_steps import CutStep
from .cells import sheet_of
from .edits import cells_at

_SHOW = "conform_show"
_OF_REELS = (_SHOW, "run_turnover")
_TYPES = ("conform", _SHOW)


def list_changes() -> JobList:
    """Newest first. A dry run changed nothing, and is left out."""
    return JobList(jobs=job_records.completed(("conform_cue_sheet", *_OF_REELS), _TYPES))


def get_change(request: OneChange | Json) -> ChangeStanding:
    """Raises `not_found` unless the job is a finished conform with such a reel."""
    asked = validate(OneChange, request)
    job, result = _conform(asked)
    source = f"reel {asked.number} of {job.job_id}" if job.tool in _OF_REELS else job.job_id
    if not (made := (result["reel"], result["version"]) if result["reel"] else conform_steps.kept_as(source)):
        return ChangeStanding(reel=None)
    name, version = made
    steps = conform_steps.of(reels.head(name))
    later = [step for step in steps if step.version > version and step.stands]
    return ChangeStanding(
        reel=name,
        undone=any(step.job_id == job.job_id and not step.stands for step in steps),
        later=_later(later[-1], name) if later else None,
    )


def get_change_movies(request: OneChange | Json) -> ChangeMovies:
    """A file counts only while it holds the very movie that was compared. Raises as `get_change` does."""
    asked = validate(OneChange, request)
    job, result = _conform(asked)
    given = job_records.call_of(job)["arguments"]
    given = given["reels"][asked.number - 1] if job.tool in _OF_REELS else given
    before = given.get("sheet") or {}
    if result["reel"] and (result["version"] or 0) > 1:
        before = sheet_of(cells_at(reels.head(result["reel"]), result["version"] - 1))
    after = result["sheet"]
    old = [*_files(given, "old_picture", "old_cut"), *_files(before, "picture"), *_files(after, "picture")]
    new = [*_files(given, "new_picture", "new_cut"), *_files(after, "picture")]
    return ChangeMovies(old=_movie(result["old_cut"], old), new=_movie(result["new_cut"], new))


def _conform(asked: OneChange) -> tuple[Job, Json]:
    job = job_records.get(asked.job_id)
    whole = _conform_in(job.result or {})
    if whole.get("type") not in _TYPES:
        raise HitpointError("not_found", "That job is not a finished conform.", "/job_id")
    results = whole["reels"] if job.tool in _OF_REELS else [whole]
    if asked.number > len(results):
        raise HitpointError("not_found", f"The conform has no reel {asked.number}.", "/number")
    return job, results[asked.number - 1]


def _conform_in(result: Json) -> Json:
    """A turnover holds its conform."""
    return result.get("conform") or result


def _later(step: CutStep, reel: str) -> LaterChange:
    with suppress(HitpointError):  # Old jobs are forgotten.
        if step.job_id and (result := job_records.get(step.job_id).result):
            numbers = (
                number for number, one in enumerate(_conform_in(result).get("reels", ()), 1) if one["reel"] == reel
            )
            return LaterChange(label=step.label, job_id=step.job_id, number=next(numbers, None))
    return LaterChange(label=step.label)


def _files(fields: Json, *keys: str) -> Iterator[Path]:
    for key in keys:
        if path := fields.get(key):
            yield Path(path)
        elif asset_id := fields.get(f"{key}_id"):
            with suppress(HitpointError):  # A handed-over file is kept only for a while.
                yield handovers.find(asset_id, "document").path


def _movie(summary: Json | None, paths: list[Path]) -> ChangeMovie | None:
    if not (summary and summary["cut_id"]):
        return None
    movie = stored_turnover(summary["cut_id"]).movie
    if not (movie and movie.has_picture):
        return None
    cut = cuts.get(summary["cut_id"])
    start = beside_its_list(movie, cut, "", []).cut.start if cut.is_list else cut.start
    for path in paths:
        with suppress(HitpointError):
            if is_movie(path) and digest_of(path) == movie.digest:
                return ChangeMovie(state="here", path=str(path), start=start)
    return ChangeMovie(state="gone")
