"""Edits a stored reel, signed by the caller. These answer at once, and jobs that edit a reel call them too."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..schema.base import Json
from ..schema.cue_sheet import FILE_KEYS, PICTURES, SOURCES
from ..schema.errors import Fault, HitpointError
from ..schema.reel_steps import CellChange, Cells, Head
from ..schema.reels import ApplyOps, Edit, Edited, EditPlan, Op, PlanCheck, PlanFault, ReelState, UsePlan
from ..schema.text import quoted
from ..schema.validation import validate
from ..sheets.picture_file import picture_file
from ..sheets.requests import anchored
from ..sounds.own_files import own_file
from ..store import handovers, takes
from ..store.reels import cuts, records, reels
from .authorship import authorship
from .cells import PICTURE, changed, differences, in_words, parse, sheet_of, shortened
from .ops import run_ops
from .staleness import clashes, effects

_KEPT_PLANS = 100


class Trial(NamedTuple):
    """What an edit would do."""

    changes: list[CellChange]
    ops: list[Op]
    """With their cues by id."""
    reel: Head


def apply_ops(request: ApplyOps | Json) -> Edited:
    """Applies all the `ops` to a `reel` as one step, or none. Returns the reel and a diff, and for a `dry_run` a plan.

    Raises `invalid_request`, `not_found` or `ambiguous` for an op, and `stale_version` for an old `base_version`.
    """
    edit = validate(ApplyOps, anchored(request))
    return edit_reel(edit, dry_run=edit.dry_run)


def apply_plan(request: UsePlan | Json) -> Edited:
    """Applies a `plan`, or the saved one with this `plan_id`, and returns the reel and a diff.

    Raises `stale_version` if a later change bears on the plan, and otherwise as `apply_ops` does.
    """
    return edit_reel(_saved_plan(request))


def validate_plan(request: UsePlan | Json) -> PlanCheck:
    """The diff that `apply_plan` would make, or its faults. Raises `not_found` for an unknown plan or reel."""
    plan = _saved_plan(request)
    reel = reels.head(plan.reel)
    try:
        return PlanCheck(valid=True, faults=[], diff=in_words(try_edit(reel, plan).changes))
    except HitpointError as error:
        faults = [PlanFault(code=f.code, message=f.message, field=f.field, suggested_fix=f.hint) for f in error.faults]
        return PlanCheck(valid=False, faults=faults, diff=[])


def _saved_plan(request: UsePlan | Json) -> EditPlan:
    asked = validate(UsePlan, anchored(request))
    if asked.plan:
        return asked.plan
    if asked.plan_id is None:
        raise HitpointError("invalid_request", "No plan is named.", "/plan_id", "Give `plan_id` or `plan`.")
    if not (saved := records.find("plan", asked.plan_id)):
        hint = "A reel keeps its last 100 plans. A dry run of `apply_ops` makes one."
        raise HitpointError("not_found", f"There is no plan {quoted(asked.plan_id)}.", "/plan_id", hint)
    return validate(EditPlan, saved)


def state_of(reel: Head) -> ReelState:
    cut = cuts.reference(reel.cells.get("cut"))
    return ReelState(reel=reel.name, version=reel.version, sheet=sheet_of(reel.cells), cut=cut)


def as_seen(name: str, base_version: int | None) -> Head:
    """The reel as it is now. Raises `stale_version` if that is not the version that the caller saw."""
    reel = reels.head(name)
    if base_version not in (None, reel.version):
        last = reels.history(reel, 1)[0]
        message = f"The reel is at version {reel.version}, not {base_version}."
        message += f" Its last step is {last.author}'s: {last.label}."
        hint = "Read the reel again, and redo your edit on that."
        raise HitpointError("stale_version", message, "/base_version", hint)
    return reel


def writing(name: str, base_version: int | None, write: Callable[[Head], Edited]) -> Edited:
    """Runs `write` on the reel as it is now, and again if another writer gets in first."""
    while True:
        try:
            return write(as_seen(name, base_version))
        except reels.Overtaken:
            continue


def commit(reel: Head, changes: list[CellChange], skipped: list[str] | None = None, **step: Any) -> Edited:
    diff = in_words(changes)
    if changes:
        reel = reels.append(reel, changed(reel.cells, changes), changes, diff, **step)
    return Edited(**dict(state_of(reel)), diff=diff, skipped=shortened(skipped or []))


def edit_reel(edit: Edit, *, dry_run: bool = False, heard: Sequence[str] = ()) -> Edited:
    """A plan's `base_version` is looser than an edit's: only a change that bears on the plan makes it stale.

    `heard` has the cues whose sounds the ops were worked out from.
    """

    def write(reel: Head) -> Edited:
        trial = try_edit(reel, edit)
        if not dry_run:
            return commit(reel, trial.changes, label=edit.label or _label(edit), reason=edit.reason)
        asked = edit.model_dump(mode="json", include=set(Edit.model_fields), exclude_unset=True)
        asked |= {"ops": list(map(_pinned, trial.ops))} | ({"heard": heard} if heard else {})
        plan = EditPlan.model_validate(asked | {"base_version": reel.version, "plan_id": records.new_id("plan")})
        saved = {"format_version": plan.format_version} | plan.model_dump(mode="json", exclude_unset=True)
        records.put(reel, "plan", str(plan.plan_id), saved, keep=_KEPT_PLANS)
        return Edited(**dict(state_of(trial.reel)), diff=in_words(trial.changes), plan=saved)

    return writing(edit.reel, None if isinstance(edit, EditPlan) else edit.base_version, write)


def try_edit(reel: Head, edit: Edit) -> Trial:
    used = reels.cue_ids(reel) if any(op.type == "cue.add" for op in edit.ops) else set()
    previewed = _as_previewed(reel, edit, used) if isinstance(edit, EditPlan) else None
    cells, ops = run_ops(reel.cells, edit.ops, used)
    changes = differences(reel.cells, cells)
    if previewed is not None and effects(changes) != effects(previewed):
        version = edit.base_version or 0
        raise _stale(version, in_words(differences(cells_at(reel, version), reel.cells)))
    check_references(changes, lambda cue: _op_of(edit, cue))
    return Trial(changes, ops, replace(reel, cells=changed(reel.cells, changes)))


def check_references(changes: list[CellChange], where: Callable[[str], str]) -> None:
    """What a change newly points to must exist, and be the caller's to use. A handed-over file is then kept."""
    faults: list[Fault] = []
    for change in changes:
        cue = parse(change.address)[2]
        for inside, named, field, value in _references(change):
            try:
                if field in FILE_KEYS:
                    own_file(field, value)
                    handovers.pin(value) if field == "asset_id" else None
                elif field in PICTURES:
                    picture_file(field, value)
                    handovers.pin(value) if field == "picture_id" else None
                elif field == "take_id":
                    named[field] = takes.get(value).take_id  # "open" will not always be this take.
                elif field == "cut_id":
                    cuts.reference(value)
            except HitpointError as error:
                faults.append(Fault(error.code, error.message, f"{where(cue)}{inside}/{field}", error.hint))
    if faults:
        raise HitpointError.of(faults)


def _references(change: CellChange) -> list[tuple[str, Json, str, Any]]:
    """The pointer inside the cue, the table, and a key and value of it. A layer's source that stays is not new."""
    key = parse(change.address)[1]
    if key == "layers":
        kept = [item for layer in change.before or () for item in layer.items()]
        layers: list[Json] = change.after or []
        found = [(f"/layers/{n}", layer, field, layer[field]) for n, layer in enumerate(layers) for field in layer]
        return [reference for reference in found if reference[2:] not in kept]
    is_file = key == "sound" or change.address == PICTURE
    named = (change.after or {}) if is_file else {"cut_id": change.after} if change.address == "cut" else {}
    return [("", named, field, value) for field, value in named.items()]


def cells_at(reel: Head, version: int) -> Cells:
    if version > reel.version:
        message = f"There is no version {version}."
        raise HitpointError("not_found", message, "/version", f"The reel has versions 1 to {reel.version}.")
    undone = [CellChange(c.address, c.after, c.before) for step in reels.since(reel, version) for c in step.changes]
    return changed(reel.cells, undone)


def _as_previewed(reel: Head, plan: EditPlan, used_ids: set[str]) -> list[CellChange] | None:
    """For a plan of an earlier version, the changes that it made then. It is refused if later ones bear on them."""
    if (version := plan.base_version or reel.version) == reel.version:
        return None
    base = cells_at(reel, version)
    previewed = differences(base, run_ops(base, plan.ops, used_ids)[0])
    if found := clashes(plan, base, previewed, reel.cells):
        raise _stale(version, in_words(found))
    cues = {parse(change.address)[2] for change in previewed}
    with authorship(reel) as authors:
        replaced = sorted(cue for cue in cues if authors.added(cue, version) != authors.added(cue, reel.version))
    if replaced:
        raise _stale(version, [f"{cue}: the cue with that id was removed" for cue in replaced])
    return previewed


def _stale(version: int, lines: list[str]) -> HitpointError:
    message = f"The reel has changed since version {version}, for which this was made. {'; '.join(lines[:3])}."
    return HitpointError("stale_version", message, "/base_version", "Make the plan again from the reel as it is now.")


def _pinned(op: Op) -> Op:
    """So that it means the same later, when "open" may be another take."""
    return op.model_copy(update={"patch": with_take_ids(op.patch)}) if op.patch else op


def with_take_ids(patch: Json) -> Json:
    """With each take by its id, those of its layers too."""
    if isinstance(layers := patch.get("layers"), list):
        patch = patch | {"layers": [with_take_ids(layer) if isinstance(layer, dict) else layer for layer in layers]}
    return patch | {"take_id": takes.get(str(take)).take_id} if (take := patch.get("take_id")) else patch


def _op_of(edit: Edit, cue: str) -> str:
    """The op that most likely gave a cue its source, or the reel its cut or its picture."""
    keys = {*SOURCES, "layers"} if cue else {"cut_id", *PICTURES}
    sourcing = [(n, op) for n, op in enumerate(edit.ops) if op.patch and op.patch.keys() & keys]
    index = next(
        (n for n, op in sourcing if cue in (op.cue, (op.patch or {}).get("id"))), sourcing[0][0] if sourcing else 0
    )
    return f"/ops/{index}/patch"


def _label(edit: Edit) -> str:
    first = edit.ops[0]
    return f"{first.type} {first.cue or ''}".strip() + (f" and {len(edit.ops) - 1} more" if edit.ops[1:] else "")
