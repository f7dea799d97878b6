"""Reads a sheet, or any tool's arguments, from JSON or YAML."""

from dataclasses import dataclass, field
from os.path import isabs
from pathlib import Path
from typing import Any, BinaryIO

from . import limits
from .errors import HitpointError
from .json_file import read_json, refusal
from .paths import is_midi_name, user_path

_PATHS = {"audio_path", "path", "old_cut", "new_cut", "cut", "picture", "old_picture", "new_picture", "midi", "since"}
"""Spelt out, as the command line starts without the models. A test checks that each key with `Role.PATH` is here."""
_HOLD_PATHS = {"cues", "layers", "sheet", "plan", "ops", "patch", "cue", "variations", "reels", "timeline", "tempo"}
_LEAD_TO_PATHS = _PATHS | _HOLD_PATHS
MOVIE_SUFFIXES = (".mov", ".qt", ".mp4", ".m4v", ".mxf", ".mkv", ".webm")


@dataclass
class Document:
    data: dict[str, Any]
    lines: dict[str, int] = field(default_factory=dict)
    """The line of each JSON pointer, for YAML."""
    written: dict[str, Any] = field(default_factory=dict)
    """The data with its paths as they are written."""


def read_sheet(path: Path) -> Document:
    """A sheet file, named after the file unless it has a name, with its paths made absolute."""
    document = read_document(path)
    if document.data.get("name") is None:
        document.data["name"] = path.stem[:80]
    return document


def read_document(path: Path) -> Document:
    path = user_path(path)
    if path.suffix.lower() in MOVIE_SUFFIXES:
        hint = "Name the cue sheet here. To make one from a movie, run `hitpoint import MOVIE -o SHEET.yaml`."
        raise refusal(f"{path.name} is a movie, and no cue sheet.", hint)
    try:
        with path.open("rb") as file:
            return read_stream(file, is_json=path.suffix.lower() == ".json", folder=path.absolute().parent)
    except OSError as error:
        message = f"Cannot read {path}: {error.strerror}."
        hint = "Give the path of a JSON or YAML file."
        raise HitpointError("not_found", message, hint=hint) from error


def read_stream(stream: BinaryIO, *, is_json: bool, folder: Path) -> Document:
    """Read a document whose relative paths start at `folder`."""
    content = stream.read(limits.SHEET_BYTES + 1)
    if len(content) > limits.SHEET_BYTES:
        raise refusal(f"The file is over {limits.SHEET_BYTES // 10**6} MB.", "Check that it is a cue sheet.")
    lines: dict[str, int] = {}
    if is_json:
        data = read_json(content, "file")
    else:
        from .yaml_file import YamlReader  # A tenth of a command's start.

        data = YamlReader(lines).read(content)
    if not isinstance(data, dict):
        raise refusal("The file does not hold keys and values.", "A sheet has `timeline` and `cues` at its top.")
    written = dict(data)
    anchor_paths(data, folder)
    return Document(data, lines, written)


def with_movie(sheet: dict[str, Any]) -> dict[str, Any]:
    markers = sheet.get("markers") or []
    return sheet | ({"markers": [*markers, "movie"]} if isinstance(markers, list) and "movie" not in markers else {})


def anchor_paths(sheet: dict[str, Any], folder: Path) -> None:
    """Make the paths in a sheet, or in any tool's arguments, absolute. Nested values are replaced, not changed."""
    sheet.update(_anchored(sheet, folder))


def _anchored(value: Any, folder: Path, key: str = "") -> Any:
    if isinstance(value, dict):
        return value | {name: _anchored(value[name], folder, name) for name in value.keys() & _LEAD_TO_PATHS}
    if isinstance(value, list):
        return [_anchored(item, folder, "path" if key == "reels" else "") for item in value]
    is_path = key in _PATHS or (key == "tempo" and is_midi_name(value))
    if is_path and value and (isinstance(value, Path) or (isinstance(value, str) and not isabs(value))):  # noqa: PTH117
        return str(user_path(value, folder))
    return value
