"""The part of a reel that a request asks to hear."""

from dataclasses import dataclass

from ...schema.caller import caller
from ...schema.errors import HitpointError
from ...schema.measuring import Excerpt
from ...schema.reel_steps import Head
from ...schema.reels import EditPlan
from ...schema.text import quoted
from ...schema.validation import validate
from ...sheets.plan import Plan
from ...sheets.requests import checked_plan
from ...store.reels import records, reels
from ..cells import reel_sheet
from ..edits import try_edit
from ..ops import find_cue
from .excerpts import Ruler, within_reach


@dataclass(frozen=True)
class Selection:
    """What was asked for. The plan has only the cues that can sound in it."""

    reel: Head
    plan: Plan
    ids: list[str] | None
    start: int | None
    stop: int | None


def check_excerpt(asked: Excerpt) -> Selection:
    reel = reels.head(asked.reel)
    if asked.plan_id:
        if not (saved := records.of(reel, "plan").get(asked.plan_id)):
            message = f"The reel has no plan {quoted(asked.plan_id)}."
            raise HitpointError("not_found", message, "/plan_id", "A dry run of `apply_ops` makes one.")
        reel = try_edit(reel, validate(EditPlan, saved)).reel
    return select(reel, asked.cues, *ruler_of(reel).span(asked))


def ruler_of(reel: Head) -> Ruler:
    sheet = reel_sheet(reel)
    if not sheet["cues"]:
        raise HitpointError("invalid_request", "The reel has no cues.", "/reel", "Add one with `apply_ops`.")
    # Nothing is delivered here, so the limits of a delivery's files do not apply.
    output = sheet.get("output", {}) | {"format": "FLAC", "bit_depth": "24"}
    return Ruler(sheet | {"markers": [], "output": output}, caller().settings.default_session_rate)


def select(reel: Head, names: list[str] | None = None, start: int | None = None, stop: int | None = None) -> Selection:
    ruler = ruler_of(reel)
    cues = reel_sheet(reel)["cues"]
    ids = names and [find_cue(cues, name, f"/cues/{index}")["id"] for index, name in enumerate(names)]
    span = start or 0, stop or ruler.end
    plan = checked_plan(ruler.only(ids, *span), caller().settings, reel)
    if off := next((cue for cue in ids or () if cue in plan.disabled and start is stop is None), None):
        message = f"Cue {off} is switched off."
        field = f"/cues/{(ids or []).index(off)}"
        raise HitpointError("invalid_request", message, field, "Set `enabled: true`, or leave it out.")
    return Selection(reel, within_reach(plan, *span), ids and sorted(set(ids)), start, stop)
