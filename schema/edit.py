"""Changes to a sound that exists, made before it is placed."""

from typing import Annotated

from pydantic import Field

from .base import NUMERIC, Request
from .times import Seconds


class Edit(Request):
    in_s: Seconds | None = None
    out_s: Seconds | None = None
    hit: Annotated[int, Field(ge=1, le=10_000), NUMERIC] | None = Field(None, description="Of a file's hits, from 1.")
    reverse: bool = False
    semitones: Annotated[float, Field(ge=-24, le=24), NUMERIC] = 0.0
    stretch: Annotated[float, Field(ge=0.25, le=4), NUMERIC] = Field(1.0, description="2 is twice as long.")
    fade_in_s: Seconds | None = None


UNEDITED = Edit.model_validate({})
