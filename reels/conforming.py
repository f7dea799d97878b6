"""Carries a sheet, or a stored reel, over to a new cut."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..schema.conform import Conform, ConformPlan
from ..schema.errors import Faults, HitpointError
from ..schema.reel_steps import Head
from ..schema.reels import Edit, Op
from ..schema.settings import Settings, load_settings
from ..schema.text import quoted
from ..schema.validation import validate
from ..sheets.conform.cut_files import named_cut
from ..sheets.conform.cut_fit import is_same_edit
from ..sheets.conform.sheet import Conformed, Spotted, conform, read_spots
from ..sheets.requests import sheet_name
from ..store.handovers import document
from ..store.outputs.checks import check_destination
from ..store.outputs.folder import choose_folder
from ..store.reels import cuts, reels
from ..store.room import require_room
from .cells import reel_sheet
from .edits import edit_reel
from .ops import patch_between


@dataclass(frozen=True)
class PictureChange:
    request: Conform
    spotted: Spotted
    reel: Head | None
    new_name: str
    folder: Path


def check_conform(
    request: Conform | dict[str, Any], out: Path | str | None = None, settings: Settings | None = None
) -> PictureChange:
    request = validate(Conform, request)
    settings = settings or load_settings()
    faults = Faults()
    check_destination(request.destination, faults)
    if (request.sheet is None) == (request.reel is None):
        faults.add("/sheet", "Say what to conform.", "Give the cue sheet as `sheet`, or a stored `reel`.")
    faults.raise_any()
    reel = reels.head(request.reel) if request.reel else None
    try:
        spotted = read_spots(reel_sheet(reel) if reel else request.sheet or {}, settings.default_session_rate)
    except HitpointError as error:
        raise HitpointError.of([replace(fault, field=f"/sheet{fault.field}") for fault in error.faults]) from None
    if reel and not (reel.cells.get("cut") or request.old_cut or request.old_cut_id):
        raise HitpointError("invalid_request", "The reel has no cut yet.", "/old_cut", "Give the old cut this once.")
    new = document(request, "new_cut", "new_cut_id")
    if not reel or request.old_cut or request.old_cut_id:
        document(request, "old_cut", "old_cut_id")
    name = f"{spotted.sheet.name} to {new.stem}"
    where = Path(out) if out else None
    folder = choose_folder(name, exports=settings.exports, destination=request.destination, out=where)
    require_room(folder, 0)
    return PictureChange(request, spotted, reel, new.stem, folder)


def follow_cuts(change: PictureChange) -> Conformed:
    request = change.request
    rate = change.spotted.clock.rate
    assert rate
    stored = change.reel.cells.get("cut") if change.reel else None
    old = cuts.get(stored) if stored else named_cut(request, "old_cut", rate)
    if stored and (request.old_cut or request.old_cut_id):
        kept = old
        old = named_cut(request, "old_cut", rate)
        if not is_same_edit(kept, old, rate):
            message = (
                f"The reel fits {quoted(kept.name)}, and the old cut is another edit. It may be conformed already."
            )
            hint = "Leave the old cut out. If the reel's own is wrong, first clear it: `cut.set` with a null `cut_id`."
            raise HitpointError("invalid_request", message, "/old_cut", hint)
    return conform(change.spotted, old, named_cut(request, "new_cut", rate), request.ignore_tracks)


def record_change(change: PictureChange, conformed: Conformed) -> ConformPlan:
    """Keeps the cuts. A reel takes the change as one step, or in a dry run as a plan."""
    plan = conformed.plan
    reel = change.reel
    follower = conformed.follower
    if change.request.dry_run and not reel:
        return plan
    old_id, new_id = cuts.keep(follower.old.cut, follower.new.cut)
    named = {
        key: getattr(plan, key).model_copy(update={"cut_id": i})
        for key, i in (("old_cut", old_id), ("new_cut", new_id))
    }
    if not reel:
        return plan.model_copy(update=named)
    before = change.spotted.data
    counts = ", ".join(f"{n} {status}" for status, n in plan.counts.items() if n)
    ops = [Op(type="cut.set", patch={"cut_id": new_id})]
    ops += [
        Op(type="timeline.set", patch=patch)
        for patch in [patch_between(before["timeline"], plan.sheet["timeline"])]
        if patch
    ]
    pairs = zip(before["cues"], plan.sheet["cues"], strict=True)
    ops += [Op(type="cue.set", cue=old["id"], patch=patch) for old, new in pairs if (patch := patch_between(old, new))]
    edit = Edit(
        reel=reel.name, ops=ops, label=f"Conform to {change.new_name}"[:80], reason=counts, base_version=reel.version
    )
    edited = edit_reel(edit, dry_run=change.request.dry_run)
    return plan.model_copy(update=named | {"reel": edited.reel, "version": edited.version, "plan": edited.plan})


def plan_conform(request: Conform | dict[str, Any], settings: Settings | None = None) -> ConformPlan:
    """A dry run, at once and with no flow run."""
    change = check_conform(request, None, settings)
    return record_change(change, follow_cuts(change))


def job_label(request: Conform) -> str:
    cut = "a new cut"
    with suppress(HitpointError):  # A retry's cut may be gone.
        cut = document(request, "new_cut", "new_cut_id").stem
    return f"{(request.reel or sheet_name(request.sheet or {}))[:48]} to {cut}"
