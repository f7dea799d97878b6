"""Keeps a delivery's paths under 260 characters, which is all that Windows and many of its programs can open."""

import os
from pathlib import Path

from ...schema.errors import HitpointError

LONGEST_PATH = 259
LONGEST_FOLDER = 210
"""It leaves room for the hidden folder that files are written in, and for a clip's short name and its signed record."""
_SHORTEST_NAME = 12
_ON_WINDOWS = os.name == "nt"


def length(path: Path | str) -> int:
    """As Windows counts: in UTF-16, where an emoji is two characters."""
    return len(str(path).encode("utf-16-le", "surrogatepass")) // 2


def shortened(stem: str, room: int) -> str:
    """The name, with `~` for as much of its middle as does not fit. With no room for a useful name, it stays whole.

    Its two ends are what tell it from others: a cue's id comes first, and a variation or a layer last.
    """
    if length(stem) <= room or room < _SHORTEST_NAME:
        return stem
    tail = stem[-(room // 4) :]
    head = stem[: room - 1 - length(tail)]
    while length(head) + 1 + length(tail) > room:
        head = head[:-1]
    return f"{head}~{tail}"


def folder_name(parent: Path, stem: str, *, spare: int = 0) -> str:
    """A name for a delivery's folder in `parent` that leaves room for its files, and `spare` characters more."""
    return shortened(stem, LONGEST_FOLDER - spare - length(parent) - 1)


def require_short_enough(folder: Path) -> Path:
    """The folder, unless this is Windows and it leaves no room for the names of files."""
    if _ON_WINDOWS and length(folder) > LONGEST_FOLDER:
        message = f"{folder} is {length(folder)} characters long, so its files would be over Windows' limit of 260."
        hint = f"Deliver to a folder whose whole path has at most {LONGEST_FOLDER} characters."
        raise HitpointError("invalid_destination", message, hint=hint)
    return folder
