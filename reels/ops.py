"""Applies ops to a copy of a reel's sheet. Every fault points at the op that caused it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from ..schema import limits
from ..schema.base import Json
from ..schema.cue_sheet import EDGES, POSITIONS, Cue
from ..schema.errors import Fault, HitpointError, did_you_mean, inside
from ..schema.reel_steps import Cells
from ..schema.reels import CutPatch, Op
from ..schema.tempo import MIDI_KEYS, PLACE_KEYS, as_table
from ..schema.text import folded, quoted
from ..schema.validation import validate
from .cells import cells_of, ranks_of, sheet_of
from .checking import JOB_KEYS, cleaned
from .patches import patched
from .time_ops import Times, placed_edges

_TIME = {*POSITIONS, "frames", "seconds"}
_ARGUMENTS = {
    "cue.add": {"patch", "cue", *POSITIONS},
    "cue.set": {"cue", "patch"},
    "cue.remove": {"cue"},
    "cue.move": {"cue", "by_frames", "by_seconds", *POSITIONS},
    "time.insert": _TIME,
    "time.remove": _TIME,
}


def run_ops(cells: Cells, ops: Sequence[Op], used_ids: Collection[str]) -> tuple[Cells, list[Op]]:
    """The new cells, and the ops with the id of the cue that each found or added, which is none of the `used_ids`."""
    draft = _Draft(cells, used_ids)
    faults = []
    named = []
    for index, op in enumerate(ops):
        try:
            draft.apply(op, f"/ops/{index}")
            named.append(op.model_copy(update={"cue": draft.subject}) if op.type.startswith("cue.") else op)
        except HitpointError as error:
            faults += [replace(fault, field=f"/ops/{index}{fault.field or ''}") for fault in error.faults]
    try:
        sheet = cleaned(draft.sheet, None if draft.blame.keys() & {"/timeline", ""} else draft.touched, draft.written)
    except HitpointError as error:
        raise HitpointError.of([*faults, *map(draft.blamed, error.faults)]) from None
    if faults:
        raise HitpointError.of(faults)
    return cells_of(sheet, draft.ranks, draft.cut), named


def find_cue(cues: Sequence[Json], asked: str, field: str = "/cue") -> Json:
    """By its id, or else by its name."""
    if exact := next((cue for cue in cues if cue["id"] == asked), None):
        return exact
    key = folded(asked)
    found = [cue for cue in cues if key in (folded(cue["id"]), folded(str(cue.get("name", ""))))]
    if len(found) == 1:
        return found[0]
    if found:
        choices = ", ".join(f"{cue['id']} (at {_place(cue)})" for cue in found[: limits.LISTED_CUES])
        raise HitpointError(
            "ambiguous", f"{len(found)} cues are called {quoted(asked)}.", field, f"Choose from: {choices}."
        )
    names = [text for cue in cues for text in (cue["id"], cue.get("name")) if isinstance(text, str)]
    raise HitpointError("not_found", f"There is no cue {quoted(asked)}.", field, did_you_mean(asked, names))


class _Draft:
    def __init__(self, cells: Cells, used_ids: Collection[str]) -> None:
        self.sheet = sheet_of(cells)
        self.ranks = ranks_of(cells)
        self.cut = cells.get("cut")
        self._used = {*used_ids, *self.ranks}
        self.touched: set[str] = set()
        self.written: set[tuple[str, str]] = set()
        self.blame: dict[str, str] = {}
        """The op that last changed each cue, `/timeline`, or the rest of the sheet."""
        self.subject = ""
        """The cue that an op last named or added."""
        self._removed: dict[str, str] = {}
        """The op that removed each cue."""
        self._arguments: dict[str, str] = {}
        """For each op that has no patch, the key that says where or how far, as a pointer."""
        self._last = self._where = "/ops"

    def apply(self, op: Op, where: str) -> None:
        if extra := op.model_fields_set - {"type", *_ARGUMENTS.get(op.type, {"patch"})}:
            hint = f"It takes {', '.join(sorted(_ARGUMENTS.get(op.type, {'patch'})))}."
            raise HitpointError("invalid_request", f"`{op.type}` takes no `{min(extra)}`.", f"/{min(extra)}", hint)
        self._last = where
        self._where = f"{where}/patch" if op.patch is not None else where
        if op.patch is None:
            given = (
                key
                for key in ("by_frames", "by_seconds", "frames", "seconds", *POSITIONS)
                if key in op.model_fields_set
            )
            self._arguments[where] = next((f"{where}/{key}" for key in given), where)
        getattr(self, f"_{op.type.replace('.', '_')}")(op)

    def blamed(self, fault: Fault) -> Fault:
        if at := re.match(r"/cues/(\d+)(.*)", fault.field or ""):
            cue = self.sheet["cues"][int(at[1])]
            if orphaned := self._orphaned(fault, cue, at[2]):
                return orphaned
            where = self.blame.get(f"#{cue['id']}")
            field = self._arguments.get(where, where + at[2]) if where else self._last
            return replace(fault, field=field, message=f"Cue {cue['id']}: {fault.message}")
        part = "/timeline" if (fault.field or "").startswith("/timeline") else ""
        key = (fault.field or "").removeprefix(part)
        return replace(fault, field=self.blame[part] + key if part in self.blame else self._last)

    def _orphaned(self, fault: Fault, cue: Json, pointer: str) -> Fault | None:
        """The fault in other words, if it is that the cue names one that was removed."""
        ties = {
            f"/{key}/cue": (key, f"{key} on", edge.get("cue"))
            for key in EDGES
            if isinstance(edge := cue.get(key), dict)
        }
        ties["/same_as"] = ("same_as", "has the sound of", cue.get("same_as"))
        key, verb, other = ties.get(pointer, ("", "", ""))
        if str(other) not in self._removed or any(each["id"] == str(other) for each in self.sheet["cues"]):
            return None
        message = f"Cue {cue['id']} {verb} cue {other}, so that cannot be removed."
        hint = f"Change the `{key}` of {cue['id']} in the same edit, or set `enabled: false` on {other}."
        return replace(fault, field=self._removed[str(other)], message=message, hint=hint)

    def _cue_add(self, op: Op) -> None:
        cues = self.sheet["cues"]
        fields = patched({}, (op.patch or {}) | _position(op))
        if len(cues) >= limits.CUES:
            raise HitpointError(
                "invalid_request", f"A reel has at most {limits.CUES} cues.", hint="Start another reel."
            )
        free = (name for number in count(len(cues) + 1) if (name := f"C{number:03}") not in self._used)
        with inside("/patch"):
            cue_id = validate(Cue, {"id": (op.patch or {}).get("id")}).id or op.cue or next(free)
        if any(cue["id"] == cue_id for cue in cues):
            raise HitpointError(
                "invalid_request", f"There is a cue {quoted(cue_id)} already.", "/patch/id", "Use another id."
            )
        self.ranks[cue_id] = max(self.ranks.values(), default=0) + 1
        self._used.add(cue_id)
        self.subject = cue_id
        cues.append(fields | {"id": cue_id})
        self._touch(cue_id, fields)

    def _cue_set(self, op: Op) -> None:
        cue = self._cue(op)
        patch = _needed(op)
        if patch.get("id", cue["id"]) != cue["id"]:
            raise HitpointError(
                "invalid_request", "A cue keeps its id, which its sound goes by.", "/patch/id", "Set `name`."
            )
        self._change(cue, patch)

    def _cue_remove(self, op: Op) -> None:
        cue = self._cue(op)
        self.sheet["cues"].remove(cue)
        self._removed[cue["id"]] = self._where
        self.touched.add(cue["id"])

    def _cue_move(self, op: Op) -> None:
        cue = self._cue(op)
        ways = op.model_fields_set - {"type", "cue"}
        if len(ways) != 1:
            raise HitpointError("invalid_request", "Say where the cue goes.", hint="Give one `at_` or `by_` key.")
        if place := _position(op):
            place |= Times(self.sheet["timeline"]).edges_on_cue(cue, place) if placed_edges(cue) else {}
        else:
            place = (times := Times(self.sheet["timeline"])).shifted(cue, times.amount(op.by_frames, op.by_seconds))
        self._change(cue, place)

    def _time_insert(self, op: Op, sign: int = 1) -> None:
        """A cue in time that is taken out stays in the sheet, switched off, unless it is a bed that goes on."""
        times = Times(self.sheet["timeline"])
        defaults = self.sheet.get("defaults")
        fixed = defaults.get("anchor") if isinstance(defaults, dict) else None  # It is checked after the last op.
        start, length = times.span(_position(op), op.frames, op.seconds, removing=sign < 0)
        beds = times.beds_past(self.sheet, start + length) if sign < 0 else set()
        for cue in (cue for cue in self.sheet["cues"] if cue.get("anchor", fixed) != "fixed"):
            if patch := times.rippled(cue, start, sign * length, outlasts=cue["id"] in beds):
                self._change(cue, patch)
        self._timeline_set(Op(type="timeline.set", patch=times.lengthened(sign * length)))

    def _time_remove(self, op: Op) -> None:
        self._time_insert(op, -1)

    def _timeline_set(self, op: Op) -> None:
        timeline = self.sheet["timeline"]
        patch = _needed(op)
        if "tempo" in patch:
            timeline = timeline | {"tempo": _new_tempo(timeline.get("tempo"), patch["tempo"])}
        self.sheet["timeline"] = patched(timeline, {key: value for key, value in patch.items() if key != "tempo"})
        self.blame["/timeline"] = self._where

    def _sheet_set(self, op: Op) -> None:
        if wrong := _needed(op).keys() & {"cues", "timeline", *JOB_KEYS}:
            raise HitpointError(
                "invalid_request", f"`sheet.set` cannot set `{min(wrong)}`.", "/patch", "Use another op."
            )
        self.sheet = patched(self.sheet, _needed(op)) | {key: self.sheet[key] for key in ("timeline", "cues")}
        self.blame[""] = self._where

    def _cut_set(self, op: Op) -> None:
        patch = _needed(op)
        with inside("/patch"):
            self.cut = validate(CutPatch, patch).cut_id

    def _cue(self, op: Op) -> Json:
        if op.cue is None:
            raise HitpointError("invalid_request", f"`{op.type}` needs a cue.", "/cue", "Give its id or its name.")
        cue = find_cue(self.sheet["cues"], op.cue)
        self.subject = cue["id"]
        return cue

    def _change(self, cue: Json, patch: Json) -> None:
        fields = patched(cue, patch) | {"id": cue["id"]}
        cue.clear()
        cue.update(fields)
        self._touch(cue["id"], patch)

    def _touch(self, cue_id: str, patch: Json) -> None:
        self.touched.add(cue_id)
        finish = patch["finish"] if isinstance(patch.get("finish"), dict) else {}
        self.written.update((cue_id, key) for key in (*patch, *(f"finish.{inner}" for inner in finish)))
        self.blame[f"#{cue_id}"] = self._where


def _needed(op: Op) -> Json:
    if not op.patch:
        raise HitpointError(
            "invalid_request", f"`{op.type}` has nothing to set.", "/patch", 'Give one like {"gain_db": -3}.'
        )
    return op.patch


def _new_tempo(tempo: Any, patch: Any) -> Any:
    """A bpm or a table merges into the first change. A list replaces the map; so does a MIDI file, but for bar 1."""
    if patch is None or isinstance(patch, list):
        return patch
    first, *rest = tempo if tempo and isinstance(tempo, list) else [tempo]
    before, given = map(as_table, (first, patch))
    if any(given.get(key) for key in MIDI_KEYS) or (given.get("bpm") and before.keys() & MIDI_KEYS):
        return patched({key: before[key] for key in PLACE_KEYS if key in before}, given)
    return [patched(before, given), *rest] if rest else patched(before, given)


def _position(op: Op) -> Json:
    return op.model_dump(include=set(POSITIONS), exclude_none=True)


def _place(cue: Json) -> str:
    return next((str(cue[key]) for key in POSITIONS if key in cue), "no time")
