"""Shortens a tool's schema for the list, which an agent carries in every turn. `tool_search` gives it whole."""

import json
from copy import deepcopy

from ..service import Json

_MACHINE_WRITTEN = {"was"}
"""Tables that an agent only sends back."""
_FAR = 1_000_000


def brief(schema: Json) -> Json:
    """A key that several of its tables share is spelt out in the largest, and elsewhere has only its type."""
    schema = deepcopy(schema)
    _shorten(schema, set())
    return schema


def _shorten(schema: Json, told: set[str]) -> None:
    table = schema.get("items", schema)
    inner = []
    for key, own in table.get("properties", {}).items():
        _drop_guards(own)
        said = json.dumps([key, own])
        if key in _MACHINE_WRITTEN:
            table["properties"][key] = _only(own, "type", "description")
        elif said in told and own["type"] != "array":
            table["properties"][key] = _only(own, "type")
        else:
            told.add(said)
            inner.append(own)
    for own in sorted(inner, key=lambda own: -len(json.dumps(own))):
        _shorten(own, told)


def _drop_guards(schema: Json) -> None:
    """Limits that no real request comes near. The service still enforces them."""
    far = [key for key in ("minimum", "maximum") if abs(schema.get(key, 0)) >= _FAR]
    for key in ("minLength", "maxLength", *far):
        schema.pop(key, None)


def _only(schema: Json, *keys: str) -> Json:
    return {key: schema[key] for key in keys if key in schema}
