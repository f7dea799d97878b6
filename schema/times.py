"""The field types of times in a sheet."""

from typing import Annotated

from pydantic import Field

from .base import NUMERIC

Timecode = Annotated[str, Field(max_length=40, description="HH:MM:SS:FF; drop frame has ; before the frames.")]
Count = Annotated[int, Field(ge=0, le=10**12), NUMERIC]
Seconds = Annotated[float, Field(ge=0, le=10**6), NUMERIC]
