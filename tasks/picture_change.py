"""The steps that carry a sheet over to a new cut."""

from pathlib import Path

from prefect.runtime import flow_run

from ..reels.conform_files import CUE_COLUMNS, cue_rows, write_change_files
from ..reels.conforming import Followed, PictureChange, check_conform, follow_cuts, record_change, review_frames
from ..schema.base import Json
from ..schema.conform import Conform, ConformResult
from ..schema.settings import Settings
from ..store.outputs.folder import DeliveryFolder
from .kinds import step
from .report import publish_table


@step("Checking the sheet")
def resolve_change(request: Conform | Json, out: Path | str | None, settings: Settings | None) -> PictureChange:
    return check_conform(request, out, settings)


@step("Following the picture")
def move_cues(change: PictureChange) -> Followed:
    return follow_cuts(change)


@step("Writing the changes")
def write_changes(change: PictureChange, followed: Followed, folder: DeliveryFolder) -> ConformResult:
    files = write_change_files(change.timed.sheet.name, followed.conformed, folder)
    files = files.model_copy(update={"review_frames": review_frames(change, followed, folder)})
    manifest = folder.claim("conform", ".json")
    plan = record_change(change, followed)
    filed = {"folder": str(folder.path), "manifest": str(manifest.final), "flow_run_id": str(flow_run.id)}
    result = ConformResult.model_validate(dict(plan) | filed | {"type": "conform", "files": files})
    manifest.write_json(result.model_dump_json(indent=1))
    publish_table("changes", f"The changes to {change.timed.sheet.name}", CUE_COLUMNS, cue_rows(plan))
    return result
