"""Saves a sheet as a new file. A changed YAML sheet keeps its comments, order and layout."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ..schema.errors import HitpointError
from ..schema.paths import is_midi_name, user_path
from ..schema.sheet_file import read_document, read_stream
from ..schema.text import escaped_json, numbered
from .service import Json

SHEET_SUFFIXES = (".yaml", ".yml", ".json")
_WIDE = 4096
_TOP_KEYS = ("name", "picture", "picture_id", "markers", "defaults", "since", "keep_gain")
"""Those that a conform, or a mixer's session, may change."""
_PATCHED_IN_PLACE = ("starts", "ends", "layers")
_UNMARKED = {"enabled": True, "was": None}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?")
_HEADER = re.compile(r"(?:[ \t]*(?:[#%].*)?\n)*---.*\n")
"""ruamel.yaml drops what stands above a `---`."""
_Paths = dict[int | None, str]
"""A cue's files, by the index of their layer. None is its own."""


def save_new(path: Path, content: str | bytes) -> Path:
    """Under the name, or else the first free `name 2`, `name 3`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        names = map(path.with_name, numbered(path.stem, path.suffix))
        with (free := next(name for name in names if not name.exists())).open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        message = f"Cannot write {path}: {error.strerror}."
        raise HitpointError("exports_unavailable", message, hint="Choose another place with `--out`.") from error
    return free.absolute()


def fresh_text(sheet: Json, suffix: str) -> str:
    if suffix.lower() == ".json":
        return escaped_json(json.dumps(sheet, ensure_ascii=False, indent=2)) + "\n"
    import yaml

    return yaml.safe_dump(sheet, allow_unicode=True, sort_keys=False, default_flow_style=None, width=_WIDE)


def changed_text(original: Path, before: Json, after: Json, target: Path, left: Collection[int] = ()) -> str:
    """The text of `original`, which reads as `before`, with the changes that make it `after`.

    `left` has the indexes of the cues that it no longer has. Those that it has gained are its last.
    """
    from ruamel.yaml import YAMLError

    as_written = read_document(original).written
    written = [_paths(cue, str) for cue in as_written["cues"]]
    picture = as_written.get("picture")
    if after.get("picture") != before.get("picture"):
        new_picture = after.get("picture") and nearby(target.parent, Path(after["picture"]))
    else:
        new_picture = picture and _seen_from(target.parent, picture, original.parent)
    stayed = [cue for index, cue in enumerate(as_written["cues"]) if index not in left]
    moved = [_paths(cue, lambda path: _seen_from(target.parent, path, original.parent)) for cue in stayed]
    moved += [{}] * (len(after["cues"]) - len(moved))
    after = with_nearby_paths(after, target.parent)
    before = _with_paths(before, written, picture)
    after = _with_paths(after, moved, new_picture)
    if (midi := _midi(as_written)) and _midi(after):
        before = _with_midi(before, midi)
        after = _with_midi(after, _seen_from(target.parent, midi, original.parent))
    if original.suffix.lower() == ".json" or target.suffix.lower() == ".json":
        return fresh_text(after, target.suffix)
    try:
        text = _patched(original.read_bytes(), before, after, left)
        if _as_read(text, after, target) == _as_read(fresh_text(after, ".yaml"), after, target):
            return text
    except (YAMLError, HitpointError, LookupError, TypeError, ValueError):
        pass
    print("The sheet's comments could not be kept: its cues may share times through YAML anchors.", file=sys.stderr)
    return fresh_text(after, target.suffix)


def with_nearby_paths(sheet: Json, folder: Path) -> Json:
    """For a sheet that is saved in `folder`."""
    paths = [_paths(cue, lambda path: nearby(folder, Path(path))) for cue in sheet["cues"]]
    picture = sheet.get("picture") and nearby(folder, Path(sheet["picture"]))
    if midi := _midi(sheet):
        sheet = _with_midi(sheet, nearby(folder, Path(midi)))
    return _with_paths(sheet, paths, picture)


def with_numbers(value: Any) -> Any:
    """YAML is read as text, so a number that goes into another file would come out in quotes."""
    if isinstance(value, dict):
        return {key: with_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(with_numbers, value))
    number = json.loads(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value
    return number if str(number) == value else value


def _paths(cue: Json, change: Callable[[str], str]) -> _Paths:
    sources = {None: cue} | dict(enumerate(cue.get("layers") or ()))
    return {layer: change(path) for layer, source in sources.items() if (path := source.get("audio_path"))}


def _with_own_paths(cue: Json, paths: _Paths) -> Json:
    def with_path(source: Json, layer: int | None) -> Json:
        return source | {"audio_path": paths[layer]} if layer in paths else source

    layers = [with_path(layer, number) for number, layer in enumerate(cue.get("layers") or ())]
    return with_path(cue, None) | ({"layers": layers} if layers else {})


def _with_paths(sheet: Json, paths: list[_Paths], picture: str | None) -> Json:
    cues = [_with_own_paths(cue, own) for cue, own in zip(sheet["cues"], paths, strict=True)]
    return sheet | {"cues": cues} | ({"picture": picture} if picture else {})


def _midi(sheet: Json) -> str | None:
    """The path of the file that gives its tempo."""
    tempo = sheet.get("timeline", {}).get("tempo")
    first = tempo[0] if tempo and isinstance(tempo, list) else tempo
    return first.get("midi") if isinstance(first, dict) else first if is_midi_name(first) else None


def _with_midi(sheet: Json, path: str) -> Json:
    tempo = sheet["timeline"]["tempo"]
    if isinstance(tempo, list):
        tempo = [tempo[0] | {"midi": path}]
    else:
        tempo = tempo | {"midi": path} if isinstance(tempo, dict) else path
    return sheet | {"timeline": sheet["timeline"] | {"tempo": tempo}}


def nearby(folder: Path, path: Path) -> str:
    """A file for a sheet in `folder`: relative, unless the two have no more than the disk's root in common."""
    if folder.resolve().parts[:2] != path.parent.resolve().parts[:2]:
        return str(path)
    return _seen_from(folder, path.name, path.parent)


def _seen_from(folder: Path, path: str, origin: Path) -> str:
    """A path that was written in `origin`, for a sheet in `folder`. A relative one stays relative."""
    folder = folder.resolve()
    origin = origin.resolve()
    if folder == origin or user_path(path).is_absolute():
        return path
    if folder.anchor != origin.anchor:
        return str(origin / path)
    return (Path(os.path.relpath(origin, folder)) / path).as_posix()


def _patched(content: bytes, before: Json, after: Json, left: Collection[int]) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.comments import CommentedMap

    editor = YAML()
    text = io.StringIO()
    editor.preserve_quotes = True
    editor.width = _WIDE
    source = content.decode("utf-16" if content.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig")
    newline = "\r\n" if "\r\n" in source else "\n"
    source = source.replace("\r\n", "\n")
    header = match[0] if (match := _HEADER.match(source)) else ""
    document = editor.load(source[len(header) :])
    dash = max(0, document["cues"].lc.col) if not document["cues"].fa.flow_style() else 2
    inner = 2 if document["timeline"].fa.flow_style() else document["timeline"].lc.col
    editor.indent(mapping=inner, sequence=dash + 2, offset=dash)
    document.pop("idempotency_key", None)
    tops = [{key: sheet[key] for key in _TOP_KEYS if key in sheet} for sheet in (before, after)]
    pairs = [(document, *tops), (document["timeline"], before["timeline"], after["timeline"])]
    stayed = [cue for index, cue in enumerate(before["cues"]) if index not in left]
    for index in sorted(left, reverse=True):
        del document["cues"][index]
    for _ in after["cues"][len(stayed) :]:
        document["cues"].append(CommentedMap())
        document["cues"][-1].fa.set_flow_style()
        stayed.append({})
    for node, old, new in [*pairs, *zip(document["cues"], stayed, after["cues"], strict=True)]:
        _patch_node(node, old, new)
    # What a conform put on one cue must not reach the cues that merge from it.
    for node, new in zip(document["cues"], after["cues"], strict=True):
        for base in (merged[1] if isinstance(merged, tuple) else merged for merged in node.merge):
            node.update({key: value for key, value in _UNMARKED.items() if key in base and key not in new})
    editor.dump(document, text)
    return (header + text.getvalue()).replace("\n", newline)


def _patch_node(node: Any, old: Json, new: Json) -> None:
    from ruamel.yaml.comments import CommentedMap, CommentedSeq

    for key in old.keys() - new.keys():
        del node[key]
    for key, value in new.items():
        if old.get(key) == value:
            continue
        if tables := _own_tables(node, key, old.get(key), value):
            for table in tables:
                _patch_node(*table)
            continue
        value = with_numbers(value)
        if isinstance(value, list) and isinstance(node.get(key), list):
            node[key][:] = value
            continue
        if isinstance(value, dict | list):
            value = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
            value.fa.set_flow_style()
        if key in node or node.fa.flow_style():
            node[key] = value
        else:
            node.insert(min(1, len(node)), key, value)  # At the end, it would come after the next cue's comment.


def _own_tables(node: Any, key: str, old: Any, new: Any) -> list[tuple[Any, Json, Json]]:
    """An edge, or each layer, with its old and new keys. Empty if another cue may share it through an anchor."""
    inner = dict(node.non_merged_items()).get(key)
    if key not in _PATCHED_IN_PLACE or not (inner and old and new):
        return []
    tables = list(zip(inner, old, new, strict=True)) if key == "layers" else [(inner, old, new)]
    return [] if any(table.anchor.value for table, _, _ in tables) else tables


def _as_read(text: str, sheet: Json, path: Path) -> Json:
    data = read_stream(io.BytesIO(text.encode()), is_json=False, folder=path.absolute().parent).data
    cues = [{"enabled": "true", "was": None} | cue for cue in data["cues"]]
    return {"name": sheet.get("name")} | data | {"cues": cues}
