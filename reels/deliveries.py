"""Remembers what each job delivered, and the last delivery and the last conform of each stored reel and sheet."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ..schema.base import Json, Record
from ..schema.caller import caller
from ..schema.changes import LEDGER_FORMAT, EarlierDelivery
from ..schema.conform import ConformPlan
from ..schema.cue_sheet import Cue, CueSheet
from ..schema.deliveries import DeliveryRecord
from ..schema.delivery import CueSheetResult, Notice
from ..schema.errors import HitpointError
from ..schema.home import Home
from ..schema.reel_steps import Head
from ..schema.reels import DeliveryRow
from ..sheets.conform.timed import TimedSheet
from ..sheets.cue_marks import cue_marks, is_same_sheet
from ..sheets.plan import Plan
from ..store import delivery_records, job_records, packed
from ..store.atomic import replacing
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


class Delivering(Record):
    """What the record of a delivery needs besides its result."""

    format_version: int = _FORMAT
    job_id: str | None
    author: str
    manifest: str
    paths: list[str]
    picture: str | None
    picture_id: str | None


def expect_delivery(plan: Plan, result: CueSheetResult, folder: DeliveryFolder) -> None:
    """Just before its files appear. If the service is then killed, the next one records the delivery."""
    if caller().job_id:
        with suppress(OSError), replacing(_unrecorded(result), durable=False) as note:
            note.write(_delivering(plan, result, folder).model_dump_json().encode())


def note_delivery(plan: Plan, result: CueSheetResult, folder: DeliveryFolder) -> CueSheetResult:
    """The files are delivered by now, so a store that cannot take the note only adds a warning to the result."""
    try:
        record_delivery(_delivering(plan, result, folder), result)
    except HitpointError as error:
        text = f"The home could not record this delivery. To send changes to it, name it in `since`. {error.message}"
        return result.model_copy(update={"warnings": [*result.warnings, Notice(code="not_recorded", text=text)]})
    with suppress(OSError):
        _unrecorded(result).unlink()
    return result


def record_delivery(about: Delivering, result: CueSheetResult, *, is_late: bool = False) -> None:
    """It may be repeated. One that `is_late` may have been followed by another delivery, which stays the last."""
    if about.job_id and all(row.record.manifest != result.manifest for row in delivery_records.of_job(about.job_id)):
        written = describe(Path(result.folder), list(map(Path, about.paths)))
        delivery_records.add(_job_delivery(about.job_id, about, result), written)
    if reel := reels.head(result.reel) if result.reel else None:
        files = {"folder": result.folder, "manifest": result.manifest}
        made = {"version": result.version, "author": about.author, "job_id": about.job_id, "created": datetime.now(UTC)}
        records.put(
            reel, "delivery", result.flow_run_id, DeliveryRow.model_validate(made | files).model_dump(mode="json")
        )
    if ledger := result.ledger:
        delivery = EarlierDelivery(folder=result.folder, ledger=ledger)
        name = _first_name(ledger.name, ledger.cue_marks)
        last = _recall(_DELIVERED, reel, name, ledger.cue_marks) if is_late else None
        if not last or delivered_at(EarlierDelivery.model_validate(last)) < delivered_at(delivery):
            _note(_DELIVERED, reel, name, ledger.cue_marks, delivery.model_dump(mode="json"))


def unrecorded_folder() -> Path:
    return Home.current().service / "unrecorded"


def _unrecorded(result: CueSheetResult) -> Path:
    return unrecorded_folder() / f"{result.flow_run_id}.json"


def _delivering(plan: Plan, result: CueSheetResult, folder: DeliveryFolder) -> Delivering:
    return Delivering(
        job_id=caller().job_id,
        author=caller().name,
        manifest=result.manifest,
        paths=list(map(str, folder.paths)),
        picture=plan.sheet.picture,
        picture_id=plan.sheet.picture_id,
    )


def _job_delivery(job_id: str, about: Delivering, result: CueSheetResult) -> DeliveryRecord:
    job = next(iter(job_records.among([job_id])), None)
    return DeliveryRecord(
        job_id=job_id,
        name=result.name,
        show=job.label if job and job.tool == "render_show" else None,
        author=about.author,
        created=datetime.now(UTC),
        folder=result.folder,
        manifest=result.manifest,
        flow_run_id=result.flow_run_id,
        to_review=sum(cue.needs_a_look for cue in result.cues),
        picture=about.picture,
        picture_id=about.picture_id,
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
