"""A job's faults in the user's terms: the cue and the key, in place of a pointer into the request."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..reels.cells import reel_sheet
from ..schema import limits
from ..schema.base import Json
from ..schema.errors import Fault, HitpointError
from ..schema.jobs import Job
from ..schema.runs import Cause
from ..schema.sheet_file import read_sheet
from ..schema.text import one_line
from ..sheets.cue_sounds import default_cue_id
from ..store.reels.reels import head

_FIELD = re.compile(r"(?:/reels/(?P<reel>\d+))?(?:/sheet(?=/))?(?:/cues/(?P<cue>\d+))?(?P<key>.*)", re.DOTALL)
_CUE_IN_TEXT = re.compile(r"(?<!\S)/cues/(\d+)\b(?!/)")
_PLAN_WHOLE_REELS = {"render_cue_sheet", "conform_cue_sheet", "conform_show"}
"""In the other tools on a reel, `/cues/0` is the first of a selection."""


class Places:
    """Names the reels and cues of one request. A stored reel is read at once, because it may change during a job."""

    def __init__(self, tool: str, arguments: Json) -> None:
        reads_reels = tool in _PLAN_WHOLE_REELS
        self._sheet = _sheet_in(arguments, reads_reels=reads_reels)
        self._reels = [(entry, _sheet_in(entry, reads_reels=reads_reels)) for entry in _tables(arguments.get("reels"))]

    def causes(self, faults: Sequence[Fault]) -> list[Cause]:
        return [self._cause(fault) for fault in faults[: limits.CUES]]

    def _cause(self, fault: Fault) -> Cause:
        at = _FIELD.match(fault.field or "")
        assert at
        reel_name, sheet = self._reel(at["reel"])
        place = ", ".join(filter(None, [reel_name, at["cue"] and _cue_name(sheet, int(at["cue"]))]))
        message = _CUE_IN_TEXT.sub(lambda other: _cue_name(sheet, int(other[1])) or "another cue", fault.message)
        key = ".".join(part for part in at["key"].split("/") if part and not part.isdecimal())
        place = place[:1].upper() + place[1:]
        return Cause(code=fault.code, message=message, hint=fault.hint, place=place or None, key=key or None)

    def _reel(self, index: str | None) -> tuple[str | None, Json]:
        if index is None or int(index) >= len(self._reels):
            return None, self._sheet
        entry, sheet = self._reels[int(index)]
        name = entry.get("reel") or entry.get("name") or sheet.get("name")
        return f"reel {_named(str(int(index) + 1), name)}", sheet


def with_places(error: HitpointError, tool: str, arguments: Json) -> HitpointError:
    """The same refusal, in which each message begins with its cue."""
    causes = Places(tool, arguments).causes(error.faults)
    faults = [replace(fault, message=cause.text) for fault, cause in zip(error.faults, causes, strict=False)]
    return error if tuple(faults) == error.faults else HitpointError.of(faults)


def causes_of(job: Job, places: Places) -> list[Cause]:
    result = job.result or {}
    if result.get("type") != "show":
        return places.causes(_faults(job.error, result))
    causes = []
    for index, reel in enumerate(result["reels"]):
        if faults := _faults(reel["error"], reel["result"] or {}):
            found = Places("render_cue_sheet", _show_reel(reel)).causes(faults)
            causes += [cause.model_copy(update={"reel": index}) for cause in found]
    return causes


def trouble_of(job: Job, causes: list[Cause]) -> str | None:
    """One line on what went wrong, with the first cause. None if nothing did."""
    result = job.result or {}
    if job.error:
        count = len(job.error.get("faults", ()))
        return one_line(f"{count} faults. {causes[0].text}" if count else causes[0].text)
    if result.get("type") == "show":
        return _show_trouble(result, causes)
    if result.get("type") == "turnover" and result["turnover"]["state"] in ("review", "held"):
        return one_line(f"Not delivered. {result['turnover']['reason']}")
    if result.get("type") == "cue_sheet":
        return _cue_trouble([result], causes[0].text if causes else "")
    return None


def _show_trouble(show: Json, causes: list[Cause]) -> str | None:
    reels = show["reels"]
    texts = [(reels[cause.reel or 0], cause.text) for cause in causes]
    texts.sort(key=lambda pair: not pair[0]["error"])
    first = f"{texts[0][0]['name']}: {texts[0][1]}" if texts else ""
    failed = show["failed_reels"]
    if failed == len(reels):
        return one_line(f"No reel was delivered. {first or 'None has a cue.'}")
    if failed:
        return one_line(f"{failed} of {len(reels)} reels failed. {first}")
    return _cue_trouble([reel["result"] for reel in reels], first)


def _cue_trouble(deliveries: list[Json], first_cause: str) -> str | None:
    cues = [cue for delivery in deliveries for cue in delivery["cues"]]
    if misplaced := next((cue for cue in cues if cue.get("placement_check") == "failed"), None):
        return f"Cue {_named(misplaced['id'], misplaced['name'])} failed its placement check."
    skipped = sum(len(delivery["failed"]) for delivery in deliveries)
    total = skipped + sum(delivery["cue_count"] for delivery in deliveries)
    return one_line(f"{skipped} of {total} cues skipped. {first_cause}") if skipped else None


def _faults(error: Json | None, result: Json) -> Sequence[Fault]:
    if error:
        return HitpointError.from_json(error).faults
    skipped = result["failed"] if result.get("type") == "cue_sheet" else []
    return [Fault(cue["code"], cue["message"], cue["field"], cue["hint"]) for cue in skipped]


def _show_reel(reel: Json) -> Json:
    """Only the user renders shows, so the path is theirs."""
    if not reel["path"]:
        return {"reel": reel["name"]}
    with suppress(HitpointError):
        if Path(reel["path"]).is_file():
            return read_sheet(Path(reel["path"])).data
    return {}


def _sheet_in(request: Json, *, reads_reels: bool) -> Json:
    """The request may be one that was refused, so nothing is sure of its shape."""
    if isinstance(request.get("sheet"), dict):
        return request["sheet"]
    if not isinstance(request.get("reel"), str):
        return request
    with suppress(HitpointError, UnicodeError):
        return reel_sheet(head(request["reel"])) if reads_reels else {}
    return {}


def _tables(items: Any) -> list[Json]:
    return [item if isinstance(item, dict) else {} for item in items] if isinstance(items, list) else []


def _cue_name(sheet: Json, index: int) -> str | None:
    cues = sheet.get("cues")
    if not isinstance(cues, list) or index >= len(cues):
        return None
    cue = cues[index] if isinstance(cues[index], dict) else {}
    given = (str(other.get("id")) for other in _tables(cues[: limits.CUES]))
    cue_id = default_cue_id(index, set(given)) if cue.get("id") is None else str(cue["id"])
    return f"cue {_named(cue_id, cue.get('name'))}"


def _named(mark: str, name: Any) -> str:
    return one_line(mark[:80] + (f" “{str(name)[:80]}”" if name else ""))
