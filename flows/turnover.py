"""A new cut in a watched folder in; the conform, a delivery of the changes and a report out."""

from contextlib import suppress
from typing import Any

from prefect.exceptions import CancelledRun
from prefect.states import Completed
from prefect.utilities.annotations import quote

from ..reels.turnovers.conforming import fits, overtake
from ..reels.turnovers.delivering import delivery_folder, is_delivered, note_sent, render_request
from ..reels.turnovers.standing import failed, is_passing, reviewed, take_up
from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.rebalance import ConformShowResult
from ..schema.watching import RunTurnover, TurnoverRecord, TurnoverResult, Watch
from ..store.progress import JobStopped
from ..tasks.movies import fingerprint_movies
from ..tasks.turnover import check_turnover, conform_turnover, movies_of, report_turnover
from .cue_sheet import render_cue_sheet
from .job import job_flow


def _ending(result: TurnoverResult) -> Any:
    turnover = result.turnover
    name = "NeedsReview" if turnover.state in ("review", "held") else turnover.state.capitalize()
    return Completed(name=name, message=turnover.reason or None, data=quote(result))


@job_flow(ending=_ending)
def run_turnover(request: RunTurnover | Json) -> TurnoverResult:
    """Takes a waiting turnover as far as it can go, from wherever an earlier run left it. Raises if it failed."""
    watch, turnover = take_up(request)
    conform = None
    try:
        if not (turnover.conformed or fits(turnover)):
            turnover, conform = _conform(watch, turnover)
        if turnover.state == "waiting":
            turnover = reviewed(watch, turnover if turnover.conformed else overtake(watch, turnover))
        if turnover.state == "waiting":
            turnover = _deliver(watch, turnover)
    except Exception as error:
        if is_passing(error):
            raise
        turnover = failed(watch, turnover.turnover_id, error)
    turnover = report_turnover(watch, turnover)
    if turnover.state == "failed":
        raise HitpointError("turnover_failed", turnover.reason, hint=f"{turnover.hint} See {turnover.report}.".strip())
    return TurnoverResult(turnover=turnover, conform=conform)


def _conform(watch: Watch, turnover: TurnoverRecord) -> tuple[TurnoverRecord, ConformShowResult | None]:
    with suppress(HitpointError):  # The check meets it again, and knows whose cut it is.
        fingerprint_movies(movies_of(watch, turnover))
    turnover = check_turnover(watch, turnover)
    return conform_turnover(watch, turnover) if turnover.state == "waiting" else (turnover, None)


def _deliver(watch: Watch, turnover: TurnoverRecord) -> TurnoverRecord:
    for reel in [one.reel for one in turnover.reels if not one.delivery]:
        folder = delivery_folder(watch, turnover, reel)
        if not is_delivered(folder) and (request := render_request(watch, reel, folder)):
            try:
                render_cue_sheet(request, folder, caller().settings)
            except CancelledRun:
                raise JobStopped from None
        turnover = note_sent(turnover, reel, folder)
    return turnover.model_copy(update={"state": "delivered"})
