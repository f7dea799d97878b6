"""Between a sheet and its cells, and the differences between cells in words."""

import json
from collections import defaultdict
from pathlib import PurePath
from typing import Any

from ..schema.base import Json
from ..schema.cue_sheet import EDGES, LENGTHS, PICTURES, POSITIONS, SOURCES, Cue, CueSheet, Timeline
from ..schema.reel_steps import CellChange, Cells, Head
from ..schema.roles import Role

RANK = "rank"
"""A cue exists for as long as it has this cell, which also gives its place in the sheet."""
CLOCK = {f"timeline/{key}" for key in Role.CLOCK.keys(Timeline)}
PLACES = ("position", *EDGES)
"""A cue's cells that hold only for one cut and one clock."""
PICTURE = "sheet/movie"
_GROUPS = {"position": POSITIONS, "sound": SOURCES, "length": LENGTHS, "movie": PICTURES}
_SHARED = {key: cell for cell, keys in _GROUPS.items() for key in keys}
_TABLES = Role.TABLE.keys(Cue, CueSheet)
_FIRST = {"name": 0, "fps": 0, "position": 1, "start_timecode": 1, "sound": 2, "length": 2, "was": 4}
_MOST_LINES = 25


def spread(fields: Json, prefix: str, suffix: str = "") -> Cells:
    cells: Cells = {}
    for key, value in fields.items():
        if key in _SHARED:
            cells.setdefault(f"{prefix}/{_SHARED[key]}{suffix}", {})[key] = value
        elif key == "groups":
            named = ((f"{name}.{inner}", item) for name, group in value.items() for inner, item in group.items())
            cells |= {f"{prefix}/{key}.{inner}": item for inner, item in named}
        elif key in _TABLES and isinstance(value, dict):
            cells |= {f"{prefix}/{key}.{inner}{suffix}": item for inner, item in value.items()}
        else:
            cells[f"{prefix}/{key}{suffix}"] = value
    return cells


def cells_of(sheet: Json, ranks: dict[str, int], cut: str | None) -> Cells:
    cells = spread({key: value for key, value in sheet.items() if key not in ("timeline", "cues")}, "sheet")
    cells |= spread(sheet["timeline"], "timeline") | ({"cut": cut} if cut else {})
    for cue in sheet["cues"]:
        fields = {key: value for key, value in cue.items() if key != "id"}
        cells |= spread(fields | {RANK: ranks[cue["id"]]}, "cue", f"/{cue['id']}")
    return cells


def ranks_of(cells: Cells) -> dict[str, int]:
    return {address[len(RANK) + 5 :]: rank for address, rank in cells.items() if address.startswith(f"cue/{RANK}/")}


def sheet_of(cells: Cells) -> Json:
    parts: dict[tuple[str, str], list[tuple[str, Any]]] = defaultdict(list)
    for address, value in cells.items():
        kind, key, cue = parse(address)
        parts[kind, cue].append((key, value))
    ranks = ranks_of(cells)
    cues = [{"id": cue, **_gathered(parts["cue", cue])} for cue in sorted(ranks, key=lambda cue: (ranks[cue], cue))]
    top = _gathered(parts["sheet", ""])
    named = {"name": top["name"]} if "name" in top else {}
    return named | {"timeline": _gathered(parts["timeline", ""])} | top | {"cues": cues}


def parse(address: str) -> tuple[str, str, str]:
    """Its kind, its key and its cue."""
    kind, _, rest = address.partition("/")
    key, _, cue = rest.partition("/") if kind == "cue" else (rest, "", "")  # A group's name may hold a slash.
    return kind, key, cue


def differences(before: Cells, after: Cells) -> list[CellChange]:
    changed = [address for address in before | after if before.get(address) != after.get(address)]
    return [CellChange(address, before.get(address), after.get(address)) for address in changed]


def changed(cells: Cells, changes: list[CellChange]) -> Cells:
    merged = cells | {change.address: change.after for change in changes}
    return {address: value for address, value in merged.items() if value is not None}


def in_words(changes: list[CellChange]) -> list[str]:
    """A line for each cue, and one each for the timeline, the sheet and the cut."""
    by_owner: dict[str, dict[str, CellChange]] = {owner(change.address): {} for change in changes}
    for change in sorted(changes, key=lambda change: _FIRST.get(parse(change.address)[1], 3)):
        by_owner[owner(change.address)][parse(change.address)[1]] = change
    return shortened([f"{name}: {_what_happened(cells)}" for name, cells in by_owner.items()])


def shortened(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _MOST_LINES else [*lines[:_MOST_LINES], f"and {len(lines) - _MOST_LINES} more"]


def owner(address: str) -> str:
    kind, _, cue = parse(address)
    return cue or kind


def _gathered(cells: list[tuple[str, Any]]) -> Json:
    fields: Json = {}
    for key, value in sorted(cells, key=lambda cell: (_FIRST.get(cell[0], 3), cell[0])):
        outer, dot, inner = key.partition(".")
        if outer == "groups":
            name, _, inner = inner.rpartition(".")
            fields.setdefault(outer, {}).setdefault(name, {})[inner] = value
        elif dot:
            fields.setdefault(outer, {})[inner] = value
        elif key != RANK:
            fields |= value if key in _GROUPS else {key: value}
    return fields


def _what_happened(cells: dict[str, CellChange]) -> str:
    if (rank := cells.get(RANK)) and None in rank[1:]:
        place = cells.get("position")
        return "removed" if rank.after is None else f"added at {_shown(place and place.after)}"
    said = [
        f"{key} {_shown(cell.before)} → {_shown(cell.after)}".lstrip() for key, cell in cells.items() if key != "was"
    ]
    if (was := cells.get("was")) and (was.after or {}).get("left_out") and not (was.before or {}).get("left_out"):
        said.append("left out")
    elif was and not said and (was.before or {}).get("review") and not (was.after or {}).get("review"):
        said.append("review settled")
    return ", ".join(said) or "conform note changed"


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(_shown(item) if "timecode" in key else f"{key} {_shown(item)}" for key, item in value.items())
    if value is None:
        return "unset"
    text = value if isinstance(value, str) else f"{value:.10g}" if type(value) is float else json.dumps(value)
    if len(text) <= 60:
        return text
    return f"...{text[-57:]}" if PurePath(text).is_absolute() else f"{text[:57]}..."


def reel_sheet(reel: Head) -> Json:
    return {"name": reel.name} | sheet_of(reel.cells)
