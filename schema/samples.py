"""The sample library: the user's own sound files, measured once."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from .base import NUMERIC, Quoting, Record, Request, spelt
from .jobs import JobRequest

Category = Literal["whoosh", "riser", "sub", "crack", "body", "full", "debris", "other"]
CATEGORY_NAMES: dict[Category, str] = {
    "whoosh": "Whoosh",
    "riser": "Riser",
    "sub": "Sub / boom",
    "crack": "Crack / transient",
    "body": "Body / impact",
    "full": "Full hit",
    "debris": "Debris / tail",
    "other": "Other",
}
SCAN_VERSION = 2
"""Raise it when a scan would find another HIT or other words in the same file. Older rows are then measured again."""


class SampleMeasures(Record):
    """Of one file. Times are seconds from its first sample. All but `length_s` and `hits` are of its first hit."""

    length_s: float
    hit_s: float
    """The start of the main attack; for a sound with none, the top of its swell."""
    clear_attack: bool
    full_s: float
    """When it reaches full level: the point of a whoosh or riser that lands on a HIT."""
    start_s: float
    """Where the silence in front ends."""
    end_s: float
    """Where the first hit has died away, or the next one starts."""
    hits: int
    tail_s: float
    """From the HIT until it stays 40 dB down."""
    brightness_hz: float
    low_share: float
    """Of its energy, under 120 Hz; 0 to 1."""
    doubtful: bool = False
    """Another part of the file may be its main attack."""
    scan_version: int = 1

    @property
    def outdated(self) -> bool:
        return self.scan_version < SCAN_VERSION


class Folder(Request):
    path: str = Field(min_length=1, max_length=4096, description="A folder of sound files.")


class AddFolder(JobRequest, Folder):
    pass


class Scan(JobRequest):
    path: str | None = Field(None, min_length=1, max_length=4096, description="One folder that was added; else all.")


class SetSample(Request):
    sample_id: str = Field(max_length=64, description="From list_takes, with scope samples.")
    category: Annotated[Literal[Category, "auto"] | None, spelt(str.lower)] = None
    tags: list[Annotated[str, Field(min_length=1, max_length=60)]] | None = Field(None, max_length=40)
    favorite: bool | None = None
    excluded: bool | None = Field(None, description="Never pick it for a build.")
    sync_s: Annotated[float, Field(ge=0, le=10**4), NUMERIC] | Literal["auto"] | None = None

    @field_validator("sync_s", mode="wrap")
    @classmethod
    def _one_fault(cls, value: object, handler: ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError("it must be seconds into the file, or auto") from None


class SampleRow(Record):
    sample_id: str
    name: str
    category: Category
    folder: str
    tags: list[str]
    favorite: bool
    excluded: bool
    length_s: float
    hit_s: float
    review: bool
    """It has no sync point, and `hit_s` is the top of a swell or may not be on its main attack."""
    brightness: Literal["dark", "balanced", "bright"] | None
    sample_rate: int
    channels: int
    available: bool


class SampleList(Quoting):
    samples: list[SampleRow]
    total: int
    offset: int
    notes: list[str] = []  # noqa: RUF012


class FolderRow(Record):
    path: str
    samples: int
    available: bool


class FolderList(Record):
    folders: list[FolderRow]


class Skipped(Record):
    path: str
    reason: str


class ScanResult(FolderList):
    type: Literal["scan"] = "scan"
    measured: int
    unchanged: int
    gone: int
    """Files that are no longer there. What the user set on them is kept, in case they come back."""
    skipped: list[Skipped]
    notes: list[str]
    flow_run_id: str


class Candidate(NamedTuple):
    """What a build needs to know to rank a sample."""

    key: int
    category: Category
    favorite: bool
    tail_s: float
    brightness_hz: float
    low_share: float
    length_s: float = 0.0


class Picked(Record):
    sample_id: str
    name: str
    category: Category
    path: Path
    version: tuple[int, int]
    """The size and modification time that it was measured at."""
    measures: SampleMeasures
    sync_s: float | None
