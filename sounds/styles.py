"""The built-in styles, and the user's own from `styles.toml` in the home folder."""

import json
import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, get_args

from pydantic import ValidationError

from .. import configs
from ..dsp.synth.recipe import CHOICES, RANGES, Recipe
from ..schema.base import Json
from ..schema.caller import caller
from ..schema.direction import Style
from ..schema.errors import HitpointError, did_you_mean
from ..schema.home import Home
from ..schema.packed import MARK, unmarked
from ..schema.sound import Controls
from ..schema.sound_kinds import DEFAULT_KIND, KINDS
from ..schema.text import one_line, quoted
from ..store import packed
from .words.effects import within_ranges

FORMAT_VERSION = 1
_KEYS = ("name", "direction", "based_on", "controls", "finish", "recipe")
_FINISH_RANGES = {"reverb": (0, 0.35), "tail_s": (0.3, 8), "drive": (0, 1), "width": (0, 1.8)}
_FINISH_CHOICES = {"space": ("Studio", "Plate", "Hall", "Cathedral", "Cavern")}
_ID = re.compile(r"[\w-][\w.-]{0,99}")


@dataclass(frozen=True)
class Preset:
    style: Style
    recipe: Recipe | None
    """None for a style that is only words: its direction is read instead."""
    baked: dict[str, str]
    """The controls that the recipe already stands for."""
    finish: dict[str, Any]
    tables: dict[str, Json]
    """As the user wrote it, with the user's styles that it is based on, by id. Empty for a built-in style."""


def styles() -> dict[str, Style]:
    return {style_id: preset.style for style_id, preset in presets().items()}


def can_be_read(style_id: str | None) -> bool:
    """False for a style that does not exist, which the check of a sound's fields reports."""
    return style_id is None or style_id in _among(style_id)


def presets() -> dict[str, Preset]:
    if not caller().sees_takes:
        return builtin_presets()
    path = Home.current().styles
    try:
        text = path.read_text("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return builtin_presets()
    except (OSError, UnicodeDecodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise _fault(str(path), f"it cannot be read: {reason}.", "Save it as UTF-8 text, or remove it.") from error
    return _with_own(text, str(path))


def preset_for(style_id: str) -> Preset:
    if style_id not in (known := _among(style_id)):
        raise unknown_style(style_id)
    return known[style_id]


def unknown_style(style_id: str) -> HitpointError:
    hint = (
        "Run `hitpoint unpack` on the pack that it came in." if MARK in style_id else did_you_mean(style_id, presets())
    )
    return HitpointError("invalid_request", f"There is no style {quoted(style_id)}.", "/style", hint)


def packed_preset(style_id: str, tables: dict[str, Json]) -> Preset:
    return _packed_presets(json.dumps(tables))[unmarked(style_id)]


def _among(style_id: str) -> dict[str, Preset]:
    """The styles that may have this id."""
    if MARK in style_id:
        tables = packed.find("style", style_id)
        return {style_id: packed_preset(style_id, tables)} if tables else {}
    return builtin_presets() if style_id in builtin_presets() else presets()


@lru_cache(maxsize=64)
def _packed_presets(tables: str) -> dict[str, Preset]:
    return _with_tables(json.loads(tables), "A pack")


@cache
def builtin_presets() -> dict[str, Preset]:
    tables = dict(configs.load("styles"))
    for kind in (kind for kind in KINDS if kind != DEFAULT_KIND):
        for style_id, table in configs.load(f"kinds/{kind}")["styles"].items():
            tables[style_id] = table | {"recipe": table["recipe"] | {"kind": kind}}
    return {style_id: _preset(style_id, table, None, style_id, builtin=True) for style_id, table in tables.items()}


@lru_cache(maxsize=2)
def _with_own(text: str, file: str) -> dict[str, Preset]:
    try:
        tables = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _fault(file, f"it is not valid TOML: {error}.", "Correct that line.") from error
    version = tables.pop("format_version", FORMAT_VERSION)
    if type(version) is not int or version != FORMAT_VERSION:
        message = f"`format_version` is {quoted(version)}, and this Hitpoint reads version {FORMAT_VERSION}."
        raise _fault(file, message, f"Update Hitpoint, or write format_version = {FORMAT_VERSION}, with no quotes.")
    return _with_tables(tables, file)


def _with_tables(tables: Json, file: str) -> dict[str, Preset]:
    known = dict(builtin_presets())

    def add(style_id: str, waiting: tuple[str, ...]) -> Preset:
        where = f"{file}, style {quoted(style_id)}"
        table = tables[style_id]
        if style_id in builtin_presets():
            raise _fault(where, "a built-in style has that id.", "Give it its own id, and use `based_on`.")
        if not isinstance(table, dict) or not _ID.fullmatch(style_id):
            hint = 'Start each style with a line like ["mine.door"]: letters, digits, dots and dashes.'
            raise _fault(where, "it is not a style.", hint)
        base = table.get("based_on")
        if base is not None:
            others = [*builtin_presets(), *tables]
            if base not in others:
                raise _fault(where, f"`based_on` names no style: {quoted(base)}.", did_you_mean(str(base), others))
            if base in waiting:
                raise _fault(where, "`based_on` leads back to this style.", "Base one of them on a built-in style.")
            base = known.get(base) or add(base, (*waiting, base))
        known[style_id] = _preset(style_id, table, base, where, builtin=False)
        return known[style_id]

    for style_id in tables:
        add(style_id, (style_id,))
    return known


def _preset(style_id: str, table: dict[str, Any], base: Preset | None, where: str, *, builtin: bool) -> Preset:
    for key, value in table.items():
        if key not in _KEYS:
            hint = f"`{key}` belongs under `recipe`." if key in RANGES | CHOICES else did_you_mean(key, _KEYS)
            if isinstance(value, dict) and not value.keys().isdisjoint(_KEYS):
                hint = f'Put an id that has a dot in quotes: ["{style_id}.{key}"].'
            raise _fault(where, f"unknown key {quoted(key)}.", hint)
        wants_table = key in ("controls", "finish", "recipe")
        if not isinstance(value, dict if wants_table else str):
            kind, example = ("a table", "{ key = value }") if wants_table else ("text", '"..."')
            raise _fault(where, f"`{key}` must be {kind}.", f"Write {key} = {example}.")
    numbers = _checked(table.get("recipe", {}), RANGES, CHOICES, where, "recipe")
    finish = _checked(table.get("finish", {}), _FINISH_RANGES, _FINISH_CHOICES, where, "finish")
    controls = (base.style.controls if base else {}) | _controls(table.get("controls", {}), where)
    recipe = base.recipe if base else None
    if numbers:
        if base and not recipe:
            raise _fault(where, "`recipe` cannot change a style that is only words.", "Leave out `based_on`.")
        recipe = within_ranges(recipe or Recipe(), numbers)
    direction = one_line(table.get("direction", base.style.direction if base else ""))[:1500]
    if not recipe and not direction:
        raise _fault(where, "it has no sound.", "Give it a `direction`, a `recipe` or `based_on`.")
    family, dot, short = style_id.partition(".")
    name = one_line(table.get("name", ""))[:60] or (short or family).replace("-", " ").capitalize()
    family = family if dot else base.style.family if base else "custom"
    kind = recipe.kind if recipe else DEFAULT_KIND
    style = Style(
        id=style_id, name=name, family=family, direction=direction, controls=controls, builtin=builtin, kind=kind
    )
    baked = base.baked if base else controls if recipe else {}
    tables = {} if builtin else (base.tables if base else {}) | {style_id: table}
    return Preset(style, recipe, baked, (base.finish if base else {}) | finish, tables)


def _controls(given: dict[str, Any], where: str) -> dict[str, str]:
    try:
        return Controls.model_validate(given).model_dump(exclude_none=True)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        if key not in Controls.model_fields:
            raise _fault(where, f"unknown key `controls.{key}`.", did_you_mean(key, Controls.model_fields)) from error
        values = get_args(get_args(Controls.model_fields[key].annotation)[0])
        message = f"`controls.{key}` cannot be {quoted(given[key])}."
        raise _fault(where, message, did_you_mean(str(given[key]), values)) from error


def _checked(
    given: dict[str, Any], ranges: dict[str, Any], choices: dict[str, Any], where: str, table: str
) -> dict[str, Any]:
    for key, value in given.items():
        message = f"`{table}.{key}` cannot be {quoted(value)}."
        if key in choices:
            if value not in choices[key]:
                raise _fault(where, message, did_you_mean(str(value), choices[key]))
        elif key not in ranges:
            raise _fault(where, f"unknown key `{table}.{key}`.", did_you_mean(key, [*ranges, *choices]))
        elif type(value) not in (int, float) or not ranges[key][0] <= value <= ranges[key][1]:
            raise _fault(where, message, f"Use a number from {ranges[key][0]:g} to {ranges[key][1]:g}.")
    return given


def _fault(where: str, message: str, hint: str) -> HitpointError:
    return HitpointError("invalid_settings", f"{where}: {message}", hint=hint)
