"""Which sound each cue plays: defaults, `same_as`, and the identity by which a cue keeps its sound."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..dsp.finish.recording import RECORDING_CONTROLS
from ..schema.base import Json
from ..schema.cue_sheet import FILE_KEYS, GIVEN_SOUNDS, MAKING, Cue, CueDefaults
from ..schema.errors import Faults, did_you_mean
from ..schema.roles import Role
from ..schema.sound import SoundFields, Variation
from ..schema.text import quoted
from ..sounds.lengths import check_length
from ..sounds.making import check_sound_fields, variation_seed
from ..sounds.styles import styles

_DESCRIBING = Role.SOURCE.keys(SoundFields)
_SHARED_BY_SAME_AS = set(Role.SHARED.keys(Cue))
_SUCK_IN = ("kind", "length_s")
"""The keys that make a suck-in of a sound that a cue names."""


@dataclass(frozen=True)
class NewSound:
    """A take that a cue describes. Whenever this identity comes again, it is the same take."""

    identity: str
    sound: SoundFields
    variation: Variation
    cue_id: str
    first: "NewSound | None" = None
    """For a B, its A."""

    @property
    def seed(self) -> int:
        if self.sound.seed is None:
            return int(self.identity[:8], 16)
        return variation_seed(self.sound.seed, self.variation)


@dataclass(frozen=True)
class SourcedCue:
    id: str
    cue: Cue
    """With the defaults, and what `same_as` shares, filled in."""
    owner: int | None
    """The index of the cue that names the sound: this one, or the end of its `same_as` chain. None if at fault."""
    variations: tuple[NewSound, ...]
    """The takes that the owner describes, A first; empty if it names a take or a file."""
    ignored: tuple[str, ...]
    """The cue's own keys that have no effect on its kind of source."""


def source_cues(cues: Sequence[Cue], defaults: CueDefaults, faults: Faults) -> list[SourcedCue]:
    ids = cue_ids(cues, faults)
    base = _written(defaults)
    own = [_written(cue) for cue in cues]
    check_sound_fields(base, "/defaults", faults)
    sourced = [_has_one_source(fields, base, f"/cues/{index}", faults) for index, fields in enumerate(own)]
    chains = [_chain(index, cues, ids, faults) for index in range(len(cues))]
    filled = [Cue.model_validate(_fill([own[link] for link in chain or [i]], base)) for i, chain in enumerate(chains)]

    described: dict[int, tuple[NewSound, ...]] = {}
    alike: Counter[str] = Counter()
    for index, cue in enumerate(filled):
        if sourced[index] and not any(key in own[index] for key in GIVEN_SOUNDS):
            check_sound_fields(own[index], f"/cues/{index}", faults)
            described[index] = _new_sounds(cue, ids[index], alike, f"/cues/{index}", faults)

    result = []
    for index, chain in enumerate(chains):
        owner = chain[-1] if chain and sourced[chain[-1]] else None
        ignored = () if index in described else tuple(key for key in MAKING if key in own[index])
        if filled[index].kind == "reverse":
            ignored = tuple(key for key in ignored if key not in _SUCK_IN)
        if owner is not None and any(key in own[owner] for key in FILE_KEYS):
            ignored += tuple(f"finish.{key}" for key in own[index].get("finish", ()) if key not in RECORDING_CONTROLS)
        result.append(
            SourcedCue(ids[index], filled[index], owner, described.get(chain[-1], ()) if chain else (), ignored)
        )
    return result


def _written(fields: CueDefaults) -> Json:
    written = fields.model_dump(exclude_unset=True)
    return written | {"finish": fields.finish.given} if "finish" in written else written


def cue_ids(cues: Sequence[Cue], faults: Faults) -> list[str]:
    given: dict[str, int] = {}
    for index, cue in enumerate(cues):
        if cue.id is not None and given.setdefault(cue.id, index) != index:
            message = f"The id {quoted(cue.id)} is also that of /cues/{given[cue.id]}."
            faults.add(f"/cues/{index}/id", message, "Give each cue its own id.")
    ids = []
    for index, cue in enumerate(cues):
        default = f"C{index + 1:03}"
        while default in given:
            default += "b"
        ids.append(default if cue.id is None else cue.id)
    return ids


def _has_one_source(own: Json, defaults: Json, where: str, faults: Faults) -> bool:
    given = [key for key in _DESCRIBING if key in own][:1] + [key for key in GIVEN_SOUNDS if key in own]
    if len(given) > 1:
        faults.add(f"{where}/{given[1]}", f"More than one source: {', '.join(given)}.", "Keep one of them.")
        return False
    if not given and defaults.keys().isdisjoint(_DESCRIBING):
        hint = "Give one of direction, style, take_id, audio_path, same_as."
        faults.missing(where, "/defaults", field=where, message="The cue has no sound.", hint=hint)
        return False
    return True


def _chain(index: int, cues: Sequence[Cue], ids: list[str], faults: Faults) -> list[int]:
    """A cue, and the cues that its `same_as` leads through; empty if that leads nowhere."""
    chain = [index]
    where = f"/cues/{index}/same_as"
    while (other := cues[chain[-1]].same_as) is not None:
        if other not in ids:
            if len(chain) == 1:
                faults.add(where, f"No cue has the id {quoted(other)}.", did_you_mean(other, ids))
            return []
        if (link := ids.index(other)) in chain:
            if link == index:
                faults.add(where, "`same_as` leads back to this cue.", "One of these cues must name a sound.")
            return []
        chain.append(link)
    return chain


def _fill(chain: list[Json], defaults: Json) -> Json:
    """The nearer wins: the cue's own fields, then those shared along its `same_as` chain, then the defaults."""
    own = chain[0]
    shared = [{key: fields[key] for key in _SHARED_BY_SAME_AS & set(fields)} for fields in reversed(chain[1:])]
    filled = dict(defaults)
    if "style" in own:
        filled.pop("direction", None)
    for fields in (*shared, own):
        if "sync" in fields:
            filled.pop("sync_at_s", None)
        for key, value in fields.items():
            filled[key] = filled.get(key, {}) | value if isinstance(value, dict) else value
    if not own.keys().isdisjoint(GIVEN_SOUNDS):
        # Only the cues that name a sound can turn it round: `defaults` speak of those that describe one.
        naming = [fields for fields in reversed(chain) if not fields.keys().isdisjoint(GIVEN_SOUNDS)]
        filled = {key: value for key, value in filled.items() if key not in _SUCK_IN}
        filled |= {key: fields[key] for fields in naming for key in _SUCK_IN if key in fields}
    return filled


def filled_in(chain: Sequence[Cue], defaults: CueDefaults) -> Cue:
    """The first cue, with the defaults and with what the rest of its `same_as` chain shares."""
    return Cue.model_validate(_fill([_written(cue) for cue in chain], _written(defaults)))


def former_names(cues: Sequence[Cue], defaults: CueDefaults) -> list[str | None]:
    """For each cue that describes a sound and has no id, the `known_as` that keeps that sound once it has one."""
    alike = Counter[str]()
    base = _written(defaults)
    names = []
    for cue in cues:
        describes = all(getattr(cue, key) is None for key in GIVEN_SOUNDS)
        kind, which = _identify(Cue.model_validate(_fill([_written(cue)], base)), alike)[2] if describes else ("id", "")
        names.append(None if kind == "id" else f"{kind} {which}")
    return names


def _identify(cue: Cue, alike: Counter[str]) -> tuple[SoundFields, str, list[Any]]:
    sound = SoundFields.model_validate(cue.model_dump(include=set(SoundFields.model_fields), exclude_unset=True))
    fields = json.dumps(sound.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    alike[fields] += 1
    if cue.known_as:
        kind, _, which = cue.known_as.partition(" ")
        return sound, fields, [kind, int(which) if kind == "ordinal" and which.isdecimal() else which]
    who = ["id", cue.id] if cue.id is not None else ["name", cue.name] if cue.name else ["ordinal", alike[fields]]
    return sound, fields, who


def _new_sounds(cue: Cue, cue_id: str, alike: Counter[str], where: str, faults: Faults) -> tuple[NewSound, ...]:
    if cue.pick == "B" and cue.variations == 1:
        faults.add(f"{where}/pick", "There is no B with `variations: 1`.", "Set `variations: 2`, or pick A.")
    sound, fields, who = _identify(cue, alike)
    if sound.style is None or sound.style in styles():
        check_length(sound, where, faults)
    # Stored takes are found by this digest, so its recipe must never change.
    a, b = (hashlib.sha256(json.dumps([fields, who, letter]).encode()).hexdigest() for letter in "AB")
    first = NewSound(a, sound, "A", cue_id)
    return (first, NewSound(b, sound, "B", cue_id, first)) if cue.variations == 2 or cue.pick == "B" else (first,)
