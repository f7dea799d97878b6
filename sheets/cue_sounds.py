"""Which sound each cue plays: defaults, `same_as`, and the identity by which a cue keeps its sound."""

import hashlib
import json
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from ..dsp.finish.recording import RECORDING_CONTROLS
from ..schema.base import Json
from ..schema.cue_sheet import FILE_KEYS, GIVEN_SOUNDS, MAKING, Cue, CueDefaults
from ..schema.errors import Faults, did_you_mean
from ..schema.packed import unmarked
from ..schema.roles import Role
from ..schema.sound import SoundFields
from ..schema.text import quoted
from ..sounds.lengths import UNFITTED, check_length
from ..sounds.making import check_sound_fields
from ..sounds.styles import can_be_read
from .filling import SUCK_IN_KEYS, as_written, fill
from .new_sound import NewSound
from .own_words import with_own_length

_DESCRIBING = Role.SOURCE.keys(SoundFields)
_NOT_FOR_LAYERS = ("gain_db", "offset_ms", "variations", "pick", "from_pack")
"""These defaults act on the cue as a whole."""
_OF_OWN_SOURCE = ("edit", "sync", "sync_at_s")


@dataclass(frozen=True)
class SourcedLayer:
    field: str
    cue: Cue
    """The layer as a cue of its own, with the defaults filled in."""
    variations: tuple[NewSound, ...]
    ignored: tuple[str, ...]
    gain_db: float
    offset_ms: float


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
    chain: tuple[int, ...] = ()
    """This cue, and those that its `same_as` leads through."""
    layers: tuple[SourcedLayer, ...] = ()
    only_layers: bool = False
    """The owner has no source but its layers."""


def source_cues(cues: Sequence[Cue], defaults: CueDefaults, faults: Faults) -> list[SourcedCue]:
    ids = cue_ids(cues, faults)
    base = as_written(defaults)
    own = [as_written(cue) for cue in cues]
    check_sound_fields(base, "/defaults", faults)
    sourced = [_has_one_source(fields, base, f"/cues/{index}", faults) for index, fields in enumerate(own)]
    chains = [_chain(index, cues, ids, faults) for index in range(len(cues))]
    filled = [Cue.model_validate(fill([own[link] for link in chain or [i]], base)) for i, chain in enumerate(chains)]

    described: dict[int, tuple[NewSound, ...]] = {}
    names: dict[int, list[Any]] = {}
    alike: Counter[str] = Counter()
    for index, cue in enumerate(filled):
        if sourced[index] and _describes(own[index]):
            check_sound_fields(own[index], f"/cues/{index}", faults)
            names[index] = _who(cue, _sound_of(cue)[1], alike)
            described[index] = _new_sounds(cue, own[index], ids[index], names[index], f"/cues/{index}", faults)
        elif "layers" in own[index]:
            names[index] = _who(cue, "layers", alike)

    result = []
    for index, chain in enumerate(chains):
        owner = chain[-1] if chain and sourced[chain[-1]] else None
        ignored = () if index in described else _ignored(own[index], filled[index], {} if owner is None else own[owner])
        only_layers = owner is not None and _has_only_layers(own[owner])
        layers = ()
        if (link := next((link for link in chain if "layers" in own[link]), None)) is not None:
            passed = {key: own[link][key] for key in ("key",) if key in own[link]}
            finish = fill([own[link] for link in chain], {}).get("finish", {})
            layers = _layers(
                cues[link], fill([passed], base), finish, ids[link], names.get(link, []), f"/cues/{link}", faults
            )
            ignored = tuple(key for key in ignored if key != "key" or link != index)
            ignored += tuple(key for key in _OF_OWN_SOURCE if only_layers and key in own[index])
        variations = described.get(chain[-1], ()) if chain else ()
        result.append(
            SourcedCue(ids[index], filled[index], owner, variations, ignored, tuple(chain), layers, only_layers)
        )
    return result


def _ignored(own: Json, filled: Cue, owner: Json) -> tuple[str, ...]:
    """For a cue or a layer that describes no sound."""
    turned = SUCK_IN_KEYS if filled.kind == "reverse" and not _has_only_layers(own) else ()
    keys = [key for key in MAKING if key in own and key not in turned]
    if any(key in owner for key in FILE_KEYS) and "layers" not in own:
        keys += [f"finish.{key}" for key in own.get("finish", ()) if key not in RECORDING_CONTROLS]
    return tuple(keys)


def _describes(own: Json) -> bool:
    return own.keys().isdisjoint(GIVEN_SOUNDS) and not _has_only_layers(own)


def _has_only_layers(own: Json) -> bool:
    return "layers" in own and own.keys().isdisjoint((*_DESCRIBING, *GIVEN_SOUNDS))


def _layers(
    cue: Cue, inherited: Json, finish: Json, cue_id: str, who: list[Any], where: str, faults: Faults
) -> tuple[SourcedLayer, ...]:
    """A layer keeps its take wherever it stands among the others. `finish` is the cue's, without the defaults."""
    defaults = {key: value for key, value in inherited.items() if key not in _NOT_FOR_LAYERS}
    alike = Counter[str]()
    layers = []
    for number, layer in enumerate(cue.layers or ()):
        field = f"{where}/layers/{number}"
        own = {key: value for key, value in as_written(layer).items() if key not in _NOT_FOR_LAYERS}
        if not _has_one_source(own, {}, field, faults):
            continue
        filled = Cue.model_validate(fill([own | {"finish": finish | own.get("finish", {})}], defaults))
        variations = ()
        if _describes(own):
            check_sound_fields(own, field, faults)
            alike[fields := _sound_of(filled)[1]] += 1
            variations = _new_sounds(filled, own, cue_id, [*who, "layer", alike[fields]], field, faults)
        ignored = () if variations else tuple(f"layers.{number}.{key}" for key in _ignored(own, filled, own))
        layers.append(SourcedLayer(field, filled, variations, ignored, layer.gain_db, layer.offset_ms))
    return tuple(layers)


def cue_ids(cues: Sequence[Cue], faults: Faults) -> list[str]:
    given: dict[str, int] = {}
    for index, cue in enumerate(cues):
        if cue.id is not None and given.setdefault(cue.id, index) != index:
            message = f"The id {quoted(cue.id)} is also that of /cues/{given[cue.id]}."
            faults.add(f"/cues/{index}/id", message, "Give each cue its own id.")
    return [default_cue_id(index, given) if cue.id is None else cue.id for index, cue in enumerate(cues)]


def default_cue_id(index: int, given: Container[str]) -> str:
    default = f"C{index + 1:03}"
    while default in given:
        default += "b"
    return default


def _has_one_source(own: Json, defaults: Json, where: str, faults: Faults) -> bool:
    given = [key for key in _DESCRIBING if key in own][:1] + [key for key in GIVEN_SOUNDS if key in own]
    if len(given) > 1:
        faults.add(f"{where}/{given[1]}", f"More than one source: {', '.join(given)}.", "Keep one of them.")
        return False
    if not given and own.keys().isdisjoint(("layers", "kind")) and defaults.keys().isdisjoint((*_DESCRIBING, "kind")):
        is_layer = "/layers/" in where
        hint = f"Give one of direction, style, take_id, audio_path, {'sample_id' if is_layer else 'same_as'}."
        message = f"The {'layer' if is_layer else 'cue'} has no sound."
        faults.missing(where, "/defaults", field=where, message=message, hint=hint)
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


def former_names(cues: Sequence[Cue], defaults: CueDefaults) -> list[str | None]:
    """For each cue that describes a sound and has no id, the `known_as` that keeps that sound once it has one."""
    alike = Counter[str]()
    base = as_written(defaults)
    names = []
    for cue in cues:
        own = as_written(cue)
        kind, which = "id", ""
        if _describes(own):
            kind, which = _who(cue, _sound_of(Cue.model_validate(fill([own], base)))[1], alike)
        elif "layers" in own:
            kind, which = _who(cue, "layers", alike)
        names.append(None if kind == "id" else f"{kind} {which}")
    return names


def _sound_of(cue: Cue) -> tuple[SoundFields, str]:
    """Its sound's fields, and the text by which they identify a take."""
    sound = SoundFields.model_validate(cue.model_dump(include=set(SoundFields.model_fields), exclude_unset=True))
    fields = sound.model_dump(mode="json", exclude_defaults=True)
    return sound, json.dumps(fields | ({"style": unmarked(sound.style)} if sound.style else {}), sort_keys=True)


def _who(cue: Cue, fields: str, alike: Counter[str]) -> list[Any]:
    """What tells a cue from others with the same fields."""
    alike[fields] += 1
    if cue.known_as:
        kind, _, which = cue.known_as.partition(" ")
        return [kind, int(which) if kind == "ordinal" and which.isdecimal() else which]
    return ["id", cue.id] if cue.id is not None else ["name", cue.name] if cue.name else ["ordinal", alike[fields]]


def _new_sounds(cue: Cue, own: Json, cue_id: str, who: list[Any], where: str, faults: Faults) -> tuple[NewSound, ...]:
    if cue.pick == "B" and cue.variations == 1:
        faults.add(f"{where}/pick", "There is no B with `variations: 1`.", "Set `variations: 2`, or pick A.")
    sound, fields = _sound_of(cue)
    fit = UNFITTED
    if can_be_read(sound.style):
        sound, fit = with_own_length(sound, own)
        check_length(sound, where, faults)
    # Stored takes are found by this digest, so its recipe must never change.
    a, b = (hashlib.sha256(json.dumps([fields, who, letter]).encode()).hexdigest() for letter in "AB")
    first = NewSound(a, sound, "A", cue_id, fit=fit)
    second = NewSound(b, sound, "B", cue_id, first, fit)
    return (first, second) if cue.variations == 2 or cue.pick == "B" else (first,)
