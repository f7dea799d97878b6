"""A group: the cues that share a stem and a set of named tracks."""

from typing import Annotated

from pydantic import Field

from .base import NUMERIC, Request

DEFAULT_GROUP = "Hits"


class Group(Request):
    gain_db: Annotated[float, Field(ge=-60, le=12), NUMERIC] = 0.0
