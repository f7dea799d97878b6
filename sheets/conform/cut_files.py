"""Reads the cut that a request names."""

from dataclasses import replace

from ...schema.base import Request
from ...schema.errors import HitpointError
from ...store.handovers import document
from ...timeline.cut import Cut
from ...timeline.cuts import read_cut
from ...timeline.timecode import FrameRate


def named_cut(request: Request, key: str, rate: FrameRate | None) -> Cut:
    path = document(request, key, f"{key}_id")
    try:
        cut = read_cut(path, rate)
    except HitpointError as error:
        raise HitpointError(error.code, error.message, f"/{key}", error.hint) from None
    return replace(cut, name=path.stem)
