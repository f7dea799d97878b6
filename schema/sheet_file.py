"""Reads a sheet, or any tool's arguments, from JSON or YAML.

YAML scalars stay text, and the schema gives them their types. YAML's own guesses would read `10:00:02:00` as a
number in base 60, `010` as eight and `no` as false.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from os.path import isabs
from pathlib import Path
from typing import Any, BinaryIO

import yaml

from . import limits
from .errors import HitpointError
from .text import quoted

_PATHS, _HOLD_PATHS = (
    {"audio_path", "path", "old_cut", "new_cut", "cut"},
    {"cues", "sheet", "plan", "ops", "patch", "cue", "variations", "reels"},
)
_LEAD_TO_PATHS = _PATHS | _HOLD_PATHS
_NULLS = {"", "~", "null", "Null", "NULL"}


@dataclass
class Document:
    data: dict[str, Any]
    lines: dict[str, int] = field(default_factory=dict)
    """The line of each JSON pointer, for YAML."""


def read_sheet(path: Path) -> Document:
    """A sheet file, named after the file unless it has a name, with its paths made absolute."""
    document = read_document(path)
    if document.data.get("name") is None:
        document.data["name"] = path.stem[:80]
    return document


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            return read_stream(file, is_json=path.suffix.lower() == ".json", folder=path.absolute().parent)
    except OSError as error:
        raise _refusal(f"Cannot read {path}: {error.strerror}.", "Give the path of a JSON or YAML file.") from error


def read_stream(stream: BinaryIO, *, is_json: bool, folder: Path) -> Document:
    """Read a document whose relative paths start at `folder`."""
    content = stream.read(limits.SHEET_BYTES + 1)
    if len(content) > limits.SHEET_BYTES:
        raise _refusal(f"The file is over {limits.SHEET_BYTES // 10**6} MB.", "Check that it is a cue sheet.")
    lines: dict[str, int] = {}
    data = read_json(content, "file") if is_json else _YamlReader(lines).read(content)
    if not isinstance(data, dict):
        raise _refusal("The file does not hold keys and values.", "A sheet has `timeline` and `cues` at its top.")
    anchor_paths(data, folder)
    return Document(data, lines)


def anchor_paths(sheet: dict[str, Any], folder: Path) -> None:
    """Make the paths in a sheet, or in any tool's arguments, absolute. Nested values are replaced, not changed."""
    sheet.update(_anchored(sheet, folder))


def _anchored(value: Any, folder: Path, key: str = "") -> Any:
    if isinstance(value, dict):
        return value | {name: _anchored(value[name], folder, name) for name in value.keys() & _LEAD_TO_PATHS}
    if isinstance(value, list):
        return [_anchored(item, folder, "path" if key == "reels" else "") for item in value]
    if key in _PATHS and value and (isinstance(value, Path) or (isinstance(value, str) and not isabs(value))):  # noqa: PTH117
        path = Path(value)
        return str(folder / (path.expanduser() if path.parts[:1] == ("~",) else path))
    return value


def _refusal(message: str, hint: str, where: str = "") -> HitpointError:
    return HitpointError("invalid_request", message, where, hint)


def _too_deep(what: str = "file") -> HitpointError:
    return _refusal(f"The {what} is nested too deeply.", "Check that it is a cue sheet.")


def read_json(content: bytes, what: str) -> Any:
    """`what` names the text in messages."""
    try:
        data = json.loads(content, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError as error:
        raise _refusal(f"The {what} is not Unicode text (byte {error.start}).", "Save it as UTF-8.") from error
    except ValueError as error:
        raise _refusal(f"The {what} is not valid JSON: {error}.", "Check the commas and quotes there.") from error
    except RecursionError as error:
        raise _too_deep(what) from error
    level = [data]
    for _ in range(limits.SHEET_DEPTH):
        nested = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        level = [child for children in nested for child in children]
    if level:
        raise _too_deep(what)
    return data


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise _refusal(f"The key {quoted(key)} stands twice in one object.", "Keep one of them.")
        data[key] = value
    return data


class _YamlReader:
    def __init__(self, lines: dict[str, int]) -> None:
        self._lines = lines
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        self._events: Iterator[Any] = iter(())

    def read(self, content: bytes) -> Any:
        self._events = yaml.parse(content, Loader=yaml.CBaseLoader)
        try:
            starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
            documents = [value for _ in starts if (value := self._value(next(self._events), "", 0)) is not None]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else "?"
            raise _refusal(
                f"The file is not valid YAML at line {line}: {error.problem}.",
                "Indent with spaces, and put text that has a colon or starts with a symbol in quotes.",
            ) from error
        except yaml.YAMLError as error:
            raise _refusal(f"The file is not plain text: {str(error).splitlines()[0]}.", "Save it as UTF-8.") from error
        if len(documents) > 1:
            raise _refusal("The file holds more than one YAML document.", "Remove the `---` line between them.")
        return documents[0] if documents else None

    def _value(self, event: Any, where: str, depth: int) -> Any:
        if depth > limits.SHEET_DEPTH:
            raise _too_deep()
        line = self._lines.setdefault(where, event.start_mark.line + 1)
        before = self._values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _refusal(f"Line {line}: `*{event.anchor}` names no anchor.", "Put such text in quotes.", where)
            value, size = self._anchors[event.anchor]
            self._count(size)
            return value
        self._count(1)
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            raise _refusal(f"Line {line}: YAML reads {quoted(event.tag)} as a tag.", "Put the text in quotes.", where)
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, f"{where}/{i}", depth + 1) for i, item in enumerate(self._children())]
        else:
            value = self._mapping(where, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _mapping(self, where: str, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._children():
            key, line = str(self._value(event, where, depth)), event.start_mark.line + 1
            if key in own:
                hint = "Keep one of them. If a new cue starts there, put `- ` in front of it."
                raise _refusal(f"Line {line}: the key {quoted(key)} stands twice.", hint, f"{where}/{key}")
            self._lines[f"{where}/{key}"] = line
            own[key] = self._value(next(self._events), f"{where}/{key}", depth)
        bases = own.get("<<", [])
        bases = bases if isinstance(bases, list) else [bases]
        if not all(isinstance(base, dict) for base in bases):
            return own
        own.pop("<<", None)
        return {key: value for part in [*reversed(bases), own] for key, value in part.items()}

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > limits.SHEET_VALUES:
            hint = f"A sheet has at most {limits.CUES} cues."
            raise _refusal(f"The file holds more than {limits.SHEET_VALUES:,} values.", hint)
