"""A writer for each row of `schema/handoffs.py`: a module with `write(session, folder)`, which gives its file's path.

A writer that reads the audio first waits for it, with `folder.spool.finish`.
"""

from importlib import import_module
from typing import Any

from ...schema.handoffs import HANDOFFS
from ...store.outputs.folder import DeliveryFolder
from ..session import Session
from .edl import write_by_track


def write_handoffs(
    asked: list[str], session: Session, folder: DeliveryFolder, whole: Session | None = None
) -> dict[str, Any]:
    """The files' paths, by their keys in the result. If `session` is a part of a `whole`, lists of markers get that."""
    rows = [row for row in HANDOFFS.values() if row.writer and (row.always or row.name in asked)]
    sessions = {row.name: whole if whole and row.only_markers else session for row in rows}
    files = {row.name: str(import_module(f".{row.writer}", __name__).write(sessions[row.name], folder)) for row in rows}
    return files | {"track_edls": write_by_track(session, folder) or None} if "edl" in asked else files
