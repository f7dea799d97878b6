"""Walks this machine's folders for the dashboard, because a browser never tells a file's path."""

import os
import re
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import url2pathname

import platformdirs

from ..schema.base import Json
from ..schema.errors import HitpointError
from ..schema.file_chooser import ChoosePath, ChosenPath, FileKind, Folder, FolderEntry, ListFolder, Place
from ..schema.paths import user_path
from ..schema.sheet_file import MOVIE_SUFFIXES
from ..schema.text import folded, one_line
from ..schema.validation import validate
from ..store import state

MOST_ENTRIES = 500
_LAST_FOLDER = "last folder"
_SUFFIXES: dict[FileKind, tuple[str, ...]] = {
    "movie": MOVIE_SUFFIXES,
    "list": (".edl", ".xml", ".fcpxml", ".otio", ".aaf"),
    "sound": (".wav", ".bwf", ".w64", ".aif", ".aiff", ".aifc", ".flac", ".m4a", ".caf", ".mp3", ".ogg", ".opus"),
    "pack": (".zip",),
}
_NOT_TEXT = re.compile(r"[\ud800-\udfff]")


def list_folder(request: Json) -> Folder:
    asked = validate(ListFolder, request)
    places = _places()
    folder = user_path(asked.path or places[0].path, Path.home())
    found: list[os.DirEntry[str]] = []
    fault = None
    try:
        found = _wanted(folder, asked)
    except (OSError, ValueError) as error:
        fault = f"This folder cannot be read: {_cause(error)}."
    return Folder(
        path=str(folder),
        parent=None if folder.parent == folder else str(folder.parent),
        entries=[_described(entry) for entry in found[:MOST_ENTRIES]],
        left_out=max(0, len(found) - MOST_ENTRIES),
        fault=fault,
        places=places,
    )


def choose_path(request: Json) -> ChosenPath:
    asked = validate(ChoosePath, request)
    start = Path(asked.folder) if asked.folder else Path.home()
    path = user_path(asked.path, start)
    if not os.path.lexists(path):
        path = user_path(_unwrapped(asked.path), start)
    try:
        is_folder = stat.S_ISDIR(path.stat().st_mode)
    except (OSError, ValueError) as error:
        message = f"{one_line(str(path))} cannot be opened: {_cause(error)}."
        raise HitpointError("not_found", message, "/path", "Check the path, or choose from the list.") from error
    if ".." in path.parts:
        path = path.resolve()
    if not is_folder:
        state.put(_LAST_FOLDER, str(path.parent))
    return ChosenPath(path=str(path), is_folder=is_folder)


def _unwrapped(pasted: str) -> str:
    """File managers copy a path in quotes, or as an address."""
    text = pasted.strip().strip("\"'")
    return url2pathname(text.removeprefix("file://")) if text.startswith("file:///") else text


def _cause(error: OSError | ValueError) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


def _wanted(folder: Path, asked: ListFolder) -> list[os.DirEntry[str]]:
    suffixes = tuple(suffix for kind in asked.kinds for suffix in _SUFFIXES[kind])
    search = folded(asked.search)
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    of_kind = [entry for entry in visible if entry.name.lower().endswith(suffixes) or _is_folder(entry)]
    found = [entry for entry in of_kind if not search or search in folded(entry.name)]
    return sorted(found, key=lambda entry: (not _is_folder(entry), _in_order(entry.name)))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):
        return entry.is_dir()
    return False


def _in_order(name: str) -> str:
    """`cut9` comes before `cut10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def _described(entry: os.DirEntry[str]) -> FolderEntry:
    size = modified = None
    is_folder = _is_folder(entry)
    with suppress(OSError, ValueError, OverflowError):  # A link may lead nowhere, and a date may be out of range.
        status = entry.stat()
        size = None if is_folder else status.st_size
        modified = datetime.fromtimestamp(status.st_mtime, UTC)
    return FolderEntry(
        name=one_line(_NOT_TEXT.sub("\N{REPLACEMENT CHARACTER}", entry.name)),
        path=None if _NOT_TEXT.search(entry.path) else entry.path,
        is_folder=is_folder,
        bytes=size,
        modified=modified,
    )


def _places() -> list[Place]:
    """Those that exist. The first is where the chooser opens."""
    home = Path.home()
    folders = {
        "Last folder": state.get(_LAST_FOLDER) or "",
        "Home": str(home),
        "Desktop": platformdirs.user_desktop_dir(),
        "Movies": platformdirs.user_videos_dir(),
        "Downloads": platformdirs.user_downloads_dir(),
        "Documents": platformdirs.user_documents_dir(),
        **_drives(home),
    }
    usable = {name: path for name, path in folders.items() if not _NOT_TEXT.search(path)}
    return [Place(name=name, path=path) for name, path in usable.items() if os.path.isdir(path)]  # noqa: PTH112 (Path's may raise)


def _drives(home: Path) -> dict[str, str]:
    if os.name == "nt":
        return {f"{letter}:": f"{letter}:\\" for letter in "CDEFGHIJKLMNOPQRSTUVWXYZ"}
    return {"Volumes": "/Volumes", "Drives": f"/media/{home.name}", "This computer": "/"}
