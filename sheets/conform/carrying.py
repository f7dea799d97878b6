"""Carries cues from one sheet to another, so that every cue of both still plays the very same sound."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

from ...dsp.finish.recording import RECORDING_CONTROLS
from ...schema.base import Json
from ...schema.cue_sheet import EDGES, FILE_KEYS, GIVEN_SOUNDS, MAKING, Cue, CueDefaults
from ...schema.errors import Faults
from ...schema.finish import FinishSettings
from ...schema.sound import SoundFields
from ...sounds.lengths import lengths_of
from ...sounds.styles import can_be_read
from ..cue_sounds import SourcedCue, former_names, source_cues
from ..filling import filled_in

_LONGEST_ID = 64
_NUMBERED_TWICE = re.compile(r"C\d{3,}b*-\d+")
_Key = tuple[str, ...]
"""A key of `defaults`, or a table and a key in it."""
_DISPLACED_BY: dict[_Key, _Key] = {("direction",): ("style",), ("sync_at_s",): ("sync",)}
"""A cue can set any value, but these are the only defaults that it can take away."""
_LENGTH: _Key = ("length_s",)
_OF_WHOLE_CUE = ("variations", "pick", "from_pack")


@dataclass(frozen=True, eq=False)
class OldSheet:
    """A sheet's cues, with their new positions already."""

    cues: list[Json]
    defaults: CueDefaults

    @cached_property
    def sourced(self) -> list[SourcedCue]:
        """Raises `HitpointError` if a cue names no sound, as another sheet might then give it one."""
        faults = Faults()
        sourced = source_cues(self._models, self.defaults, faults)
        if any(cue.owner is None for cue in sourced):
            faults.raise_any()
        return sourced

    def known_as(self, index: int) -> str:
        """What identifies the sound that a cue describes."""
        return self._models[index].known_as or self._former_names[index] or f"id {self.sourced[index].id}"

    @cached_property
    def _models(self) -> list[Cue]:
        return [Cue.model_validate(cue) for cue in self.cues]

    @cached_property
    def _former_names(self) -> list[str | None]:
        return former_names(self._models, self.defaults)


Member = tuple[OldSheet, int]


@dataclass(frozen=True)
class Gathered:
    cues: list[Json]
    ids: list[str]
    defaults: Json | None
    """None if they are as they were."""
    dropped: list[str]
    """The defaults that are now written on the sheet's own cues, as a newcomer could not have switched them off."""


def gather(members: Sequence[Member], own: OldSheet | None, defaults: CueDefaults) -> Gathered:
    """The cues of a new sheet that has these `defaults`. Those that it had as `own` come first."""
    ids = dict(zip(members, _ids(members, own), strict=True))
    cues = {member: _with_named_edges(member, _tied(member, ids), ids) for member in members}
    # Up to the first change, no cue's place in the sheet has changed, nor what follows from that.
    first_change = next(
        (n for n, member in enumerate(members) if member != (own, n) or cues[member] != member[0].cues[n]), len(members)
    )
    for member in members[first_change:]:
        cues[member] = _named(member, cues[member], ids[member])
    base = _leaves(defaults, only_given=True)
    wanted = {member: _wanted(member, cues[member]) for member in members}
    for_layers = {member: _wanted_by_layers(member, cues[member]) for member in members}
    all_wanted = [*wanted.values(), *(values for layers in for_layers.values() for values in layers)]
    unset = {key for values in all_wanted for key, value in values.items() if value is None}
    dropped = [key for key in base if key in unset and key not in _DISPLACED_BY]
    kept = _nested({key: value for key, value in base.items() if key not in dropped})
    new_defaults = CueDefaults.model_validate(kept)
    by_id = {cue_id: member for member, cue_id in ids.items()}

    def chain(member: Member) -> list[Member]:
        other = cues[member].get("same_as")
        return [member] if other is None else [member, *chain(by_id[str(other)])]

    for member in sorted(members, key=lambda member: len(chain(member))):
        shared = [cues[link] for link in chain(member)[1:]]
        cues[member] = _restated(cues[member], wanted[member], shared, new_defaults)
        cues[member] = _with_restated_layers(cues[member], for_layers[member], new_defaults)
    return Gathered(list(cues.values()), list(ids.values()), kept if dropped else None, list(map(".".join, dropped)))


def _ids(members: Sequence[Member], own: OldSheet | None) -> list[str]:
    """A newcomer keeps its id if that is free. One that lost its id to an earlier rebalance gets it back."""
    ids = {member: member[0].sourced[member[1]].id for member in members if member[0] is own}
    taken = set(ids.values())
    newcomers = [member for member in members if member not in ids]
    for member in newcomers:
        cue = member[0].sourced[member[1]]
        first = cue.id.rpartition("-")[0]
        was_renamed = cue.cue.known_as == f"id {first}" or _NUMBERED_TWICE.fullmatch(cue.id)
        wanted = [first, cue.id] if was_renamed else [cue.id]
        if free := next((cue_id for cue_id in wanted if cue_id not in taken), None):
            ids[member] = free
            taken.add(free)
    for member in (member for member in newcomers if member not in ids):
        stem = member[0].sourced[member[1]].id[: _LONGEST_ID - len("-9999")]
        ids[member] = next(cue_id for n in count(2) if (cue_id := f"{stem}-{n}") not in taken)
        taken.add(ids[member])
    return [ids[member] for member in members]


def _tied(member: Member, ids: dict[Member, str]) -> Json:
    """A `same_as` leads to the same cue as before, if that is here. If not, the cue names the sound itself."""
    sheet, index = member
    cue = sheet.cues[index]
    sourced = sheet.sourced[index]
    if (other := sourced.cue.same_as) is None:
        return cue
    target = next(n for n, each in enumerate(sheet.sourced) if each.id == other)
    if (sheet, target) in ids:
        return cue if ids[sheet, target] == other else cue | {"same_as": ids[sheet, target]}
    assert sourced.owner is not None
    source = {key: value for key, value in sheet.cues[sourced.owner].items() if key in (*GIVEN_SOUNDS, *MAKING)}
    links = [sheet.cues[link] for link in reversed(sourced.chain)]
    if edit := {key: value for link in links for key, value in (link.get("edit") or {}).items()}:
        source["edit"] = edit
    with_layers = next((link for link in sourced.chain if sheet.cues[link].get("layers")), None)
    if with_layers is not None:
        source["layers"] = sheet.cues[with_layers]["layers"]
    if sourced.cue.kind == "reverse":
        source |= sourced.cue.model_dump(include={"kind", "length_s"}, exclude_unset=True)
    if (named := sourced.owner if sourced.variations else with_layers) is not None:
        source["known_as"] = sheet.known_as(named)
    return {key: value for key, value in cue.items() if key not in ("same_as", "known_as", *MAKING)} | source


def _with_named_edges(member: Member, cue: Json, ids: dict[Member, str]) -> Json:
    """An edge that still names a cue has come to the same sheet as that one."""
    sheet, index = member
    for key in EDGES:
        if (edge := getattr(sheet.sourced[index].cue, key)) and edge.cue:
            target = next(n for n, each in enumerate(sheet.sourced) if each.id == edge.cue)
            cue = cue if ids[sheet, target] == edge.cue else cue | {key: {"cue": ids[sheet, target]}}
    return cue


def _named(member: Member, cue: Json, cue_id: str) -> Json:
    """With its id written out, and with what its sound went by if that is not this id."""
    sheet, index = member
    cue = {"id": cue_id} | {key: value for key, value in cue.items() if key != "id"}
    if cue.get("layers") or (sheet.sourced[index].variations and cue.get("same_as") is None):
        cue["known_as"] = cue.get("known_as") or sheet.known_as(index)
        if cue["known_as"] == f"id {cue_id}":
            del cue["known_as"]
    return cue


def _wanted(member: Member, cue: Json) -> dict[_Key, Any]:
    """The values that the cue had, with its old defaults, of all that has an effect on it."""
    sheet, index = member
    sourced = sheet.sourced[index]
    assert sourced.owner is not None
    owner = sheet.sourced[sourced.owner].cue
    describes = sourced.variations and cue.get("same_as") is None
    is_file = any(getattr(owner, key) for key in FILE_KEYS) and not sourced.layers
    wanted = {key: value for key, value in _leaves(sourced.cue).items() if key[0] not in MAKING}
    wanted |= _making(owner, sourced.variations[0].sound) if describes else {}
    unheard = {key for key in wanted if is_file and key[0] == "finish" and key[1] not in RECORDING_CONTROLS}
    return {key: value for key, value in wanted.items() if key not in unheard}


def _wanted_by_layers(member: Member, cue: Json) -> list[dict[_Key, Any]]:
    """The same for each layer that is written on it. Their finish comes from the cue's."""
    sheet, index = member
    wanted = []
    for layer in sheet.sourced[index].layers if cue.get("layers") else ():
        values = _making(layer.cue, layer.variations[0].sound) if layer.variations else {}
        values |= {("sync",): layer.cue.sync, ("sync_at_s",): layer.cue.sync_at_s}
        wanted.append({key: value for key, value in values.items() if key[0] not in _OF_WHOLE_CUE})
    return wanted


def _making(cue: Cue, sound: SoundFields) -> dict[_Key, Any]:
    """A length that comes from the words or the style cannot be written without making another take."""
    values = {key: value for key, value in _leaves(cue).items() if key[0] in MAKING}
    if "length_s" in cue.model_fields_set or not can_be_read(sound.style or None):
        return values
    is_usual = lengths_of(sound) == lengths_of(sound.model_copy(update={"length_s": sound.length_s}))
    return values if is_usual else values | {_LENGTH: None}


def _with_restated_layers(cue: Json, wanted: list[dict[_Key, Any]], defaults: CueDefaults) -> Json:
    if not wanted:
        return cue
    if cue.get("key"):
        defaults = filled_in([Cue.model_validate({"key": cue["key"]})], defaults)
    layers = []
    for layer, values in zip(cue["layers"], wanted, strict=True):
        sound = {key: value for key, value in layer.items() if key != "offset_ms"}  # It may be past a cue's range.
        layers.append(layer | _restated(sound, values, [], defaults))
    return cue | {"layers": layers}


def _restated(cue: Json, wanted: dict[_Key, Any], shared: list[Json], defaults: CueDefaults) -> Json:
    """With every value written on it that the new defaults would change."""
    for _ in range(2):  # A `style` or a `sync` that is written displaces a default, which is then written too.
        got = _leaves(filled_in([Cue.model_validate(link) for link in (cue, *shared)], defaults))
        for key in (key for key, value in wanted.items() if got.get(key) != value and (key, value) != (_LENGTH, None)):
            key = _DISPLACED_BY[key] if wanted[key] is None else key
            value = wanted[key] if len(key) == 1 else (cue.get(key[0]) or {}) | {key[1]: wanted[key]}
            cue = cue | {key[0]: value}
    return cue


def _leaves(fields: CueDefaults, *, only_given: bool = False) -> dict[_Key, Any]:
    """Of the keys that `defaults` may have."""
    values = fields.model_dump(mode="json", include=set(CueDefaults.model_fields), exclude_unset=only_given)
    blank = {} if only_given else dict.fromkeys(FinishSettings.model_fields)
    return dict(_flat(values | {"finish": blank | fields.finish.given}))


def _flat(values: Json) -> Iterator[tuple[_Key, Any]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from (((key, inner), item) for inner, item in value.items())
        else:
            yield (key,), value


def _nested(leaves: dict[_Key, Any]) -> Json:
    values: Json = {}
    for key, value in leaves.items():
        values[key[0]] = value if len(key) == 1 else values.get(key[0], {}) | {key[1]: value}
    return values
