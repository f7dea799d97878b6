"""The deliveries whose clips a mixer's session may hold."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from pydantic import ValidationError

from ..schema.caller import caller
from ..schema.delivery import CueSheetResult, Notice
from ..schema.errors import HitpointError
from ..schema.reel_steps import Head
from ..schema.text import quoted
from ..sheets.session.carrying import OpenSheet
from ..store.reels import records
from .deliveries import last_delivery
from .delivery_folders import read_results

_MOST_DELIVERIES = 50


@dataclass(frozen=True)
class Deliveries:
    all: list[CueSheetResult]
    """Newest first."""
    notices: list[Notice]


def find_deliveries(named: str | None, sheet: OpenSheet, reel: Head | None, exports: Path) -> Deliveries:
    """The one that is `named`, with the deliveries of changes before and after it. Without a name, a reel's own."""
    rows = list(records.of(reel, "delivery").values())[::-1][:_MOST_DELIVERIES] if reel else []
    if not (named or rows):
        message = "The reel has not been delivered." if reel else "Say which delivery the mixer got."
        raise HitpointError("invalid_request", message, "/delivery", "Give the folder of that delivery.")
    found = _with_earlier(_read(named or rows[0]["manifest"], sheet, exports), sheet, exports)
    if not named:
        for row in rows[1:]:
            with suppress(HitpointError):
                found.all.extend(_read(row["manifest"], sheet, exports))
    elif last := last_delivery(sheet.sheet, reel):
        with suppress(HitpointError):
            later = _with_earlier(_read(last.folder, sheet, exports), sheet, exports)
            found = later if any(one.flow_run_id == found.all[0].flow_run_id for one in later.all) else found
    return Deliveries(list({one.flow_run_id: one for one in found.all}.values()), found.notices)


def _with_earlier(found: list[CueSheetResult], sheet: OpenSheet, exports: Path) -> Deliveries:
    """Follows `since` back. Folders that were moved together are found beside each other."""
    while (changes := found[-1].changes) and len(found) < _MOST_DELIVERIES:
        known = {one.flow_run_id for one in found}
        earlier: list[CueSheetResult] = []
        for folder in (changes.since, Path(found[-1].folder).parent / PureWindowsPath(changes.since).name):
            with suppress(HitpointError):
                earlier = earlier or [one for one in _read(str(folder), sheet, exports) if one.flow_run_id not in known]
        if not earlier:
            text = f"The earlier delivery {changes.since} cannot be read, so edits to its clips are not carried."
            return Deliveries(found, [Notice(code="delivery_missing", text=text)])
        found = [*found, *earlier]
    return Deliveries(found, [])


def _read(folder: str, sheet: OpenSheet, exports: Path) -> list[CueSheetResult]:
    """A folder may hold several. Those with the sheet's name count, or else those with the newest one's."""
    try:
        results = read_results(folder, exports)
        found = [CueSheetResult.model_validate(result | {"folder": str(path.parent)}) for path, result in results]
    except HitpointError as error:
        message = error.message.replace("`since`", "`delivery`").replace("earlier delivery", "delivery")
        hint = "Give the `folder` of the render that the mixer got, with its result.json."
        raise HitpointError(error.code, message, "/delivery", hint) from None
    except ValidationError:
        message = f"The result in {quoted(folder)} is damaged, or is not Hitpoint's."
        raise HitpointError("invalid_request", message, "/delivery", "Restore its result.json.") from None
    if not all(one.ledger and one.ledger.by_agent for one in found):
        caller().require_takes("/delivery")
    found = [one for one in found if one.name == sheet.sheet.name] or [o for o in found if o.name == found[0].name]
    rate = sheet.clock.sample_rate
    if found[0].track.sample_rate != rate:
        message = f"The delivery is at {found[0].track.sample_rate} Hz, and the sheet at {rate} Hz."
        raise HitpointError("invalid_request", message, "/delivery", "Set `timeline.sample_rate` as it was delivered.")
    return [one for one in found if one.track.sample_rate == rate]
