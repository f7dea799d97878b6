"""Checks a reel's sheet. Sounds are not looked up: a drive that is unplugged must not stop an edit."""

import re
from collections.abc import Collection
from dataclasses import replace

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.cue_sheet import EDGES
from ..schema.errors import Fault, Faults, HitpointError
from ..schema.validation import salvage_sheet
from ..sheets.cue_sounds import cue_ids, former_names, source_cues
from ..sheets.groups import check_group_names
from ..sheets.outputs import check_outputs
from ..sheets.positions import positions_of
from ..sheets.span_limits import check_end, check_span
from ..store import scores
from ..store.outputs.checks import check_destination
from ..timeline.spans import read_spans
from ..timeline.strokes import stroke_times

FOLLOWING_KEYS = ("since", "changes", "keep_gain")
"""They say which delivery a render follows."""
JOB_KEYS = ("wait_s", "idempotency_key", "dry_run", *FOLLOWING_KEYS)
_STAND_IN = {"at_samples": 0, "take_id": "none"}


def cleaned(sheet: Json, only: Collection[str] | None = None, written: Collection[tuple[str, str]] = ()) -> Json:
    """The sheet with its values in their standard form. With `only`, other cues are taken to be as good as before.

    `written` has the cues and keys that have just been set, which must have an effect.
    """
    cues = sheet.get("cues") or []
    if not isinstance(cues, list):
        cues = [cues]
        only = None
    chosen = list(range(len(cues))) if only is None else _with_kin(cues, set(only))
    faults = Faults()
    model = salvage_sheet(sheet | {"cues": [cues[index] for index in chosen] or [_STAND_IN]}, faults)
    positions = positions_of(model.timeline, caller().settings.default_session_rate, faults)
    check_outputs(model, positions, faults)
    check_group_names(model, faults)
    check_destination(model.destination, faults)
    sourced = source_cues(model.cues, model.defaults, faults)
    spans = read_spans([item.cue for item in sourced], [item.id for item in sourced], positions, faults)
    for index, item in enumerate(sourced):
        positions.target(item.cue, f"/cues/{index}")
        if item.cue.enabled:
            stroke_times(item.cue, spans[index], positions, f"/cues/{index}", faults)
            check_span(sourced, index, spans[index], faults)
            check_end(sourced, index, spans[index], positions.clock.sample_rate, faults)
        for key in item.ignored:
            if item.owner is not None and (item.id, "layers" if key.startswith("layers.") else key) in written:
                way = f"Set it on {sourced[item.owner].id}" if item.variations else "Leave it out"
                where = f"/cues/{index}/{key.replace('.', '/')}"
                message = f"`{key}` has no effect on its source."
                faults.add(where, message, f"{way}, or give this cue a `direction` of its own.")
    try:
        faults.raise_any()
    except HitpointError as error:
        raise HitpointError.of([_renumbered(fault, chosen) for fault in error.faults]) from None
    clean = model.model_dump(mode="json", exclude_unset=True, exclude=set(JOB_KEYS))
    if (tempo := model.timeline.tempo) and tempo[0].names_midi:
        clean["timeline"]["tempo"][0].pop("midi", None)
        clean["timeline"]["tempo"][0]["midi_id"] = scores.keep(tempo[0])
    checked = dict(zip(chosen, clean["cues"], strict=False))
    return clean | {"cues": [checked.get(index, cue) for index, cue in enumerate(cues)]}


def with_ids(sheet: Json) -> Json:
    """A clean sheet in which every cue has an id, and still has the sound that it had without one."""
    if not sheet["cues"]:
        return sheet
    model = salvage_sheet(sheet, Faults())
    named = zip(sheet["cues"], cue_ids(model.cues, Faults()), former_names(model.cues, model.defaults), strict=True)
    return sheet | {"cues": [{"id": id_} | cue | ({"known_as": was} if was else {}) for cue, id_, was in named]}


def _with_kin(cues: list[Json], ids: set[str]) -> list[int]:
    """Those cues, and all that are tied to them by `same_as` or by an edge."""
    ties = [(cue["id"], str(cue["same_as"])) for cue in cues if "same_as" in cue]
    edges = [(cue["id"], edge) for cue in cues for key in EDGES if isinstance(edge := cue.get(key), dict)]
    ties += [(cue_id, str(edge["cue"])) for cue_id, edge in edges if "cue" in edge]
    while more := {end for tie in ties if not ids.isdisjoint(tie) for end in tie} - ids:
        ids |= more
    return [index for index, cue in enumerate(cues) if cue["id"] in ids]


def _renumbered(fault: Fault, chosen: list[int]) -> Fault:
    if not chosen:
        return fault
    return replace(fault, field=re.sub(r"^/cues/(\d+)", lambda at: f"/cues/{chosen[int(at[1])]}", fault.field or ""))
