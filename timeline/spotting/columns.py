"""What the headings of a spreadsheet, or of a Resolve, Premiere, Reaper or Audition list, stand for."""

import re
from typing import Any

from ...schema.cue_sheet import Cue
from ...schema.finish import Finish
from ...schema.sound import Controls
from ...schema.text import folded
from .times import TIMECODE, Unit, is_time

UNITS: tuple[Unit, ...] = ("samples", "timecode", "seconds", "frames", "time")
"""The position columns. Where a row fills several, the first of these counts."""

# Where two headings mean the same, the earlier one here is used.
_EVERYDAY = {
    "samples": "at samples, samples",
    "timecode": "at timecode, record in, rec in, record tc, timecode, time code, tc, tc in, in tc, timecode in, "
    "start tc, tc start, start timecode, hit tc, smpte",
    "seconds": "at seconds, seconds, secs, sec, time s, time sec, time seconds, start s, start seconds",
    "frames": "at frame, frame, frames, frame number",
    "time": "start, in, time, start time, time in, in point, position, at, timestamp",
    "id": "id, cue id, cue #, cue no, cue number",
    "number": "#, no, nr, number",
    "name": "name, cue name, marker name, cue, marker, label, title, event",
    "direction": "direction, sound, sound description, sfx, fx, effect, sound effect, prompt, description, desc",
    "note": "notes, note, comments, comment, marker notes, marker note, text, action",
    "gain_db": "gain, level, level db, volume, volume db, db",
    "whoosh_s": "whoosh",
    "take_id": "take id",
    "audio_path": "audio file, audio, sound file, file",
    "fps": "fps, frame rate, framerate",
    "time_format": "time format",
}
_AUDIO_FILE = re.compile(
    r"\.(wave?|bwf|bw64|rf64|w64|aif[fc]?|caf|flac|mp[123a]|ogg|oga|opus|m4a|aac|wv|amb|au|snd|voc|sph|iff|8?svx)$",
    re.IGNORECASE,
)
_REVIEW = {"commenter", "reviewer", "reply"}
"""Headings of the comments that review sites export."""
_PREMIERE = ("name", "note", "time", None, None, None)


def _plain(heading: str) -> str:
    return "".join(re.findall(r"[^\W_]|#", folded(heading[:60])))


def _meanings() -> dict[str, str]:
    meanings = {_plain(heading): key for key, headings in _EVERYDAY.items() for heading in headings.split(",")}
    groups: dict[str, Any] = {"finish": Finish, "controls": Controls}
    for group, model in groups.items():
        meanings |= {_plain(front + key): f"{group}.{key}" for key in model.model_fields for front in (group, "")}
    return {_plain(key): key for key in Cue.model_fields if key not in (*groups, "at_bar")} | meanings


_MEANINGS = _meanings()
_PREFERENCE = [_plain(heading) for headings in _EVERYDAY.values() for heading in headings.split(",")]


def columns_of(headings: list[str], below: list[str]) -> dict[str, int]:
    """The column of each meaning; empty unless this is a header row. `below` is the next row."""
    if any(map(is_time, headings)):
        return {}
    plain = [_plain(heading) for heading in headings]
    if _is_premiere(plain, below):
        return {"name": 0, "note": 1, "timecode": 2}
    known = [index for index, heading in enumerate(plain) if heading in _MEANINGS]
    known.sort(key=lambda index: _PREFERENCE.index(plain[index]) if plain[index] in _PREFERENCE else -1)
    columns: dict[str, int] = {}
    for index in known:
        columns.setdefault(_MEANINGS[plain[index]], index)
    if "markertype" in plain and "time" in columns:  # Premiere, with its ruler in frames
        columns["frames"] = columns.pop("time")
    if "sourcein" in plain:  # In an edit index these are the clip's, not the timeline's.
        columns = {key: index for key, index in columns.items() if key in (*UNITS, "name", "note", "direction")}
    if {"markertype", "timeformat"} & set(plain) and "description" in plain and "note" not in columns:
        columns["note"] = plain.index("description")
        columns = {key: index for key, index in columns.items() if (key, index) != ("direction", columns["note"])}
    return columns if any(unit in columns for unit in UNITS) else {}


def fitted(columns: dict[str, int], headings: list[str], body: list[list[str]]) -> dict[str, int]:
    """The columns, but for those whose everyday heading means something else in this list."""
    plain = [_plain(heading) for heading in headings]
    columns = dict(columns)
    is_review = not _REVIEW.isdisjoint(plain) and "note" in columns
    if "audio_path" in columns and plain[at := columns["audio_path"]] in ("file", "audio"):
        names_sounds = any(_AUDIO_FILE.search(cells[at]) for cells in body if at < len(cells))
        if is_review or not names_sounds:
            del columns["audio_path"]
        if plain[at] == "audio" and not names_sounds:
            columns.setdefault("direction", at)
    if {"reply", "resolved"} <= set(plain) and "name" in columns and plain[columns["name"]] == "name":
        del columns["name"]  # The commenter's
    return columns


def track_column(headings: list[str]) -> int | None:
    """Where Resolve's edit index names each row's track."""
    plain = [_plain(heading) for heading in headings]
    return plain.index("v") if {"v", "sourcein"} <= set(plain) else None


def _is_premiere(plain: list[str], below: list[str]) -> bool:
    """Its headings are in the user's language, so it is known by its shape: two texts, in, out, duration, type."""
    return (
        [bool(heading) for heading in plain[:7]] in ([True] * 6, [True] * 6 + [False])
        and sum(bool(TIMECODE.fullmatch(cell)) for cell in below[2:5]) == 3
        and not any(map(TIMECODE.fullmatch, below[:2] + below[5:]))
        and all(
            heading == "description" or _MEANINGS.get(heading) in (None, meaning)
            for heading, meaning in zip(plain, _PREMIERE, strict=False)
        )
    )
