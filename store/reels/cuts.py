"""Cuts, kept clip by clip, so that a reel needs no file to know its picture."""

import hashlib
import json
import sqlite3
import zlib
from fractions import Fraction
from typing import Any

from ...schema.base import Json
from ...schema.errors import HitpointError
from ...schema.reels import CutRef
from ...schema.text import quoted
from ...timeline.cut import Cut
from ...timeline.layers import rejoined
from ...timeline.shot import Shot
from ...timeline.timecode import RATES
from ..database import run, transaction

_FORMAT = 2
"""Version 1 is a list: name, rate, start, stop, the top picture, and the picture under it."""


def keep(*cuts: Cut) -> list[str]:
    texts = [json.dumps(_record(cut)).encode() for cut in cuts]
    with transaction() as db:
        return [keep_in(db, cut.name, text) for cut, text in zip(cuts, texts, strict=True)]


def keep_in(db: sqlite3.Connection, name: str, text: bytes) -> str:
    row = (id_of(text), name, zlib.compress(text, 1))
    db.execute("INSERT OR IGNORE INTO cuts (cut_id, name, record) VALUES (?, ?, ?)", row)
    return row[0]


def id_of(text: bytes) -> str:
    return f"cut-{hashlib.sha256(text).hexdigest()[:16]}"


def text_of(cut_id: str) -> bytes:
    return zlib.decompress(_column("record", cut_id))


def get(cut_id: str) -> Cut:
    return parsed(text_of(cut_id))


def parsed(text: bytes) -> Cut:
    record = json.loads(text)
    if isinstance(record, list):
        name, rate, start, stop, top, covered = record
        return Cut(name, RATES[rate], start, stop, rejoined(_shots(top), _shots(covered)))
    if record["format_version"] > _FORMAT:
        raise HitpointError("invalid_request", "The cut was stored by a later Hitpoint.", hint="Upgrade Hitpoint.")
    return Cut(
        record["name"],
        RATES[record["rate"]],
        record["start"],
        record["stop"],
        _shots(record["clips"]),
        sound_stop=record["sound_stop"],
        track_names=dict(record["track_names"]),
        multicams={name: _shots(rows) for name, rows in record["multicams"].items()},
        movie=record.get("movie", ""),
        is_list=record.get("is_list", True),
    )


def reference(cut_id: str | None) -> CutRef | None:
    return CutRef(cut_id=cut_id, name=_column("name", cut_id)) if cut_id else None


def _column(name: str, cut_id: str) -> Any:
    if rows := run(f"SELECT {name} FROM cuts WHERE cut_id = ?", cut_id):
        return rows[0][0]
    raise HitpointError("not_found", f"There is no cut {quoted(cut_id)}.", hint="A conform's result has its cuts' ids.")


def _record(cut: Cut) -> Json:
    return {
        "format_version": _FORMAT,
        "name": cut.name,
        "rate": cut.rate.name,
        "start": cut.start,
        "stop": cut.stop,
        "clips": _rows(cut.clips),
        "sound_stop": cut.sound_stop,
        "track_names": list(cut.track_names.items()),
        "multicams": {name: _rows(clips) for name, clips in cut.multicams.items()},
    } | ({"movie": cut.movie, "is_list": cut.is_list} if cut.movie else {})


def _rows(shots: list[Shot]) -> list[Any]:
    return [
        [
            shot.start,
            shot.stop,
            shot.source_in.as_integer_ratio(),
            shot.speed.as_integer_ratio(),
            shot.name,
            shot.reel,
            shot.file,
            shot.tail,
            shot.exact,
            shot.track,
            shot.matter,
            shot.passed_over,
        ]
        for shot in shots
    ]


def _shots(rows: list[Any]) -> list[Shot]:
    return [Shot(start, stop, Fraction(*source), Fraction(*speed), *rest) for start, stop, source, speed, *rest in rows]
