"""A sheet and two cuts in; the sheet for the new cut, a change report and a change EDL out."""

from pathlib import Path

from ..reels.conforming import record_change
from ..schema.base import Json
from ..schema.conform import Conform, ConformPlan, ConformResult
from ..schema.settings import Settings
from ..store.outputs.folder import open_delivery
from ..tasks.movies import fingerprint_movies
from ..tasks.picture_change import move_cues, resolve_change, write_changes
from .job import job_flow


@job_flow(run_name=lambda parameters: f"To {Path(str(dict(parameters['request']).get('new_cut') or 'a new cut')).stem}")
def conform_cue_sheet(
    request: Conform | Json, out: Path | str | None = None, settings: Settings | None = None
) -> ConformResult | ConformPlan:
    """Moves the cues of a `sheet` or `reel` from `old_cut` to `new_cut`. Returns the new sheet and each cue's status.

    Reports go into `out`, or else the exports folder; a `dry_run` writes none. Raises `invalid_request` or `not_found`.
    """
    change = resolve_change(request, out, settings)
    fingerprint_movies(change.movies)
    followed = move_cues(change)
    if change.request.dry_run:
        return record_change(change, followed)
    with open_delivery(change.folder, dated=not out) as folder:
        return write_changes(change, followed, folder)
