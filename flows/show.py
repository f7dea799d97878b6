"""Several reels as one flow, with a subflow for each."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from prefect.exceptions import CancelledRun
from prefect.runtime import flow_run
from prefect.states import Completed
from prefect.utilities.annotations import quote

from ..reels.rendering import plan_cue_sheet
from ..reels.shows import ShowRequest, attempt, check_show, report_show, show_name
from ..reels.side_by_side import side_by_side
from ..schema.caller import caller
from ..schema.delivery import CueSheetPlan, CueSheetResult
from ..schema.settings import Settings
from ..schema.show import ShowResult
from ..sheets.requests import Sheet
from ..store.progress import JobStopped
from ..tasks.reel_cluster import workers_for_reels
from .cue_sheet import render_cue_sheet
from .job import job_flow


def _render_reel(sheet: Sheet, out: Path, settings: Settings) -> CueSheetResult | CueSheetPlan:
    try:
        return render_cue_sheet(sheet, out, settings)
    except CancelledRun:
        raise JobStopped from None


def _ending(show: ShowResult) -> Any:
    if not show.failed_reels:
        return quote(show)
    message = f"{show.failed_reels} of {len(show.reels)} reels failed."
    return Completed(name="ReelsFailed", message=message, data=quote(show))


@job_flow(run_name=lambda parameters: show_name(parameters["request"]), ending=_ending)
def render_show(request: ShowRequest, out: Path | str | None = None, settings: Settings | None = None) -> ShowResult:
    """Renders each reel of a show (a file's path, a dict or a `Show`) into a folder of its own, under `out` if given.

    Returns each reel's result or error. Raises `HitpointError` only for a fault of the show itself.
    """
    show_plan = check_show(request, out, settings)
    render = plan_cue_sheet if show_plan.show.dry_run else _render_reel
    reels = [partial(attempt, render, reel, show_plan.settings) for reel in show_plan.reels]
    wants_workers = caller().settings.dask_scheduler and len(reels) > 1 and not show_plan.show.dry_run
    with workers_for_reels() if wants_workers else nullcontext() as has_workers:
        # Either way, a reel finds the takes of those before it.
        outcomes = side_by_side(reels) if has_workers else [reel() for reel in reels]
    return report_show(show_plan, outcomes, flow_run.id)
