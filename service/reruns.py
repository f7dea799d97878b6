"""The arguments of a job that runs again: its files and its stored reels, as they are now."""

from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from ..schema.base import Json
from ..schema.errors import HitpointError
from ..schema.runs import SourceFile
from ..schema.sheet_file import anchor_paths, read_document, with_movie
from ..schema.tools import TOOLS

_OF_THE_FIRST_RUN = ("idempotency_key", "base_version")
_OR_AS_IT_WAS = "Mend the file, or choose Run as it was."


def arguments_again(arguments: Json, files: list[SourceFile]) -> Json:
    """Raises `HitpointError` if a file is gone or cannot be read."""
    root: Any = {"arguments": deepcopy(arguments)}
    for file in files:
        *parents, last = "arguments", *file.at
        holder = reduce(getitem, parents, root)
        try:
            holder[last] = _read_again(file, holder[last])
        except HitpointError as error:
            message = f"{Path(file.path).name} cannot be used. {error.message}"
            raise HitpointError(error.code, message, hint=_OR_AS_IT_WAS) from None
    return {key: value for key, value in root["arguments"].items() if key not in _OF_THE_FIRST_RUN}


def stored_reels(arguments: Json) -> list[str]:
    return [part["reel"] for part in _parts(arguments) if isinstance(part.get("reel"), str)]


def holds_sheet(arguments: Json) -> bool:
    return any(part.get("sheet") or part.get("timeline") for part in _parts(arguments))


def _parts(arguments: Json) -> list[Json]:
    reels = arguments.get("reels")
    return [part for part in [arguments, *(reels if isinstance(reels, list) else ())] if isinstance(part, dict)]


def _read_again(file: SourceFile, before: Json) -> Json:
    path = Path(file.path)
    if not path.is_file():
        raise HitpointError("not_found", f"It is no longer in {path.parent}.")
    data = _imported(path, file.fps) if file.holds == "list" else read_document(path).data
    if file.holds == "reels":
        if data.get("reels") != file.reels:
            raise HitpointError("invalid_request", "Its reels have changed, so it needs a new `hitpoint conform`.")
        return before
    # A later delivery finds the earlier ones by name, and a conformed sheet's file has another.
    if file.holds == "sheet" and data.get("name") is None:
        data["name"] = before.get("name")
    return (with_movie(data) if file.movie else data) | file.overrides


def _imported(path: Path, fps: str | None) -> Json:
    sheet = TOOLS["import_cues"].load_handler()({"path": str(path), "fps": fps}).model_dump(mode="json")["sheet"]
    anchor_paths(sheet, path.parent)
    return sheet
