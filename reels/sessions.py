"""Carries a mixer's edits into a sheet, or onto a stored reel as one step."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..schema.base import Json
from ..schema.delivery import Notice
from ..schema.errors import HitpointError
from ..schema.own_file import OwnFile
from ..schema.read_session import ReadSession, SessionRead
from ..schema.reel_steps import Head
from ..schema.reels import Edit, Op
from ..schema.settings import Settings, load_settings
from ..schema.validation import validate
from ..sheets.requests import anchored, sheet_name
from ..sheets.session.carrying import OpenSheet, carry, open_sheet
from ..sheets.session.media_files import with_media
from ..store.handovers import named_file
from ..store.reels import reels
from ..timeline.sessions.played import SavedSession
from ..timeline.sessions.reader import read_saved
from .cells import differences, parse, reel_sheet
from .deliveries import last_delivery
from .edits import cells_at, edit_reel
from .patches import patch_between
from .session_deliveries import Deliveries, find_deliveries


@dataclass(frozen=True)
class SessionOrder:
    request: ReadSession
    sheet: OpenSheet
    reel: Head | None
    deliveries: Deliveries
    file: OwnFile


def order_reading(request: ReadSession | Json, settings: Settings | None = None) -> SessionOrder:
    request = validate(ReadSession, request)
    settings = settings or load_settings()
    if (request.sheet is None) == (request.reel is None):
        hint = "Give the cue sheet as `sheet`, or a stored `reel`."
        raise HitpointError("invalid_request", "Say where the mixer's edits are to go.", "/sheet", hint)
    file = named_file(request, "session", "session_id", "document")
    reel = reels.head(request.reel) if request.reel else None
    sheet = open_sheet(reel_sheet(reel) if reel else anchored(request.sheet), settings.default_session_rate)
    return SessionOrder(request, sheet, reel, find_deliveries(request.delivery, sheet, reel, settings.exports), file)


def check_request(arguments: Json, out: Path | None, settings: Settings) -> None:
    order_reading(arguments, settings)


def saved_session(order: SessionOrder) -> SavedSession:
    """The files that a handed-over project names are not the agent's to have opened."""
    session = read_saved(order.file.path)
    return session if order.file.private else with_media(session, order.file.path.parent)


def carry_into(order: SessionOrder, session: SavedSession) -> SessionRead:
    deliveries = order.deliveries
    result = carry(order.sheet, deliveries.all, session, overwrite=order.request.overwrite, edited=_edited(order))
    result = result.model_copy(update={"warnings": [*deliveries.notices, *result.warnings]})
    result = result if result.sheet == order.sheet.data else _at_the_same_gain(result, order)
    if not (reel := order.reel):
        return result
    before = order.sheet.data["cues"]
    after = result.sheet["cues"]
    patches = [(old["id"], patch_between(old, new)) for old, new in zip(before, after, strict=False)]
    ops = [Op(type="cue.set", cue=cue, patch=patch) for cue, patch in patches if patch]
    ops += [Op(type="cue.add", patch=cue) for cue in after[len(before) :]]
    if not ops:
        return result.model_copy(update={"reel": reel.name, "version": reel.version})
    label = f"The mixer's edits in {order.file.path.name}"[:80]
    counts = ", ".join(f"{count} {status}" for status, count in result.counts.items() if count)
    edit = Edit(reel=reel.name, ops=ops, label=label, reason=counts, base_version=reel.version)
    edited = edit_reel(edit, dry_run=order.request.dry_run)
    return result.model_copy(update={"reel": edited.reel, "version": edited.version, "plan": edited.plan})


def job_label(request: ReadSession | Json) -> str:
    fields = dict(request)
    name = "a session"
    with suppress(HitpointError):  # A retry's file may be gone.
        name = named_file(validate(ReadSession, request), "session", "session_id", "document").path.name
    return f"{str(fields.get('reel') or sheet_name(fields.get('sheet') or {}))[:48]} from {name}"


def _at_the_same_gain(result: SessionRead, order: SessionOrder) -> SessionRead:
    """The session plays the delivery's gain, and a plain render would work out a new one from the edited cues."""
    sheet = order.sheet.sheet
    data = {key: value for key, value in result.sheet.items() if key != "since"}
    texts = {}
    if sheet.since:
        texts["since_dropped"] = "The new sheet has no `since`, which would go out of date. Use `changes: true`."
    if sheet.output.normalize != "none" or sheet.output.loudness_lufs is not None or sheet.output.preset:
        gain = f"The session plays the delivery's gain of {result.track_gain_db:+.2f} dB."
        last = last_delivery(sheet, order.reel)
        data |= {} if order.reel else {"keep_gain": True}
        if not last or last.ledger.gain_db != result.track_gain_db:
            kept = (
                f"{last.ledger.gain_db:+.2f} dB, from {last.folder}" if last else "none, as no delivery is known here"
            )
            texts["other_track_gain"] = (
                f"{gain} `keep_gain` and `changes` would keep {kept}. "
                "Render once with `since`, and name the folder that the mixer has."
            )
        elif order.reel:
            texts["track_gain"] = f"{gain} To keep it, render the reel with `keep_gain` or `changes`."
        else:
            texts["track_gain"] = f"{gain} The new sheet has `keep_gain`, so it keeps the gain of its last delivery."
    notices = [Notice(code=code, text=text) for code, text in texts.items()]
    return result.model_copy(update={"sheet": data, "warnings": [*result.warnings, *notices]})


def _edited(order: SessionOrder) -> set[str]:
    """The cues of a reel that have changed since its delivery."""
    reel = order.reel
    latest = order.deliveries.all[0]
    if not (reel and latest.reel == reel.name and latest.version and latest.version <= reel.version):
        return set()
    return {parse(change.address)[2] for change in differences(cells_at(reel, latest.version), reel.cells)}
