"""A reel's plan for listening. A cue that is at fault is set apart, and the others play."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from pydantic_core import to_json

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.own_file import OwnFile
from ..schema.reel_steps import Head
from ..schema.take import Take
from ..sheets.new_sound import NewSound
from ..sheets.plan import CuePlan, Plan, plan_sheet
from .cells import reel_sheet

_OF_A_DELIVERY = ("markers", "picture", "since", "destination", "stems")
_NO_CUE = {"id": "none", "at_seconds": 0, "kind": "hit", "enabled": False}
"""A sheet needs a cue, and a reel may have none."""


@dataclass(frozen=True)
class LivePlan:
    reel: Head
    plan: Plan
    errors: dict[str, Json]
    """By id, for the cues that are on and not in the plan."""


def live_plan(reel: Head) -> LivePlan:
    """Raises `HitpointError` only for a fault that switching cues off does not mend."""
    sheet = _for_listening(reel_sheet(reel))
    errors: dict[str, Json] = {}
    while True:
        cues = [cue | {"enabled": False} if cue["id"] in errors else cue for cue in sheet["cues"]]
        try:
            plan = plan_sheet(sheet | {"cues": cues}, caller().settings.default_session_rate, reel, in_one_job=False)
        except HitpointError as error:
            if not (blamed := _blamed(error, cues)):
                raise
            errors |= blamed
        else:
            failed = {cue.id: cue.model_dump(exclude={"id"}) for cue in plan.failed}
            return LivePlan(reel, plan, errors | failed)


def _for_listening(sheet: Json) -> Json:
    """Nothing is delivered, so the limits of a delivery's files do not apply. With no 2-pop, the track has no head."""
    kept = {key: value for key, value in sheet.items() if key not in _OF_A_DELIVERY}
    output = sheet.get("output", {}) | {"format": "FLAC", "bit_depth": "24", "two_pop": False}
    return kept | {"cues": sheet["cues"] or [_NO_CUE], "markers": [], "output": output, "on_cue_error": "skip"}


def _blamed(error: HitpointError, cues: list[Json]) -> dict[str, Json]:
    """The cues that are on and that a fault names. One that is off passes the blame to those that share its sound."""
    blamed: dict[str, Json] = {}
    for fault in error.faults:
        if named := re.match(r"/cues/(\d+)", fault.field or ""):
            for cue in _nearest_on(cues[int(named[1])], cues, set()):
                blamed.setdefault(cue["id"], vars(fault))
    return blamed


def _nearest_on(cue: Json, cues: list[Json], seen: set[str]) -> list[Json]:
    if cue.get("enabled", True):
        return [cue]
    seen.add(cue["id"])
    sharers = [other for other in cues if other.get("same_as") == cue["id"] and other["id"] not in seen]
    return [found for other in sharers for found in _nearest_on(other, cues, seen)]


def only(plan: Plan, cues: list[CuePlan]) -> Plan:
    """The plan of these cues alone."""
    described = {new.identity: new for cue in cues for new in cue.variations}
    known = {identity: plan.known[identity] for identity in described if identity in plan.known}
    return replace(plan, cues=cues, failed=[], described=described, known=known)


def recipe_of(cue: CuePlan) -> str:
    """It tells the page whether a sound that failed is worth another try. No cache goes by it."""
    shaping = {"finish", "edit", "sync", "sync_at_s", "kind", "length_s", "pan", "lfe_db", "clip"}
    parts = [[_source(part.source), part.cue.model_dump(include=shaping)] for part in cue.parts]
    return hashlib.sha256(to_json([parts, cue.cue.model_dump(include=shaping), repr(cue.shape)])).hexdigest()[:16]


def _source(source: NewSound | Take | OwnFile) -> Any:
    if isinstance(source, NewSound):
        return source.identity
    if isinstance(source, Take):
        return source.take_id
    with suppress(OSError):
        return [repr(source.path), source.path.stat().st_mtime_ns]
    return repr(source.path)
