"""Stored reels: making, reading and editing them. These answer at once, with no flow run."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.reels import (
    ApplyOps,
    CreateReel,
    CutView,
    DeliveryRow,
    Edited,
    EditPlan,
    GetCut,
    GetReel,
    PlanCheck,
    PlanFault,
    ReelList,
    ReelView,
    ShotView,
    UsePlan,
)
from ..schema.sheet_file import anchor_paths
from ..schema.text import one_line, quoted
from ..schema.validation import validate
from ..sheets.conform.cut_files import named_cut
from ..store.reels import cuts, records, reels
from ..timeline.conform.overlays import see_through
from ..timeline.timecode import RATES
from . import cells as model
from .checking import cleaned, with_ids
from .edits import cells_at, check_references, edit_reel, state_of, try_edit
from .history import checkpoints
from .review import to_review
from .time_ops import Times

_LISTED_DELIVERIES = 10


def create_reel(request: CreateReel | dict[str, Any]) -> ReelView:
    asked = validate(CreateReel, _anchored(request))
    try:
        sheet = with_ids(cleaned(asked.sheet))
    except HitpointError as error:
        raise HitpointError.of([replace(fault, field=f"/sheet{fault.field}") for fault in error.faults]) from None
    ranks = {cue["id"]: rank for rank, cue in enumerate(sheet["cues"], 1)}
    cut = named_cut(asked, "cut", RATES.get(sheet["timeline"].get("fps", ""))) if asked.cut or asked.cut_id else None
    changes = model.differences({}, model.cells_of(sheet, ranks, cuts.keep(cut)[0] if cut else None))
    check_references(changes, lambda cue: f"/sheet/cues/{ranks.get(cue, 1) - 1}")
    reels.create(one_line(asked.reel), model.changed({}, changes), changes, [f"{len(ranks)} cues"])
    return get_reel({"reel": asked.reel})


def get_reel(request: GetReel | dict[str, Any]) -> ReelView:
    asked = validate(GetReel, request)
    reel = reels.head(asked.reel)
    shown = replace(reel, version=asked.version, cells=cells_at(reel, asked.version)) if asked.version else reel
    deliveries = [DeliveryRow(**row) for row in reversed(records.of(reel, "delivery").values())]
    state = state_of(shown)
    times = Times(state.sheet["timeline"])
    return ReelView(
        **dict(state),
        deliveries=deliveries[:_LISTED_DELIVERIES],
        checkpoints=checkpoints(reel),
        to_review=[cue["id"] for cue in to_review(state.sheet)],
        bar_seconds={cue["id"]: float(times.seconds(cue)) for cue in state.sheet["cues"] if cue.get("at_bar")},
    )


def list_reels() -> ReelList:
    return ReelList(reels=reels.rows())


def get_cut(request: GetCut | dict[str, Any]) -> CutView:
    cut_id = validate(GetCut, request).cut_id
    cut = see_through(cuts.get(cut_id))[0].top
    shots = [ShotView(start=shot.start, stop=shot.stop, name=shot.name or shot.file or shot.reel) for shot in cut.shots]
    return CutView(cut_id=cut_id, name=cut.name, fps=cut.rate.name, start=cut.start, stop=cut.stop, shots=shots)


def apply_ops(request: ApplyOps | dict[str, Any]) -> Edited:
    edit = validate(ApplyOps, _anchored(request))
    return edit_reel(edit, dry_run=edit.dry_run)


def apply_plan(request: UsePlan | dict[str, Any]) -> Edited:
    return edit_reel(saved_plan(request))


def validate_plan(request: UsePlan | dict[str, Any]) -> PlanCheck:
    plan = saved_plan(request)
    reel = reels.head(plan.reel)
    try:
        return PlanCheck(valid=True, faults=[], diff=model.in_words(try_edit(reel, plan).changes))
    except HitpointError as error:
        faults = [PlanFault(code=f.code, message=f.message, field=f.field, suggested_fix=f.hint) for f in error.faults]
        return PlanCheck(valid=False, faults=faults, diff=[])


def saved_plan(request: UsePlan | dict[str, Any]) -> EditPlan:
    asked = validate(UsePlan, _anchored(request))
    if asked.plan:
        return asked.plan
    if asked.plan_id is None:
        raise HitpointError("invalid_request", "No plan is named.", "/plan_id", "Give `plan_id` or `plan`.")
    if not (saved := records.find("plan", asked.plan_id)):
        hint = "A reel keeps its last 100 plans. A dry run of `apply_ops` makes one."
        raise HitpointError("not_found", f"There is no plan {quoted(asked.plan_id)}.", "/plan_id", hint)
    return validate(EditPlan, saved)


def _anchored(request: Any) -> Any:
    if isinstance(request, dict) and not caller().is_agent:
        anchor_paths(request := dict(request), Path.cwd())
    return request
