"""The records in the pack of a sheet, a reel or a show. They owe nothing to the store's tables, and outlast them."""

import hashlib
import json
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat, PositiveInt

from .base import Json, Name, Record
from .changes import EarlierDelivery
from .samples import Category
from .take import Take

PROJECT = "project.json"
PROJECT_FORMAT = 1
MARK = "@"
"""Stands between the name of a style or a sample and the digest of what it was where it was packed."""
MISSING = f"{MARK}missing"
"""Marks one that could not be packed, so that another home's of that name does not stand in for it."""

_Version = Annotated[int, Field(ge=1, le=2**31)]


def short_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def unmarked(name: str) -> str:
    return name.partition(MARK)[0]


def marked(name: str, content: Any) -> str:
    return f"{unmarked(name)}{MARK}{short_digest(content)}"


class PackedSounds(Record):
    """What a sheet's `from_pack` stands for."""

    takes: dict[str, str] = {}  # noqa: RUF012
    """The id of the take that each described sound had, by its identity."""
    styles: dict[str, str] = {}  # noqa: RUF012
    """The marked name of each style that a placed take was made in."""
    delivery: EarlierDelivery | None = None
    """What the mixer holds of a sheet. A reel has that among its records."""
    before_conform: Json | None = None

    @property
    def pack_id(self) -> str:
        """Fields at their defaults are left out, so that new ones can be added."""
        return short_digest(self.model_dump(mode="json", exclude_defaults=True))


class PackedTake(Record):
    take: Take
    favorite: bool
    cue_names: list[str]


class PackedSample(Record):
    name: str
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    sync_s: FiniteFloat | None
    category: Category


class PackedStep(Record):
    version: _Version
    live_since: _Version | None
    target: _Version | None
    kind: Literal["create", "edit", "undo", "redo"]
    author: str
    created: float = Field(ge=0, le=1e11)
    label: str
    reason: str | None
    diff: list[str]
    changes: list[tuple[str, Any, Any]]
    cut: str | None
    standing: dict[str, int] | None
    reverses: dict[str, list[int]] | None
    restores: _Version | None

    @property
    def stamp(self) -> tuple[object, ...]:
        """The same on every home. Its changes are not, because they name files."""
        return self.version, self.created, self.author, self.kind, self.label


class PackedRecord(Record):
    kind: str
    name: str
    record: Json


class PackedReel(Record):
    name: Name
    author: str
    cells: Json
    steps: list[PackedStep] = Field(min_length=1)
    records: list[PackedRecord]
    exchanged: list[str]
    """The digest of each state of a record that has been packed or unpacked. It tells which home changed a record."""
    sample_rate: PositiveInt = 48000
    """The rate that it has if its timeline states none."""


class Project(Record):
    """Its paths are those of `files` and `absent`, from the folder that it is unpacked into."""

    format_version: int = PROJECT_FORMAT
    name: Name
    sheets: list[str]
    show: str | None
    reels: list[PackedReel]
    sounds: dict[str, PackedSounds]
    takes: list[PackedTake]
    """Each after its parent."""
    styles: dict[str, dict[str, Json]]
    """By its marked name, a style's table and those of the user's styles that it is based on."""
    samples: dict[str, PackedSample]
    scores: dict[str, Json]
    cuts: list[str]
    fingerprints: list[str]
    files: list[str]
    absent: dict[str, int | None]
    """The movies that were left out and the files that were gone, each with its size if that is known."""
