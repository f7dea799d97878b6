"""Files that an agent hands over as bytes, because the service never opens a path that an agent names."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from .base import Record, Request

Purpose = Literal["cue", "reference", "document"]
AssetId = Annotated[str, Field(min_length=1, max_length=64, description="From handing a file over.")]


class Handover(Request):
    purpose: Purpose = "cue"
    name: str = Field("audio", max_length=255, description="The file's name.")


class HandedOver(Record):
    asset_id: str
    """The file's SHA-256."""
    source_id: str
    """The same id, under the name that a reference goes by."""
    name: str
    bytes: int


@dataclass(frozen=True)
class FileField:
    """An argument that is a path on the command line and over MCP, and an id over HTTP."""

    path: str
    id: str
    purpose: Purpose
    inside: tuple[str, ...] = ()
    """The keys that lead to the object, or the list of objects, that has it."""
