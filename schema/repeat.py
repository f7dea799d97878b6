"""A cue that is a pattern of strokes."""

from typing import Annotated

from pydantic import Field

from . import limits
from .base import NUMERIC, Request

UNITS = ("frames", "seconds", "beats")
_Interval = Annotated[float, Field(ge=0.001, le=10**5), NUMERIC]
_Frames = Annotated[float, Field(ge=1, le=10**5), NUMERIC]


class Repeat(Request):
    every_frames: _Frames | None = None
    every_seconds: _Interval | None = None
    every_beats: _Interval | None = None
    to_frames: _Frames | None = None
    to_seconds: _Interval | None = None
    to_beats: _Interval | None = None
    times: Annotated[int, Field(ge=1, le=limits.STROKES), NUMERIC] | None = Field(
        None, description="Default: until ends."
    )
    swell_db: Annotated[float, Field(ge=-60, le=60), NUMERIC] = Field(0.0, description="Last stroke over first.")
    vary: Annotated[float, Field(ge=0, le=1), NUMERIC] = Field(0.0, description="Strokes differ in level and tone.")
