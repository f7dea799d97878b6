"""Reads the cut that a request names."""

from dataclasses import replace

from ...schema.base import Request
from ...schema.errors import blaming
from ...store.handovers import document
from ...timeline.cut import Cut
from ...timeline.cuts import read_cut
from ...timeline.timecode import FrameRate


def named_cut(request: Request, key: str, rate: FrameRate | None) -> Cut:
    path = document(request, key, f"{key}_id")
    with blaming(f"/{key}"):
        return replace(read_cut(path, rate), name=path.stem)
