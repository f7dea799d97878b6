"""Finds the earlier delivery that a render follows."""

from dataclasses import replace

from ..schema.changes import EarlierDelivery, Ledger
from ..schema.delivery import Notice
from ..schema.errors import HitpointError
from ..schema.settings import Settings
from ..schema.text import quoted
from ..sheets.cue_marks import cue_marks, is_same_sheet
from ..sheets.plan import Plan
from ..sheets.requests import checked_plan
from .deliveries import last_delivery, sheet_before_conform
from .delivery_folders import read_deliveries

_ONLY_FOR_FILES = ("markers", "picture", "picture_id", "destination", "since")


def with_earlier(plan: Plan, settings: Settings) -> Plan:
    """With `since`, or else the last delivery. A plain render takes only its tracks."""
    sheet = plan.sheet
    last = last_delivery(sheet, plan.reel)
    if sheet.since:
        earlier = _of_this_sheet(read_deliveries(sheet.since, settings.exports), plan)
        return replace(plan, earlier=earlier, notices=(*plan.notices, *_if_overtaken(earlier, last)))
    if sheet.changes and not last:
        message = f"No earlier delivery of {quoted(sheet.name)} is known."
        raise HitpointError(
            "not_found", message, "/changes", "Name its folder with `since`, or deliver it whole first."
        )
    if last or not sheet.keep_gain:
        return replace(plan, earlier=last)
    return _from_before_conform(plan, settings)


def _from_before_conform(plan: Plan, settings: Settings) -> Plan:
    why = "No earlier delivery or conform of this sheet is known."
    if data := sheet_before_conform(plan.sheet, plan.reel):
        data = {key: value for key, value in data.items() if key not in _ONLY_FOR_FILES} | {"on_cue_error": "skip"}
        try:
            before = checked_plan(data, settings, plan.reel)
        except HitpointError as error:
            why = f"The sheet before the conform cannot be rendered. {error.message}"
        else:
            last = last_delivery(before.sheet, None)  # A cutdown has another name than the sheet that it came from.
            return replace(plan, earlier=last, before_conform=None if last else before)
    notice = Notice(code="no_earlier_delivery", text=f"There is no gain to keep. {why}")
    return replace(plan, notices=(*plan.notices, notice))


def _of_this_sheet(deliveries: list[EarlierDelivery], plan: Plan) -> EarlierDelivery:
    """The newest with the sheet's name and cues, or else with one of the two."""
    named = [one for one in deliveries if one.ledger.name == plan.sheet.name]
    kin = [one for one in deliveries if _has_most_cues(one.ledger, plan)]
    if found := [one for one in named if one in kin] or kin or named:
        return found[0]
    other = deliveries[0]
    message = f"{other.folder} holds a delivery of {quoted(other.ledger.name)}, which has other cues than this sheet."
    hint = "Name an earlier delivery of this sheet. If it is one, give the sheet its earlier `name`."
    raise HitpointError("invalid_request", message, "/since", hint)


def _has_most_cues(ledger: Ledger, plan: Plan) -> bool:
    """By their sources, or else by their ids and names, which is all that the first release recorded."""
    if is_same_sheet(ledger.cue_marks, cue_marks(plan.sheet.cues)):
        return True
    held = [(clip.id, clip.name) for clip in ledger.clips if clip.id not in plan.disabled]
    return is_same_sheet(held, [(cue.id, cue.name) for cue in plan.cues])


def _if_overtaken(earlier: EarlierDelivery, last: EarlierDelivery | None) -> list[Notice]:
    made = earlier.ledger.created
    if not (last and last.ledger.created) or (made and made >= last.ledger.created):
        return []
    text = f"`since` is not the last delivery, which went to {last.folder}. If the mixer has that one, use `changes`."
    return [Notice(code="since_not_last", text=text)]
