"""A sheet and two cuts in; the sheet for the new cut, a change report and a change EDL out."""

from pathlib import Path
from typing import Any

from ..schema.conform import Conform, ConformPlan, ConformResult
from ..schema.importing import Import, Imported
from ..schema.settings import Settings
from ..schema.validation import validate
from ..sheets.importing import import_sheet
from ..store.handovers import document
from ..store.outputs.folder import open_delivery
from ..tasks.picture_change import check_conform, follow_cuts, move_cues, record_change, resolve_change, write_changes
from .job import job_flow


@job_flow(run_name=lambda parameters: f"To {Path(str(dict(parameters['request']).get('new_cut') or 'a new cut')).stem}")
def conform_cue_sheet(
    request: Conform | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> ConformResult | ConformPlan:
    change = resolve_change(request, out, settings)
    conformed = move_cues(change)
    if change.request.dry_run:
        return record_change(change, conformed)
    with open_delivery(change.folder, dated=not out) as folder:
        return write_changes(change, conformed, folder)


def plan_conform(request: Conform | dict[str, Any], settings: Settings | None = None) -> ConformPlan:
    """A dry run, at once and with no flow run."""
    change = check_conform(request, None, settings)
    return record_change(change, follow_cuts(change))


def import_cues(request: Import | dict[str, Any]) -> Imported:
    """A sheet from markers, cut points or a spotting list. It answers at once, with no flow run."""
    request = validate(Import, request)
    return import_sheet(document(request, "path", "asset_id"), request)
