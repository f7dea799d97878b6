"""Cuts, kept flattened, so that a reel needs no file to know its picture."""

import hashlib
import json
import zlib
from fractions import Fraction
from typing import Any

from ...schema.errors import HitpointError
from ...schema.reels import CutRef
from ...schema.text import quoted
from ...timeline.cut import Cut, Shot
from ...timeline.timecode import RATES
from ..database import transaction


def keep(*cuts: Cut) -> list[str]:
    texts = [
        json.dumps([c.name, c.rate.name, c.start, c.stop, _rows(c.shots), _rows(c.covered)]).encode() for c in cuts
    ]
    ids = [f"cut-{hashlib.sha256(text).hexdigest()[:16]}" for text in texts]
    rows = [(cut_id, cut.name, zlib.compress(text, 1)) for cut_id, cut, text in zip(ids, cuts, texts, strict=True)]
    with transaction() as db:
        db.executemany("INSERT OR IGNORE INTO cuts (cut_id, name, record) VALUES (?, ?, ?)", rows)
    return ids


def get(cut_id: str) -> Cut:
    name, rate, start, stop, shots, covered = json.loads(zlib.decompress(_column("record", cut_id)))
    return Cut(name, RATES[rate], start, stop, _shots(shots), _shots(covered), [], [])


def reference(cut_id: str | None) -> CutRef | None:
    return CutRef(cut_id=cut_id, name=_column("name", cut_id)) if cut_id else None


def _column(name: str, cut_id: str) -> Any:
    with transaction() as db:
        if row := db.execute(f"SELECT {name} FROM cuts WHERE cut_id = ?", (cut_id,)).fetchone():
            return row[0]
    raise HitpointError("not_found", f"There is no cut {quoted(cut_id)}.", hint="A conform's result has its cuts' ids.")


def _rows(shots: list[Shot]) -> list[Any]:
    return [
        [
            s.start,
            s.stop,
            s.source_in.as_integer_ratio(),
            s.speed.as_integer_ratio(),
            s.name,
            s.reel,
            s.file,
            s.tail,
            s.exact,
        ]
        for s in shots
    ]


def _shots(rows: list[Any]) -> list[Shot]:
    return [Shot(start, stop, Fraction(*source), Fraction(*speed), *rest) for start, stop, source, speed, *rest in rows]
