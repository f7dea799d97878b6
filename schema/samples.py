"""The sample library: the user's own sound files, measured once."""

from typing import Annotated, Literal

from pydantic import Field

from .base import NUMERIC, Quoting, Record, Request, spelt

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


class Measures(Record):
    """Of one file. Times are seconds from its first sample. All but `length_s` and `hits` are of its first hit."""

    length_s: float
    hit_s: float
    """The start of the first strong attack; for a sound with none, the top of its swell."""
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


class Folder(Request):
    path: str = Field(min_length=1, max_length=4096, description="A folder of sound files.")


class Scan(Request):
    path: str | None = Field(None, min_length=1, max_length=4096, description="One folder that was added; else all.")


class SetSample(Request):
    sample_id: str = Field(max_length=64)
    category: Annotated[Category | Literal["auto"] | None, spelt(str.lower)] = None
    tags: list[Annotated[str, Field(min_length=1, max_length=60)]] | None = Field(None, max_length=40)
    favorite: bool | None = None
    excluded: bool | None = Field(None, description="Never pick it for a build.")
    sync_s: Annotated[float, Field(ge=0, le=10**4), NUMERIC] | Literal["auto"] | None = None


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
    """It has no clear attack and no sync point, so `hit_s` is the top of a swell."""
    brightness: Literal["dark", "balanced", "bright"] | None
    sample_rate: int
    channels: int
    available: bool


class SampleList(Quoting):
    samples: list[SampleRow]
    total: int
    offset: int
