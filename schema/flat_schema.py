"""A request's JSON schema in the plain form that small models fill best: no references, unions or titles."""

from typing import Any

from pydantic import BaseModel

_NOISE = {"title", "$defs", "$ref", "anyOf"}


def flat_schema(model: type[BaseModel], without: set[str]) -> dict[str, Any]:
    """`without` names the keys to leave out, at any depth."""
    root = model.model_json_schema()

    def flat(schema: dict[str, Any]) -> dict[str, Any]:
        base: dict[str, Any] = {}
        if "$ref" in schema:
            base = flat(root["$defs"][schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            base = flat(schema["anyOf"][0])
        own = {key: value for key, value in schema.items() if key not in _NOISE and value is not None}
        if "properties" in own:
            own["properties"] = {key: flat(inner) for key, inner in own["properties"].items() if key not in without}
            own.pop("description", None)  # A class's docstring is written for programmers.
        if "patternProperties" in own:
            own["patternProperties"] = {pattern: flat(inner) for pattern, inner in own["patternProperties"].items()}
        own |= {key: flat(own[key]) for key in ("items", "additionalProperties") if isinstance(own.get(key), dict)}
        return base | own

    return flat(root)
