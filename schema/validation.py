"""Turns pydantic's complaints into faults with a pointer and a hint, and saves what it can of a bad request."""

from copy import deepcopy
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from . import limits
from .cue_sheet import CueSheet
from .errors import Faults, did_you_mean
from .text import quoted

M = TypeVar("M", bound=BaseModel)
Location = tuple[int | str, ...]

_MOST_FAULTS = 2000
_UNITS = {"db": " dB", "s": " s", "seconds": " s", "ms": " ms", "frames": " frames", "lufs": " LUFS"}
_RANGE_FAULTS = {"greater_than", "greater_than_equal", "less_than", "less_than_equal"}
_EXPECTED = {
    "model_type": ("a set of keys and values", "Write it as `key: value` lines, or as a JSON object."),
    "list_type": ("a list", "Write it in square brackets, or as `- item` lines."),
    "string_type": ("text", "Put it in quotes."),
    "float_parsing": ("a number", "Write digits with a decimal point, and no unit."),
    "int_parsing": ("a whole number", "Write digits only."),
}


def pointer(location: Location) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in location)


def validate(model: type[M], value: Any) -> M:
    """The value as a `model`, or a `HitpointError` with every fault in it."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        faults = Faults()
        _report(model, error, faults)
        faults.raise_any()
        raise


def salvage_sheet(value: Any, faults: Faults) -> CueSheet:
    """The sheet without its bad keys, which go into `faults`, so that the rest of it can be checked too."""
    cues = value.get("cues") if isinstance(value, dict) else None
    if isinstance(cues, list) and len(cues) > limits.CUES:
        faults.add("/cues", f"The sheet has {len(cues)} cues; the limit is {limits.CUES}.", "Split it into reels.")
        faults.raise_any()
    try:
        return CueSheet.model_validate(value)
    except ValidationError as error:
        details = _report(CueSheet, error, faults)
    if not isinstance(value, dict) or len(details) >= _MOST_FAULTS:
        faults.raise_any()
    value = deepcopy(value)
    for detail in details:
        _drop(value, detail["loc"], faults)
    for key, blank in (("timeline", {}), ("cues", [{}])):
        if not value.get(key):
            value[key] = blank
            faults.damaged.update((f"/{key}", f"/{key}/0"))
    try:
        return CueSheet.model_validate(value)
    except ValidationError:
        faults.raise_any()
        raise


def _drop(value: Any, location: Location, faults: Faults) -> None:
    if location[0] == "cues" and len(location) == 2:
        value["cues"][location[1]] = {}
        faults.damaged.add(pointer(location))
        return
    *parents, key = location
    while isinstance(key, int) and parents:
        key = parents.pop()
    for part in parents:
        value = value[part]
    value.pop(key, None)
    faults.damaged.add(pointer(tuple(parents)))


def _report(model: type[BaseModel], error: ValidationError, faults: Faults) -> list[ErrorDetails]:
    details = error.errors(include_url=False)[:_MOST_FAULTS]
    for detail in details:
        faults.add(pointer(detail["loc"]), *_explain(model, detail))
    return details


def _explain(root: type[BaseModel], detail: ErrorDetails) -> tuple[str, str]:
    kind = detail["type"]
    location = detail["loc"]
    given = quoted(detail["input"])
    key = str(location[-1]) if location else ""
    model = _model_at(root, location[:-1])
    if kind == "extra_forbidden":
        return f"Unknown key {quoted(key)}.", _where_it_belongs(root, key) or did_you_mean(key, model.model_fields)
    if kind == "missing":
        return f"`{key}` is missing.", f"Add `{key}`."
    if kind == "literal_error":
        choices = detail.get("ctx", {})["expected"].replace("'", "")
        why = " MP3's encoder delay would move every hit." if str(detail["input"]).upper() == "MP3" else ""
        return f"{given} is not a choice here.{why}", f"Use {choices}."
    if kind in _RANGE_FAULTS:
        field = model.model_json_schema()["properties"][key]
        field = field.get("anyOf", [field])[0]
        unit = _UNITS.get(key.rpartition("_")[2], "")
        span = f"{field.get('minimum', 'up')} to {field.get('maximum', 'any size')}{unit}"
        return f"{given} is out of range.", f"Use {span}."
    if kind == "too_short" and not detail["input"]:
        return f"`{key}` is empty.", f"Give it at least {detail.get('ctx', {})['min_length']}."
    if kind in _EXPECTED:
        expected, hint = _EXPECTED[kind]
        return f"{given} is not {expected}.", hint
    reason = detail["msg"].removeprefix("Value error, ")
    is_needed = key in model.model_fields and model.model_fields[key].is_required()
    hint = "Correct the value." if is_needed else "Correct the value, or leave the key out."
    return f"{given} cannot be used: {reason[0].lower()}{reason[1:]}.", hint


def _inner_model(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_inner_model, get_args(annotation))), None)


def _model_at(model: type[BaseModel], location: Location) -> type[BaseModel]:
    for part in location:
        if part in model.model_fields:
            model = _inner_model(model.model_fields[str(part)].annotation) or model
    return model


def _where_it_belongs(root: type[BaseModel], key: str) -> str | None:
    """A hint for a real key at the wrong level, which in YAML is a slip of indentation."""
    if key in root.model_fields:
        return f"`{key}` belongs at the top level."
    pending = [root]
    for model in pending:
        for name, field in model.model_fields.items():
            if inner := _inner_model(field.annotation):
                if key in inner.model_fields:
                    return f"`{key}` belongs under `{name}`."
                pending.append(inner)
    return None
