"""The tempo maps of MIDI files. A reel's is kept in the home, so that the reel does not need the file."""

import hashlib
import json
import sqlite3
import stat
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from ..schema import limits
from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError
from ..schema.own_file import OwnFile
from ..schema.tempo import TempoChange
from ..timeline.midi import Score, SmpteOffset, open_midi, score_of
from . import handovers, state

_FORMAT_VERSION = 1


def find(change: TempoChange) -> Score:
    """The score that a tempo's `midi` or `midi_id` names."""
    return _kept(change.midi_id) or _parsed(*_named(change))


def keep(change: TempoChange) -> str:
    """Returns the `midi_id` that finds it from now on, which is the file's SHA-256."""
    if change.midi_id and _kept(change.midi_id):
        return change.midi_id
    content, name = _named(change)
    midi_id = hashlib.sha256(content).hexdigest()
    state.put(f"score {midi_id}", json.dumps({"format_version": _FORMAT_VERSION} | asdict(_parsed(content, name))))
    return midi_id


def record_of(midi_id: str) -> Json:
    """Of a map that is kept."""
    return json.loads(state.get(f"score {midi_id}") or "")


def keep_in(db: sqlite3.Connection, midi_id: str, record: Json) -> None:
    state.add_in(db, f"score {midi_id}", json.dumps(record))


def read_midi(file: OwnFile) -> bytes:
    with file.discreetly():
        return _content(file.path)


def _named(change: TempoChange) -> tuple[bytes, str]:
    if change.midi_id:
        file = handovers.find(change.midi_id, "document")
    else:
        file = OwnFile(caller().own_path(change.midi or "", "midi_id"))
    return read_midi(file), file.name


def _content(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > limits.MIDI_BYTES:
            message = f"{path} is not a MIDI file of up to {limits.MIDI_BYTES // 10**6} MB."
            raise HitpointError("invalid_request", message, hint="Export only the tempo map, or fewer tracks.")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        hint = "A relative path starts at the sheet's own folder."
        raise HitpointError("not_found", f"Cannot read {path}: {reason}.", hint=hint) from error


@lru_cache(maxsize=4)
def _parsed(content: bytes, name: str) -> Score:
    """One request times its sheet several times, and a large file takes seconds to parse."""
    return score_of(open_midi(content, name), name)


def _kept(midi_id: str | None) -> Score | None:
    if not midi_id or not (text := state.get(f"score {midi_id}")):
        return None
    return score_in(json.loads(text))


def score_in(record: Json) -> Score:
    if record["format_version"] > _FORMAT_VERSION:
        raise HitpointError("store_unavailable", "A later Hitpoint stored this tempo map.", hint="Update Hitpoint.")
    tempos, meters = (tuple(map(tuple, record[key])) for key in ("tempos", "meters"))
    return Score(record["ticks_per_quarter"], tempos, meters, record["offset"] and SmpteOffset(*record["offset"]))
