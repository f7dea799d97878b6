"""Several reels as one flow, with a subflow for each."""

from pathlib import Path
from typing import Any

from prefect.states import Completed
from prefect.utilities.annotations import quote

from ..schema.settings import Settings
from ..schema.show import ShowResult
from ..tasks.show import ShowRequest, attempt, check_show, report_show, show_name
from .cue_sheet import plan_cue_sheet, render_cue_sheet
from .job import job_flow


def _ending(show: ShowResult) -> Any:
    if not show.failed_reels:
        return quote(show)
    message = f"{show.failed_reels} of {len(show.reels)} reels failed."
    return Completed(name="ReelsFailed", message=message, data=quote(show))


@job_flow(run_name=lambda parameters: show_name(parameters["request"]), ending=_ending)
def render_show(request: ShowRequest, out: Path | str | None = None, settings: Settings | None = None) -> ShowResult:
    """Render each reel of a show (a file's path, a dict or a `Show`) into a folder of its own."""
    show_plan = check_show(request, out, settings)
    render = plan_cue_sheet if show_plan.show.dry_run else render_cue_sheet
    # One after another, so that a reel finds the takes of those before it.
    return report_show(show_plan, [attempt(render, reel, show_plan.settings) for reel in show_plan.reels])


def plan_show(request: ShowRequest, out: Path | str | None = None, settings: Settings | None = None) -> ShowResult:
    """A dry run, at once and with no flow run."""
    show_plan = check_show(request, out, settings)
    return report_show(show_plan, [attempt(plan_cue_sheet, reel, show_plan.settings) for reel in show_plan.reels])
