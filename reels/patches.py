"""How a patch changes a cue, a timeline or a sheet."""

from ..schema.base import Json
from ..schema.cue_sheet import LENGTHS, MAKING, PICTURES, POSITIONS, SOURCES
from ..schema.repeat import UNITS

_ONE_OF = ((*POSITIONS, "cue"), LENGTHS, SOURCES)
"""An edge has a position or names a cue."""


def patched(fields: Json, patch: Json) -> Json:
    """Tables merge, a null removes its key, and a key displaces those that it excludes."""
    given = {key for key, value in patch.items() if value is not None}
    displaced = {key for group in _ONE_OF if not given.isdisjoint(group) for key in group}
    if not patch.keys().isdisjoint(PICTURES):
        displaced.update(PICTURES)
    if units := {unit for unit in UNITS if f"every_{unit}" in given}:
        displaced.update(f"{key}_{unit}" for key in ("every", "to") for unit in UNITS if unit not in units)
    if "direction" in given:
        displaced.discard("style")
    elif "style" not in given and not given.isdisjoint(SOURCES):
        displaced.update(MAKING)
    result = {key: value for key, value in fields.items() if key not in displaced}
    for key, value in patch.items():
        inner = result.get(key)
        result[key] = patched(inner if isinstance(inner, dict) else {}, value) if isinstance(value, dict) else value
    return {key: value for key, value in result.items() if value is not None and value != {}}


def patch_between(before: Json, after: Json) -> Json:
    patch = {key: after.get(key) for key in before | after if before.get(key) != after.get(key)}
    tables = (key for key, value in patch.items() if isinstance(value, dict) and isinstance(before.get(key), dict))
    return patch | {key: patch_between(before[key], after[key]) for key in list(tables)}
