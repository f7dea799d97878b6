"""Remembers what each job delivered, and the last delivery and the last conform of each stored reel and sheet."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from ..schema.base import Json, Record
from ..schema.caller import caller
from ..schema.changes import LEDGER_FORMAT, EarlierDelivery
from ..schema.conform import ConformPlan
from ..schema.cue_sheet import Cue, CueSheet
from ..schema.deliveries import DeliveryRecord
from ..schema.delivery import CueSheetResult, Notice
from ..schema.errors import HitpointError
from ..schema.reel_steps import Head
from ..schema.reels import DeliveryRow
from ..sheets.conform.timed import TimedSheet
from ..sheets.cue_marks import cue_marks, is_same_sheet
from ..sheets.plan import Plan
from ..store import delivery_records, job_records, packed
from ..store.outputs.folder import DeliveryFolder
from ..store.outputs.written import describe
from ..store.reels import records, reels, sheet_records
from .delivery_folders import read_deliveries

_DELIVERED = "last delivery"
_CONFORMED = "last conform"
_RENAMED = "conformed name"
_FORMAT = 1


class _Noted(Record):
    format_version: int = _FORMAT
    by_agent: bool
    cue_marks: list[str]
    about: Json


def note_delivery(plan: Plan, result: CueSheetResult, folder: DeliveryFolder) -> CueSheetResult:
    """The files are delivered by now, so a store that cannot take the note only adds a warning to the result."""
    try:
        _note_delivery(plan, result, folder)
    except HitpointError as error:
        text = f"The home could not record this delivery. To send changes to it, name it in `since`. {error.message}"
        return result.model_copy(update={"warnings": [*result.warnings, Notice(code="not_recorded", text=text)]})
    return result


def _note_delivery(plan: Plan, result: CueSheetResult, folder: DeliveryFolder) -> None:
    if job_id := caller().job_id:
        delivery_records.add(_job_delivery(job_id, plan.sheet, result), describe(folder.path, folder.paths))
    if reel := plan.reel:
        who = caller()
        now = datetime.now(UTC)
        files = {"folder": result.folder, "manifest": result.manifest}
        row = DeliveryRow(version=reel.version, author=who.name, job_id=who.job_id, created=now, **files)
        records.put(reel, "delivery", result.flow_run_id, row.model_dump(mode="json"))
    if ledger := result.ledger:
        delivery = EarlierDelivery(folder=result.folder, ledger=ledger).model_dump(mode="json")
        _note(_DELIVERED, reel, _first_name(ledger.name, ledger.cue_marks), ledger.cue_marks, delivery)


def _job_delivery(job_id: str, sheet: CueSheet, result: CueSheetResult) -> DeliveryRecord:
    job = next(iter(job_records.among([job_id])), None)
    return DeliveryRecord(
        job_id=job_id,
        name=result.name,
        show=job.label if job and job.tool == "render_show" else None,
        author=caller().name,
        created=datetime.now(UTC),
        folder=result.folder,
        manifest=result.manifest,
        flow_run_id=result.flow_run_id,
        to_review=sum(cue.needs_a_look for cue in result.cues),
        picture=sheet.picture,
        picture_id=sheet.picture_id,
    )


def last_delivery(sheet: CueSheet, reel: Head | None) -> EarlierDelivery | None:
    """From this home, or from the one where a plain sheet was packed."""
    known = [_last_from_here(sheet, reel), packed.sounds(sheet.defaults.from_pack).delivery]
    return max(filter(None, known), key=delivered_at, default=None)


def delivered_at(delivery: EarlierDelivery) -> float:
    return delivery.ledger.created.timestamp() if delivery.ledger.created else 0


def _last_from_here(sheet: CueSheet, reel: Head | None) -> EarlierDelivery | None:
    marks = cue_marks(sheet.cues)
    found = _recall(_DELIVERED, reel, _first_name(sheet.name, marks), marks)
    if found and found["ledger"]["format_version"] == LEDGER_FORMAT:
        return EarlierDelivery.model_validate(found)
    if reel and (rows := list(records.of(reel, "delivery").values())):
        with suppress(HitpointError):  # An earlier release noted only where the files went.
            return read_deliveries(rows[-1]["manifest"], caller().settings.exports)[0]
    return None


def note_conform(before: TimedSheet, after: ConformPlan) -> None:
    """Keeps the sheet as it was, and the name that a file with no `name` gets from the new cut."""
    if not (before.sheet.cues and after.new_cut):
        return
    marks = cue_marks([Cue.model_validate(cue) for cue in after.sheet["cues"]])
    name = str(after.sheet.get("name") or before.sheet.name)
    first = _first_name(name, cue_marks(before.sheet.cues))
    sheet = before.sheet.model_dump(mode="json", exclude_unset=True)
    _note(_CONFORMED, reels.head(after.reel) if after.reel else None, first, marks, sheet)
    if not after.reel:
        stem = name.removesuffix(f".{after.old_cut.name}") if after.old_cut else name
        _note(_RENAMED, None, f"{stem}.{after.new_cut.name}"[:80], marks, {"name": first})


def sheet_before_conform(sheet: CueSheet, reel: Head | None) -> Json | None:
    marks = cue_marks(sheet.cues)
    found = _recall(_CONFORMED, reel, _first_name(sheet.name, marks), marks)
    return found or packed.sounds(sheet.defaults.from_pack).before_conform


def _first_name(name: str, marks: list[str]) -> str:
    """`reel1.cut2.yaml`, and `reel1.cut2 2.yaml`, are the sheet `reel1` after a conform."""
    names = (name, re.sub(r" \d+$", "", name)) if "." in name else ()
    return next((found["name"] for one in names if (found := _recall(_RENAMED, None, one, marks))), name)


def _note(kind: str, reel: Head | None, name: str, marks: list[str], about: Json) -> None:
    record = dict(_Noted(by_agent=caller().is_agent, cue_marks=marks, about=about))
    if reel:
        records.put(reel, kind, "last", record)
    else:
        sheet_records.add(kind, name, record, next(iter(_of_sheet(kind, name, marks)), None))


def _recall(kind: str, reel: Head | None, name: str, marks: list[str]) -> Json | None:
    found = _readable(records.of(reel, kind)) if reel else _of_sheet(kind, name, marks)
    return next((noted.about for noted in found.values()), None)


def _of_sheet(kind: str, name: str, marks: list[str]) -> dict[str, _Noted]:
    """An agent's trial with a plain sheet is not what the user has sent to the mixer, so each has their own."""
    found = _readable(sheet_records.named(kind, name))
    own = {key: noted for key, noted in found.items() if noted.by_agent == caller().is_agent}
    return {key: noted for key, noted in own.items() if is_same_sheet(marks, noted.cue_marks)}


def _readable(found: dict[str, Json]) -> dict[str, _Noted]:
    return {key: _Noted(**record) for key, record in found.items() if record["format_version"] == _FORMAT}
