"""Shortens a tool's schema for the list, which an agent carries in every turn. `tool_search` gives it whole."""

import json
from copy import deepcopy

from ..service import Json

_MACHINE_WRITTEN = {"was", "clip"}
"""Tables that an agent only sends back."""
_FAR = 1_000_000


def brief(schema: Json) -> Json:
    """Every key stays. One that several tables share is spelt out in the largest, and elsewhere has only its type."""
    schema = deepcopy(schema)
    _shorten(schema, set())
    return schema


def _shorten(table: Json, told: set[str]) -> None:
    inner = []
    described_before = None
    for key, own in table.get("properties", {}).items():
        _drop_guards(own)
        _drop_empty_default(own)
        described = own.get("description")
        if described and described == described_before:
            del own["description"]
        described_before = described
        said = json.dumps([key, own])
        if key in _MACHINE_WRITTEN:
            table["properties"][key] = _types_of(own) | {"description": described}
        elif said in told:
            table["properties"][key] = _types_of(own)
        else:
            told.add(said)
            inner.append(own.get("items", own))
    for own in sorted(inner, key=lambda own: -len(json.dumps(own))):
        _shorten(own, told)


def _drop_guards(schema: Json) -> None:
    """Limits that no real request comes near. The service still enforces them, and refuses unknown keys."""
    far = [key for key in ("minimum", "maximum") if abs(schema.get(key, 0)) >= _FAR]
    for key in ("minLength", "maxLength", "additionalProperties", "maxProperties", "propertyNames", *far):
        schema.pop(key, None)


def _drop_empty_default(schema: Json) -> None:
    """A switch is off, and a list or a table is empty, unless the schema says otherwise."""
    if schema.get("default") is False or schema.get("default") in ([], {}):
        del schema["default"]


def _types_of(schema: Json) -> Json:
    types = {"type": schema["type"]}
    if "items" in schema:
        types["items"] = _types_of(schema["items"])
    if "properties" in schema:
        types["properties"] = {key: _types_of(inner) for key, inner in schema["properties"].items()}
    return types
