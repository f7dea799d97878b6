"""The text of a sheet or show file in a pack. It keeps the user's comments and order."""

import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML, YAMLError

from ...schema.base import Json
from ...schema.errors import HitpointError
from ...schema.sheet_file import read_document, read_stream

_WIDE = 4096


def text_of(sheet: Json, name: str, original: Path | None) -> bytes:
    if name.lower().endswith(".json"):
        return json.dumps(sheet, indent=2).encode() + b"\n"
    fresh = yaml.safe_dump(sheet, allow_unicode=True, sort_keys=False, default_flow_style=None, width=_WIDE).encode()
    if original:
        with suppress(YAMLError, HitpointError, LookupError, ValueError):
            edited = _edited(original, sheet)
            if _read(edited) == _read(fresh):  # An edit to an anchor also changes its aliases.
                return edited
    return fresh


def _edited(original: Path, sheet: Json) -> bytes:
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = _WIDE
    editor.indent(mapping=2, sequence=4, offset=2)
    document = editor.load(original.read_bytes())
    text = io.BytesIO()
    editor.dump(_changed(document, read_document(original).written, sheet), text)
    return text.getvalue()


def _changed(node: Any, old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - new.keys():
            del node[key]
        for key in (key for key in new if key not in old or old[key] != new[key]):
            node[key] = _changed(node.get(key), old.get(key), new[key])
        return node
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            node[index] = _changed(node[index], *pair)
        return node
    return node if old == new else new


def _read(text: bytes) -> Json:
    return read_stream(io.BytesIO(text), is_json=False, folder=Path()).written
