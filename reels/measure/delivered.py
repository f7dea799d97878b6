"""Finds the delivery that clauses are judged on."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import PureWindowsPath

from pydantic import ValidationError

from ...delivery.delivered import require_result_of
from ...delivery.file_meter import TrackFile
from ...delivery.listening import own_file
from ...schema.base import Record
from ...schema.caller import caller
from ...schema.changes import Ledger
from ...schema.delivery import Track
from ...schema.errors import HitpointError, blaming
from ...schema.measuring import LAST, Verify
from ...schema.reel_steps import Head
from ...store import job_records
from ...store.reels import records
from ..delivery_folders import read_results


class _Result(Record):
    track: Track
    ledger: Ledger | None = None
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
            if current and (found := _open(current[-1], reel, was_asked=False)).is_current:
                return found
        return None
    with blaming(f"/{given[0]}"):
        if asked.job_id:
            manifest = _of_job(asked.job_id)
        elif asked.delivery != LAST:
            manifest = asked.delivery or ""
        elif rows:
            manifest = rows[-1]["manifest"]
        else:
            message = "The reel has no delivery yet." if reel else f"`{LAST}` needs a reel."
            raise HitpointError("not_found", message, hint="Render it, or name a delivery's folder.")
        return _open(manifest, reel, was_asked=True)


def _of_job(job_id: str) -> str:
    result = job_records.get(job_id).result or {}
    if result.get("type") != "cue_sheet":
        hint = "Name a complete render. For a show, name the folder of one of its reels."
        raise HitpointError("not_found", "The job delivered no track.", hint=hint)
    require_result_of(result["manifest"], result["flow_run_id"])
    return result["manifest"]


def _open(name: str, reel: Head | None, *, was_asked: bool) -> Delivery:
    """A folder or a result file. The track is looked for beside its result, so the folder may have been moved."""
    manifest, result = read_results(name, caller().settings.exports)[0]
    try:
        found = _Result.model_validate(result)
    except ValidationError:
        raise HitpointError("invalid_request", f"{manifest} is damaged.", hint="Restore it, or render again.") from None
    if not (found.ledger and found.ledger.by_agent):
        caller().require_takes("/delivery")
    file = TrackFile(own_file(str(manifest.parent / PureWindowsPath(found.track.path).name)), found.track)
    file.check()
    return Delivery(file, reel is not None and (found.reel, found.version) == (reel.name, reel.version), was_asked)
