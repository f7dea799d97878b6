"""Where a cue's sound starts or ends."""

from typing import Annotated, Any

from pydantic import Field, model_validator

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

    @model_validator(mode="before")
    @classmethod
    def _as_a_table(cls, value: Any) -> Any:
        if isinstance(value, str | int | float):
            raise ValueError("write it like {at_timecode: 01:00:08:00}, {at_seconds: 8} or {cue: ID}")
        return value
