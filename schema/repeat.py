"""A cue that is a pattern of strokes."""

from typing import Annotated

from pydantic import Field

from .base import NUMERIC, Request

_Interval = Annotated[float, Field(gt=0, le=10**5), NUMERIC]


class Repeat(Request):
    every_frames: _Interval | None = None
    every_seconds: _Interval | None = None
    every_beats: _Interval | None = None
    to_frames: _Interval | None = None
    to_seconds: _Interval | None = None
    to_beats: _Interval | None = None
    times: Annotated[int, Field(ge=1), NUMERIC] | None = Field(None, description="Default: until ends.")
