"""Looking at styles, directions and takes. These answer at once, with no flow run."""

from typing import Any, get_args

from ..schema.base import SampleRate, choices
from ..schema.caller import caller
from ..schema.cue_sheet import Fps
from ..schema.direction import Reading
from ..schema.errors import Faults, HitpointError
from ..schema.exports import Hit
from ..schema.finish import Space
from ..schema.library import (
    Catalogue,
    Family,
    GetTake,
    LayerView,
    ListTakes,
    MarkTake,
    Model,
    OneTake,
    OpenSound,
    Picture,
    TakeList,
    TakeRow,
    TakeView,
)
from ..schema.output import SoundOutput
from ..schema.pitch import note_name
from ..schema.samples import SampleList
from ..schema.sound import Controls, Layer, SoundFields
from ..schema.sound_kinds import CONTROL_GROUP, DEFAULT_KIND, KINDS
from ..schema.sources import DEFAULT_SOURCE, SOURCES
from ..schema.take import Take
from ..schema.validation import validate
from ..store import takes
from .adjust.controls import describe_controls
from .adjust.words import sound_words, vague_words
from .making import check_new_sound
from .plots import picture_of
from .samples.library import list_samples
from .sources import ALL_SOURCES, source_named
from .styles import styles
from .take_audio import card_of
from .words.directions import read_direction


def list_styles() -> Catalogue:
    """Return the styles, models, sound words and menus. Raises `HitpointError` if the user's `styles.toml` is wrong."""
    return Catalogue(
        styles=list(styles().values()),
        my_directions=[style for style in styles().values() if not style.builtin],
        controls={name: choices(field.annotation) for name, field in Controls.model_fields.items()},
        spreads=choices(SoundFields.model_fields["spread"].annotation),
        models=[Model(id=model, source=name) for name, source in ALL_SOURCES.items() for model in source.models()],
        spaces=list(get_args(Space)),
        moves={name: word.about for name, word in (sound_words() | vague_words()).items()},
        export_formats=choices(SoundOutput.model_fields["format"].annotation),
        bit_depths=choices(SoundOutput.model_fields["bit_depth"].annotation),
        sample_rates=choices(SampleRate),
        frame_rates=choices(Fps),
    )


def preview_direction(request: SoundFields | dict[str, Any]) -> Reading:
    """Return how a sound's fields would be read, and make nothing. Raises `HitpointError` if they name no sound."""
    sound = validate(SoundFields, request)
    faults = Faults()
    check_new_sound(sound, faults)
    faults.raise_any()
    return read_direction(sound)


def list_takes(request: ListTakes | dict[str, Any] | None = None) -> TakeList | SampleList:
    """Return a page of the takes, or the samples, that match a search. Raises `HitpointError` for a wrong request."""
    query = validate(ListTakes, request or {})
    if query.scope == "samples":
        caller().require_samples("/scope")
        if query.kind:
            hint = "For samples, give a category like `riser` as the `folder`."
            raise HitpointError("invalid_request", "Only takes have a `kind`.", "/kind", hint)
        return list_samples(query)
    found, total = takes.search(query)
    return TakeList(takes=[row_of(take, favorite) for take, favorite in found], total=total, offset=query.offset)


def get_take(request: GetTake | dict[str, Any]) -> TakeView:
    """Return the take with this id: its layers, controls and lineage. Raises `HitpointError` if there is none."""
    query = validate(GetTake, request)
    take = takes.get(query.take_id)
    kin = {"root": take.lineage.root or take.take_id, "children": takes.children(take)}
    return TakeView(
        **dict(row_of(take, takes.is_favorite(take))),
        seed=take.seed,
        sound=take.sound,
        hit=Hit(seconds=take.hit_sample / take.sample_rate, sample=take.hit_sample),
        layers={layer: _layer(take, layer) for layer in KINDS[take.kind].layers},
        controls=describe_controls(take.finish, take.kind, take.layers),
        lineage=Family.model_validate(dict(take.lineage) | kin),
        open=OpenSound(source_take_id=take.take_id) if query.take_id == takes.OPEN else None,
        metrics=card_of(take) if query.metrics else None,
        picture=Picture(path=str(picture_of(take))) if query.picture else None,
    )


def open_take(request: OneTake | dict[str, Any]) -> TakeRow:
    """Make a take the one that `"open"` stands for, and return its row. Raises `HitpointError` if it is unknown."""
    take = takes.get(validate(OneTake, request).take_id)
    takes.set_open(take)
    return row_of(take, takes.is_favorite(take))


def mark_take(request: MarkTake | dict[str, Any]) -> TakeRow:
    """Mark or unmark a take as a favourite, and return its row. Raises `HitpointError` if it is unknown."""
    mark = validate(MarkTake, request)
    take = takes.get(mark.take_id)
    takes.set_favorite(take, mark.favorite)
    return row_of(take, mark.favorite)


def row_of(take: Take, favorite: bool) -> TakeRow:
    return TakeRow(
        **{name: value for name, value in take if name in TakeRow.model_fields},
        direction=take.sound.get("direction"),
        style=take.sound.get("style"),
        favorite=favorite,
        duration_s=round(take.seconds, 6),
        hit_s=round(take.hit_sample / take.sample_rate, 6),
        parent=take.lineage.parent,
        version=take.lineage.version,
        pitch=note_name(take.pitch_hz) if take.pitch_hz else None,
        pitch_hz=take.pitch_hz,
    )


def _layer(take: Take, layer: Layer) -> LayerView:
    plain_sub = layer == "sub" and take.kind == DEFAULT_KIND
    sounding = take.finish.level(layer) > 0 and (layer in take.layers or plain_sub)
    about = {"sounding": sounding, "controlled_as": CONTROL_GROUP[layer]}
    if layer not in take.layers:
        return LayerView(source=SOURCES[DEFAULT_SOURCE].layer_origin if sounding else "none", **about)
    source = source_named(take.source)
    return LayerView(source=SOURCES[source.name].layer_origin, **about, **source.layer_details(take, layer))
