"""Tells a sheet from another by its cues. A conform, or a change of gain or finish, leaves a cue's mark as it is."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Sequence

from ..schema.cue_sheet import SOURCES, Cue
from ..schema.packed import unmarked

_KEYS = tuple(key for key in (*SOURCES, "kind") if key != "audio_path")


def cue_marks(cues: list[Cue]) -> list[str]:
    return list(map(_mark, cues))


def _mark(cue: Cue) -> str:
    file = (cue.audio_path or "").replace("\\", "/").rpartition("/")[2]
    named = {key: value for key in _KEYS if (value := getattr(cue, key)) is not None}
    sources = sorted((named | {key: unmarked(named[key]) for key in named.keys() & {"style", "sample_id"}}).items())
    return hashlib.sha256(ascii([cue.id or cue.name, file, sources]).encode()).hexdigest()[:10]


def is_same_sheet(marks: Sequence[Hashable], others: Sequence[Hashable]) -> bool:
    """Whether most of the two sheets' cues are in both."""
    shared = (Counter(marks) & Counter(others)).total()
    return 2 * shared > (len(marks) + len(others)) / 2
