"""Where a turnover stands between its steps."""

import logging
from pathlib import Path

import httpx

from ...schema.base import Json
from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.validation import validate
from ...schema.watching import RunTurnover, TurnoverRecord, Watch
from ...store import watches
from ...store.audio import CacheDamaged
from ...store.progress import JobStopped
from ...store.reels import reels
from .conforming import fits
from .delivering import delivery_folder, is_delivered, reviews
from .folder import Folder

logger = logging.getLogger(__name__)

_MOST_JOBS = 20
_PASSING = ("stale_version", "exports_unavailable", "store_unavailable")


def take_up(request: RunTurnover | Json) -> tuple[Watch, TurnoverRecord]:
    asked = validate(RunTurnover, request)
    turnover = watches.turnover(asked.turnover_id)
    watch = watches.get(turnover.watch_id)
    if turnover.state != "waiting":
        message = f"The turnover is {turnover.state}, so there is nothing to run."
        raise HitpointError("invalid_request", message, "/turnover_id", "The Watches view says what it needs.")
    if [entry.reel for entry in asked.reels] != watch.reels:
        raise HitpointError("invalid_request", "These are not the reels of its watch.", "/reels", "Name them all.")
    job_ids = [*turnover.job_ids, *filter(None, [caller().job_id])][-_MOST_JOBS:]
    return watch, watches.update(turnover, job_ids=job_ids, reason="", hint="")


def unless_withdrawn(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    """Its files then count as new again, so a copy that goes on, or a share that comes back, loses nothing."""
    folder = Folder(Path(watch.folder), Path(watch.out))
    if changed := next((file for file in turnover.files if not folder.still_has(file)), None):
        reason = f"{changed.path} changed or went away while it was read."
        return turnover.model_copy(update={"state": "withdrawn", "reason": reason, "hint": ""})
    return turnover


def is_passing(error: Exception) -> bool:
    """Whether it is no fault of the turnover's, which then stays waiting and is tried again."""
    if isinstance(error, JobStopped | CacheDamaged | OSError | httpx.HTTPError):
        return True
    return isinstance(error, HitpointError) and error.code in _PASSING


def failed(watch: Watch, turnover_id: str, error: Exception) -> TurnoverRecord:
    if not isinstance(error, HitpointError):
        logger.error("Unexpected failure in a turnover", exc_info=error)
        error = HitpointError("internal_error", f"{type(error).__name__}: {error}")
    fields = {"state": "failed", "reason": error.message, "hint": error.hint or ""}
    turnover = watches.turnover(turnover_id).model_copy(update=fields)
    return turnover if turnover.conformed else unless_withdrawn(watch, turnover)


def reviewed(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    """A conformed turnover as its reels are now. It is `waiting` if nothing holds its delivery back."""
    if not fits(turnover):
        reason = "Its conform was undone, or a reel has been given another cut."
        return turnover.model_copy(update={"state": "superseded", "reason": reason, "hint": ""})
    outcomes = [
        one
        if is_delivered(delivery_folder(watch, turnover, one.reel))
        else one.model_copy(update={"to_review": reviews(reels.head(one.reel))})
        for one in turnover.reels
    ]
    if not (count := sum(len(one.to_review) for one in outcomes)):
        return turnover.model_copy(update={"reels": outcomes, "state": "waiting", "reason": "", "hint": ""})
    reason = f"{count} {'cue needs' if count == 1 else 'cues need'} review."
    hint = "Accept or move each in the dashboard, or with `hitpoint reel accept`. The delivery then follows by itself."
    return turnover.model_copy(update={"reels": outcomes, "state": "review", "reason": reason, "hint": hint})
