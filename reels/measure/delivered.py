"""Finds the delivery that clauses are judged on."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from pydantic import ValidationError

from ...delivery.file_meter import TrackFile
from ...schema.base import Record
from ...schema.caller import caller
from ...schema.delivery import REPORT_FORMAT, Track
from ...schema.errors import HitpointError, blaming
from ...schema.measuring import LAST, Verify
from ...schema.paths import user_path
from ...schema.reel_steps import Head
from ...store import job_records
from ...store.reels import records

_LARGEST_RESULT = 64_000_000


class _Result(Record):
    format_version: int
    track: Track
    reel: str | None = None
    version: int | None = None


@dataclass(frozen=True)
class Delivery:
    file: TrackFile
    is_current: bool
    """It is of the reel as that is now."""
    was_asked: bool


def find_delivery(asked: Verify, reel: Head | None) -> Delivery | None:
    """The one that was asked for. Otherwise the newest of the reel as it is now, if its track is still there."""
    given = [key for key in ("delivery", "job_id", "as_placed") if getattr(asked, key)]
    if len(given) > 1:
        raise HitpointError("invalid_request", f"Both {' and '.join(given[:2])}.", f"/{given[1]}", "Keep one of them.")
    rows = list(records.of(reel, "delivery").values()) if reel else []
    if not (asked.delivery or asked.job_id):
        if not reel:
            raise HitpointError("invalid_request", "There is nothing to judge.", "/reel", "Name a reel or a delivery.")
        current = [row["manifest"] for row in rows if row["version"] == reel.version and not asked.as_placed]
        with suppress(HitpointError):
            if current and (found := _open(Path(current[-1]), reel, was_asked=False)).is_current:
                return found
        return None
    with blaming(f"/{given[0]}"):
        if asked.job_id:
            manifest = _of_job(asked.job_id)
        elif asked.delivery != LAST:
            manifest = _named(asked.delivery or "")
        elif rows:
            manifest = Path(rows[-1]["manifest"])
        else:
            message = "The reel has no delivery yet." if reel else f"`{LAST}` needs a reel."
            raise HitpointError("not_found", message, hint="Render it, or name a delivery's folder.")
        return _open(manifest, reel, was_asked=True)


def _of_job(job_id: str) -> Path:
    result = job_records.get(job_id).result or {}
    if result.get("type") != "cue_sheet":
        hint = "Name a complete render. For a show, name the folder of one of its reels."
        raise HitpointError("not_found", "The job delivered no track.", hint=hint)
    return Path(result["manifest"])


def _named(name: str) -> Path:
    """A result file, or the one with the highest number in a folder."""
    try:
        path = _allowed(caller().settings.exports / name if caller().is_agent else user_path(name).absolute())
        if path.is_file():
            return path
        matches = {file: re.fullmatch(r"result(?: ([0-9]+))?\.json", file.name) for file in path.iterdir()}
    except (OSError, ValueError):
        matches = {}
    if not (numbers := {file: int(match[1] or 1) for file, match in matches.items() if match}):
        raise HitpointError("not_found", f"{name} holds no delivery.", hint="Name a folder that has a `result.json`.")
    return max(numbers, key=numbers.__getitem__)


def _open(manifest: Path, reel: Head | None, *, was_asked: bool) -> Delivery:
    """The track is looked for beside its result, so the folder may have been moved."""
    if not _allowed(manifest).is_file():
        raise HitpointError("not_found", f"{manifest} was moved or deleted.", hint="Name its folder, or render again.")
    try:
        with manifest.open("rb") as file:
            result = _Result.model_validate_json(file.read(_LARGEST_RESULT))
    except (OSError, ValidationError):
        raise HitpointError("invalid_request", f"{manifest} is damaged, or is not a delivery's result.") from None
    if result.format_version > REPORT_FORMAT:
        raise HitpointError("invalid_request", f"{manifest} was written by a later Hitpoint.", hint="Update Hitpoint.")
    track = TrackFile(_allowed(manifest.parent / PureWindowsPath(result.track.path).name), result.track)
    track.check()
    return Delivery(track, reel is not None and (result.reel, result.version) == (reel.name, reel.version), was_asked)


def _allowed(path: Path) -> Path:
    exports = os.path.realpath(caller().settings.exports)
    if caller().is_agent and not Path(os.path.realpath(path)).is_relative_to(exports):
        hint = "Give the `folder` of an earlier result."
        raise HitpointError("invalid_request", "An agent's delivery must be inside the exports folder.", hint=hint)
    return path
