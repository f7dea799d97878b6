"""Finds and rewrites all that a sheet, or a reel's history, names outside itself."""

from collections.abc import Callable
from typing import Any

from ...schema.base import Json
from ...schema.packed import PackedRecord, PackedReel
from ...schema.paths import is_midi_name
from ...store.reels.travel import PROPOSAL
from ..cells import parse

LAST_CONFORM = "last conform"
FILES = ("audio_path", "picture", "midi", "tempo", "path")
"""`tempo` may be a MIDI file's path. A proposal's option has the `path` of its preview."""
HANDED_OVER = {"asset_id": "audio_path", "picture_id": "picture"}
KEYS = (*FILES, *HANDED_OVER, "since", "take_id", "sample_id", "style", "midi_id", "cut_id", "movie", "from_pack")

Change = Callable[[str, str], Json]
"""From a key and its value, to the keys and values that take their place."""


def rewritten(value: Any, change: Change) -> Any:
    if isinstance(value, list):
        return [rewritten(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    result: Json = {}
    for key, item in value.items():
        result |= change(key, str(item)) if _is_reference(key, item) else {key: rewritten(item, change)}
    return result


def rewritten_record(row: PackedRecord, change: Change) -> PackedRecord:
    """Other kinds name nothing, and have the ids of cues and the names of reels as their keys."""
    is_naming = row.kind in (PROPOSAL, LAST_CONFORM)
    return row.model_copy(update={"record": rewritten(row.record, change)}) if is_naming else row


def rewritten_reel(reel: PackedReel, change: Change) -> PackedReel:
    cells = {address: _cell(address, value, change) for address, value in reel.cells.items()}
    steps = []
    for step in reel.steps:
        changes = [(at, _cell(at, before, change), _cell(at, after, change)) for at, before, after in step.changes]
        steps.append(step.model_copy(update={"changes": changes, "cut": _cell("cut", step.cut, change)}))
    records = [rewritten_record(row, change) for row in reel.records]
    cells = {address: value for address, value in cells.items() if value is not None}
    return reel.model_copy(update={"cells": cells, "steps": steps, "records": records})


def references_in(subject: PackedReel | Json) -> set[tuple[str, str]]:
    found: set[tuple[str, str]] = set()

    def note(key: str, value: str) -> Json:
        found.add((key, value))
        return {key: value}

    rewritten_reel(subject, note) if isinstance(subject, PackedReel) else rewritten(subject, note)
    return found


def _is_reference(key: str, value: Any) -> bool:
    is_named = key in KEYS and value is not None and not isinstance(value, dict | list)
    return is_named and (key != "tempo" or is_midi_name(value))


def _cell(address: str, value: Any, change: Change) -> Any:
    key = "cut_id" if address == "cut" else parse(address)[1].rpartition(".")[2]
    return rewritten({key: value}, change).get(key)
