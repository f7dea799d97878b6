"""Where a cue's sound starts or ends."""

from typing import Annotated

from pydantic import Field

from .base import Request
from .roles import Role
from .times import Count, Seconds


class Edge(Request):
    at_timecode: Annotated[str | None, Role.POSITION] = Field(None, max_length=40)
    at_seconds: Annotated[Seconds | None, Role.POSITION] = None
    at_frame: Annotated[Count | None, Role.POSITION] = None
    at_samples: Annotated[Count | None, Role.POSITION] = None
    at_bar: Annotated[str | None, Role.POSITION] = Field(None, max_length=40)
    cue: str | None = Field(None, min_length=1, max_length=64, description="At the cue with this id.")
