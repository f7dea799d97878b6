"""Tells a sheet from another by its cues. A conform, or a change of gain or finish, leaves a cue's mark as it is."""

import hashlib
import json
from collections import Counter
from pathlib import PureWindowsPath

from ..schema.base import Json
from ..schema.cue_sheet import SOURCES, Cue

_KEYS = tuple(key for key in (*SOURCES, "kind") if key != "audio_path")


def cue_marks(cues: list[Cue]) -> list[str]:
    return [mark_of(vars(cue)) for cue in cues]


def mark_of(cue: Json) -> str:
    file = PureWindowsPath(cue["audio_path"]).name if cue.get("audio_path") else None
    sources = {key: cue[key] for key in _KEYS if cue.get(key) is not None}
    about = [cue.get("id") or cue.get("name"), file, sources]
    return hashlib.sha256(json.dumps(about, sort_keys=True).encode()).hexdigest()[:10]


def is_same_sheet(marks: list[str], others: list[str]) -> bool:
    """Whether most of the two sheets' cues are in both."""
    shared = (Counter(marks) & Counter(others)).total()
    return 2 * shared > (len(marks) + len(others)) / 2
