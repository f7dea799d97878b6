"""What packs have brought beside their takes. Each thing is named by its content, so none displaces the home's own."""

import json
import sqlite3
from typing import Literal

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.packed import PackedSounds
from ..schema.text import quoted
from . import state

Kind = Literal["sounds", "style", "sample"]
_FORMAT = 1


def keep_in(db: sqlite3.Connection, kind: Kind, name: str, content: Json) -> None:
    record = {"format_version": _FORMAT, "by_agent": caller().is_agent, "content": content}
    state.add_in(db, f"packed {kind} {name}", json.dumps(record))


def find(kind: Kind, name: str) -> Json | None:
    """What the user has unpacked is hidden from agents like the user's takes."""
    if not (text := state.get(f"packed {kind} {name}")):
        return None
    record = json.loads(text)
    if record["format_version"] > _FORMAT:
        raise HitpointError("store_unavailable", "A later Hitpoint unpacked this.", hint="Update Hitpoint.")
    if not record["by_agent"]:
        caller().require_takes("/defaults/from_pack")
    return record["content"]


def sounds(from_pack: str | None) -> PackedSounds:
    if from_pack is None:
        return PackedSounds()
    if (found := find("sounds", from_pack)) is None:
        message = f"The sheet plays the takes of the pack {quoted(from_pack)}, which this home has not unpacked."
        hint = "Run `hitpoint unpack` on the pack that it came in. To make its sounds anew, remove `from_pack`."
        raise HitpointError("not_found", message, "/defaults/from_pack", hint)
    return PackedSounds.model_validate(found)


def is_agents(kind: Kind, name: str) -> bool:
    return json.loads(state.get(f"packed {kind} {name}") or "{}").get("by_agent", False)
