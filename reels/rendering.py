"""What a render will do, for a sheet or for the stored reel that it names."""

from dataclasses import replace
from pathlib import Path

from ..picture.fingerprint_store import digest_of
from ..schema.base import Json
from ..schema.caller import caller
from ..schema.delivery import CueSheetPlan, Notice
from ..schema.errors import HitpointError
from ..schema.reel_steps import Head
from ..schema.reels import TakeBack
from ..schema.settings import Settings, load_settings
from ..schema.validation import validate
from ..sheets.describing import describe_plan
from ..sheets.estimate import cache_bytes, delivery_bytes, take_bytes
from ..sheets.plan import Plan
from ..sheets.requests import Sheet, checked_plan, sheet_data
from ..store.outputs.folder import choose_folder
from ..store.reels import cuts
from ..store.room import require_room
from .cells import reel_sheet
from .earlier import with_earlier
from .edits import as_seen
from .patches import patched


def check_sheet(
    sheet: Sheet, out: Path | str | None = None, settings: Settings | None = None, *, for_job: bool = False
) -> tuple[Plan, Path]:
    """The plan and its folder, or a `HitpointError` with every fault that can be found without doing the work.

    A check `for_job` leaves its plan with the caller, so that a job that starts at once need not plan the cues again.
    """
    settings = settings or load_settings()
    data, reel = asked = _as_asked(sheet_data(sheet))
    checked = caller().checked
    plan = next((plan for same, plan in checked if same == asked), None) or checked_plan(data, settings, reel)
    checked[:] = [(asked, plan)] if for_job else []
    plan = with_earlier(plan, settings)
    where = Path(out) if out else None
    folder = choose_folder(plan.sheet.name, exports=settings.exports, destination=plan.sheet.destination, out=where)
    require_room(folder, delivery_bytes(plan), takes=take_bytes(plan), cache=cache_bytes(plan))
    return plan, folder


def with_picture_checked(plan: Plan) -> Plan:
    """Warns if a reel's reference movie is not of its cut's movie, as when the editor has saved a new cut over it.

    It may read the movie through, so it is for a job.
    """
    if not (plan.reference and plan.reel and (cut_id := plan.reel.cells.get("cut"))):
        return plan
    known = cuts.get(cut_id).movie
    file = plan.reference.file
    with file.discreetly():
        if not known or known == digest_of(file.path):
            return plan
    text = (
        f"{file.name} is not the movie that the reel's cut was read from. "
        "If it is another edit, the reference movie is out of sync, so conform the reel to it first."
    )
    return replace(plan, notices=(*plan.notices, Notice(code="picture_not_the_cut", text=text)))


def _as_asked(data: Json) -> tuple[Json, Head | None]:
    """The sheet to plan, and the stored reel that it is of."""
    if "reels" in data:
        hint = "Give one reel's sheet. A show is rendered by itself, with `hitpoint render` or `render_show`."
        raise HitpointError("invalid_request", "This is a show, where a cue sheet is needed.", "/reels", hint)
    if (name := data.pop("reel", None)) is None:
        return data, None
    if wrong := [key for key in ("timeline", "cues", "defaults") if data.get(key)]:
        raise HitpointError("invalid_request", f"A reel has its own `{wrong[0]}`.", f"/{wrong[0]}", "Use `apply_ops`.")
    seen = validate(TakeBack, {"reel": name, "base_version": data.pop("base_version", None)})
    reel = as_seen(seen.reel, seen.base_version)
    given = {key: value for key, value in data.items() if value is not None and key not in ("cues", "defaults")}
    if "picture" in given:  # What the reel holds was checked against its author, and this was not.
        caller().own_path(str(given["picture"]), "picture_id", "/picture")
    return patched(reel_sheet(reel), given), reel


def plan_cue_sheet(sheet: Sheet, out: Path | str | None = None, settings: Settings | None = None) -> CueSheetPlan:
    """Takes what `render_cue_sheet` takes, and returns its plan at once, with no flow run and nothing written.

    Raises `HitpointError` with every fault that can be found without doing the work.
    """
    return describe_plan(check_sheet(sheet, out, settings)[0])
