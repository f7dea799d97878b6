"""The steps that carry a sheet over to a new cut."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from prefect.runtime import flow_run

from ..design.conform import Conformed, Spotted, conform, read_spots
from ..design.files import check_destination
from ..schema.conform import Conform, ConformFiles, ConformResult
from ..schema.errors import Faults, HitpointError
from ..schema.settings import Settings, load_settings
from ..schema.validation import validate
from ..store.delivery.folder import DeliveryFolder, choose_folder, require_room
from ..store.delivery.reports import CSV_ENCODING, table_csv
from ..store.handovers import document
from ..timeline.conform.changes import stretches
from ..timeline.cut import Cut
from ..timeline.cuts import read_cut
from ..timeline.edl import write_change_edl
from .kinds import step
from .report import publish_table

_CUE_COLUMNS = ("id", "name", "status", "old_timecode", "new_timecode", "shift_frames", "reason", "alternatives")


@dataclass(frozen=True)
class Change:
    request: Conform
    spotted: Spotted
    old_cut: Path
    new_cut: Path
    folder: Path


def check_conform(
    request: Conform | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> Change:
    request, settings, faults = validate(Conform, request), settings or load_settings(), Faults()
    check_destination(request.destination, faults)
    if request.sheet is None:
        faults.add("/sheet", "There is no sheet to conform.", "Give the cue sheet as `sheet`.")
    faults.raise_any()
    try:
        spotted = read_spots(request.sheet or {}, settings.default_session_rate)
    except HitpointError as error:
        raise HitpointError.of([replace(fault, field=f"/sheet{fault.field}") for fault in error.faults]) from None
    old, new = (document(request, key, f"{key}_id") for key in ("old_cut", "new_cut"))
    name, where = f"{spotted.sheet.name} to {new.stem}", Path(out) if out else None
    folder = choose_folder(name, exports=settings.exports, destination=request.destination, out=where)
    require_room(folder, 0)
    return Change(request, spotted, old, new, folder)


def follow_cuts(change: Change) -> Conformed:
    old, new = _read(change, "old_cut"), _read(change, "new_cut")
    return conform(change.spotted, old, new)


@step("Checking the sheet")
def resolve_change(request: Conform | dict[str, Any], out: Path | str | None, settings: Settings | None) -> Change:
    return check_conform(request, out, settings)


@step("Following the picture")
def move_cues(change: Change) -> Conformed:
    return follow_cuts(change)


@step("Writing the changes")
def write_changes(change: Change, conformed: Conformed, folder: DeliveryFolder) -> ConformResult:
    plan, follower, name = conformed.plan, conformed.follower, change.spotted.sheet.name
    rows = [dict(cue) | {"alternatives": " ".join(cue.alternatives)} for cue in plan.cues]
    shots = table_csv(("name", "timecode", "frames"), map(dict, plan.new_shots))
    moved = [(stretch.start, stretch.stop, stretch.shift) for stretch in stretches(follower)]
    edl = write_change_edl(f"{plan.old_cut.name} to {plan.new_cut.name}", follower.new.cut.rate, moved)
    files = ConformFiles(
        sheet=str(folder.write_text(f"{name} sheet", ".json", json.dumps(plan.sheet, ensure_ascii=False, indent=1))),
        report_csv=str(folder.write_text("changes", ".csv", table_csv(_CUE_COLUMNS, rows), CSV_ENCODING)),
        change_edl=str(folder.write_text("changes", ".edl", edl)),
        new_shots_csv=str(folder.write_text("new shots", ".csv", shots, CSV_ENCODING)),
    )
    manifest = folder.claim("conform", ".json")
    filed = {"folder": str(folder.path), "manifest": str(manifest.final), "flow_run_id": str(flow_run.id)}
    result = ConformResult.model_validate(dict(plan) | filed | {"type": "conform", "files": files})
    manifest.staged.write_bytes(result.model_dump_json(indent=1).encode())
    publish_table("changes", f"The changes to {name}", _CUE_COLUMNS, rows)
    return result


def _read(change: Change, key: str) -> Cut:
    path: Path = getattr(change, key)
    try:
        cut = read_cut(path, change.spotted.clock.rate)
    except HitpointError as error:
        raise HitpointError(error.code, error.message, f"/{key}", error.hint) from None
    return replace(cut, name=path.stem)
