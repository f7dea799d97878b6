"""The steps that carry a sheet over to a new cut."""

from pathlib import Path
from typing import Any

from prefect.runtime import flow_run
from pydantic_core import to_json

from ..delivery.reports import CSV_ENCODING, table_csv
from ..reels.conforming import PictureChange, check_conform, follow_cuts, record_change
from ..schema.conform import Conform, ConformFiles, ConformResult
from ..schema.settings import Settings
from ..sheets.conform.sheet import Conformed
from ..store.outputs.folder import DeliveryFolder
from ..timeline.conform.changes import stretches
from ..timeline.edl import write_change_edl
from .kinds import step
from .report import publish_table

_CUE_COLUMNS = ("id", "name", "status", "old_timecode", "new_timecode", "shift_frames", "reason", "alternatives")


@step("Checking the sheet")
def resolve_change(
    request: Conform | dict[str, Any], out: Path | str | None, settings: Settings | None
) -> PictureChange:
    return check_conform(request, out, settings)


@step("Following the picture")
def move_cues(change: PictureChange) -> Conformed:
    return follow_cuts(change)


@step("Writing the changes")
def write_changes(change: PictureChange, conformed: Conformed, folder: DeliveryFolder) -> ConformResult:
    plan = conformed.plan
    follower = conformed.follower
    name = change.spotted.sheet.name
    rows = [dict(cue) | {"alternatives": " ".join(cue.alternatives)} for cue in plan.cues]
    shots = table_csv(("name", "timecode", "frames"), map(dict, plan.new_shots))
    moved = [(stretch.start, stretch.stop, stretch.shift) for stretch in stretches(follower)]
    edl = write_change_edl(f"{plan.old_cut.name} to {plan.new_cut.name}", follower.new.cut.rate, moved)
    files = ConformFiles(
        sheet=str(folder.write_text(f"{name} sheet", ".json", to_json(plan.sheet, indent=1).decode())),
        report_csv=str(folder.write_text("changes", ".csv", table_csv(_CUE_COLUMNS, rows), CSV_ENCODING)),
        change_edl=str(folder.write_text("changes", ".edl", edl)),
        new_shots_csv=str(folder.write_text("new shots", ".csv", shots, CSV_ENCODING)),
    )
    manifest = folder.claim("conform", ".json")
    plan = record_change(change, conformed)
    filed = {"folder": str(folder.path), "manifest": str(manifest.final), "flow_run_id": str(flow_run.id)}
    result = ConformResult.model_validate(dict(plan) | filed | {"type": "conform", "files": files})
    manifest.write_json(result.model_dump_json(indent=1))
    publish_table("changes", f"The changes to {name}", _CUE_COLUMNS, rows)
    return result
