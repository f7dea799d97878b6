"""The sheets and the cuts of several reels in; each reel's new sheet, change report and change EDL out."""

from pathlib import Path

from ..reels.rebalancing import record_show
from ..schema.base import Json
from ..schema.rebalance import ConformShow, ConformShowPlan, ConformShowResult
from ..schema.settings import Settings
from ..store.outputs.folder import open_delivery
from ..tasks.movies import fingerprint_movies
from ..tasks.rebalance import move_show_cues, resolve_show_change, write_show_changes
from .job import job_flow


@job_flow()
def conform_show(
    request: ConformShow | Json, out: Path | str | None = None, settings: Settings | None = None
) -> ConformShowResult | ConformShowPlan:
    """Conforms all the `reels` together, so that a cue goes with its scene to another reel. Returns each reel's result.

    Reports go into `out`, or else the exports folder; a `dry_run` writes none. Raises `invalid_request`, `not_found`,
    `already_exists` for a new stored reel's name, or `stale_version` if a stored reel is edited meanwhile.
    """
    change = resolve_show_change(request, out, settings)
    fingerprint_movies(change.movies)
    followed = move_show_cues(change)
    if change.request.dry_run:
        return record_show(change, followed)
    with open_delivery(change.folder, dated=not out) as folder:
        return write_show_changes(change, followed, folder)
