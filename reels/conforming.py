"""Carries a sheet, or a stored reel, over to a new cut."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import to_json

from ..delivery.reports import CSV_ENCODING, table_csv
from ..schema.base import Json
from ..schema.conform import Conform, ConformFiles, ConformPlan
from ..schema.errors import Faults, HitpointError, inside
from ..schema.reel_steps import Head
from ..schema.reels import Edit, Op
from ..schema.settings import Settings, load_settings
from ..schema.text import quoted
from ..schema.validation import validate
from ..sheets.conform.cut_files import named_cut
from ..sheets.conform.cut_fit import is_same_edit
from ..sheets.conform.sheet import Conformed, TimedSheet, conform, time_sheet
from ..sheets.requests import sheet_name
from ..store.handovers import document
from ..store.outputs.checks import check_destination
from ..store.outputs.folder import DeliveryFolder, choose_folder
from ..store.reels import cuts, reels
from ..store.room import require_room
from ..timeline.conform.changes import stretches
from ..timeline.edl import write_change_edl
from .cells import reel_sheet
from .edits import edit_reel
from .ops import patch_between

CUE_COLUMNS = ("id", "name", "status", "old_timecode", "new_timecode", "shift_frames", "reason", "alternatives")


@dataclass(frozen=True)
class PictureChange:
    request: Conform
    timed: TimedSheet
    reel: Head | None
    new_name: str
    folder: Path


def check_conform(
    request: Conform | Json, out: Path | str | None = None, settings: Settings | None = None
) -> PictureChange:
    request = validate(Conform, request)
    settings = settings or load_settings()
    faults = Faults()
    check_destination(request.destination, faults)
    if (request.sheet is None) == (request.reel is None):
        faults.add("/sheet", "Say what to conform.", "Give the cue sheet as `sheet`, or a stored `reel`.")
    faults.raise_any()
    reel = reels.head(request.reel) if request.reel else None
    with inside("/sheet"):
        timed = time_sheet(reel_sheet(reel) if reel else request.sheet or {}, settings.default_session_rate)
    if reel and not (reel.cells.get("cut") or request.old_cut or request.old_cut_id):
        raise HitpointError("invalid_request", "The reel has no cut yet.", "/old_cut", "Give the old cut this once.")
    new = document(request, "new_cut", "new_cut_id")
    if not reel or request.old_cut or request.old_cut_id:
        document(request, "old_cut", "old_cut_id")
    name = f"{timed.sheet.name} to {new.stem}"
    where = Path(out) if out else None
    folder = choose_folder(name, exports=settings.exports, destination=request.destination, out=where)
    require_room(folder, 0)
    return PictureChange(request, timed, reel, new.stem, folder)


def follow_cuts(change: PictureChange) -> Conformed:
    request = change.request
    rate = change.timed.clock.rate
    assert rate
    stored = change.reel.cells.get("cut") if change.reel else None
    old = named_cut(request, "old_cut", rate) if request.old_cut or request.old_cut_id else cuts.get(stored or "")
    if stored and (request.old_cut or request.old_cut_id) and not is_same_edit(kept := cuts.get(stored), old, rate):
        message = f"The reel fits {quoted(kept.name)}, and the old cut is another edit. It may be conformed already."
        hint = "Leave the old cut out. If the reel's own is wrong, first clear it: `cut.set` with a null `cut_id`."
        raise HitpointError("invalid_request", message, "/old_cut", hint)
    return conform(change.timed, old, named_cut(request, "new_cut", rate), request.ignore_tracks)


def record_change(change: PictureChange, conformed: Conformed) -> ConformPlan:
    """Keeps the cuts. A reel takes the change as one step, or in a dry run as a plan."""
    plan = conformed.plan
    reel = change.reel
    if change.request.dry_run and not reel:
        return plan
    old_id, new_id = cuts.keep(conformed.follower.old.cut, conformed.follower.new.cut)
    old_cut = plan.old_cut.model_copy(update={"cut_id": old_id})
    new_cut = plan.new_cut.model_copy(update={"cut_id": new_id})
    plan = plan.model_copy(update={"old_cut": old_cut, "new_cut": new_cut})
    if not reel:
        return plan
    before = change.timed.data
    counts = ", ".join(f"{n} {status}" for status, n in plan.counts.items() if n)
    ops = [Op(type="cut.set", patch={"cut_id": new_id})]
    if patch := patch_between(before["timeline"], plan.sheet["timeline"]):
        ops.append(Op(type="timeline.set", patch=patch))
    pairs = zip(before["cues"], plan.sheet["cues"], strict=True)
    ops += [Op(type="cue.set", cue=old["id"], patch=patch) for old, new in pairs if (patch := patch_between(old, new))]
    label = f"Conform to {change.new_name}"[:80]
    edit = Edit(reel=reel.name, ops=ops, label=label, reason=counts, base_version=reel.version)
    edited = edit_reel(edit, dry_run=change.request.dry_run)
    return plan.model_copy(update={"reel": edited.reel, "version": edited.version, "plan": edited.plan})


def plan_conform(request: Conform | Json, settings: Settings | None = None) -> ConformPlan:
    """`conform_cue_sheet` with no files and no flow run: the new sheet and each cue's fate. Raises as it does.

    A stored reel is changed unless the request has `dry_run`.
    """
    change = check_conform(request, None, settings)
    return record_change(change, follow_cuts(change))


def job_label(request: Conform) -> str:
    cut = "a new cut"
    with suppress(HitpointError):  # A retry's cut may be gone.
        cut = document(request, "new_cut", "new_cut_id").stem
    return f"{(request.reel or sheet_name(request.sheet or {}))[:48]} to {cut}"


def write_change_files(change: PictureChange, conformed: Conformed, folder: DeliveryFolder) -> ConformFiles:
    plan = conformed.plan
    follower = conformed.follower
    name = change.timed.sheet.name
    cues = table_csv(CUE_COLUMNS, cue_rows(plan))
    shots = table_csv(("name", "timecode", "frames"), map(dict, plan.new_shots))
    moved = [(stretch.start, stretch.stop, stretch.shift) for stretch in stretches(follower)]
    edl = write_change_edl(f"{plan.old_cut.name} to {plan.new_cut.name}", follower.new.cut.rate, moved)
    return ConformFiles(
        sheet=str(folder.write_text(f"{name} sheet", ".json", to_json(plan.sheet, indent=1).decode())),
        report_csv=str(folder.write_text("changes", ".csv", cues, CSV_ENCODING)),
        change_edl=str(folder.write_text("changes", ".edl", edl)),
        new_shots_csv=str(folder.write_text("new shots", ".csv", shots, CSV_ENCODING)),
    )


def cue_rows(plan: ConformPlan) -> list[Json]:
    return [dict(cue) | {"alternatives": " ".join(cue.alternatives)} for cue in plan.cues]
