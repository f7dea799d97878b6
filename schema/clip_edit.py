"""What a DAW does to a clip: the last change to a cue's finished sound."""

from typing import Annotated, Literal

from pydantic import Field

from .base import NUMERIC, Request
from .times import Seconds

Curve = Literal["linear", "equal_power", "fast", "faster", "slow", "slower", "s", "steep_s"]
_Signed = Annotated[float, Field(ge=-86400, le=86400), NUMERIC]


class ClipEdit(Request):
    # Times count from the sync point, so an edit means the same wherever its cue is.
    shift_s: _Signed = 0.0
    in_s: _Signed | None = None
    out_s: _Signed | None = None
    fade_in_s: Seconds = 0.0
    fade_out_s: Seconds = 0.0
    curve_in: Curve = "linear"
    curve_out: Curve = "linear"
