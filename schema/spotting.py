"""`spot_picture`: a cue sheet from a movie."""

from typing import Annotated, Literal

from pydantic import Field

from . import limits
from .base import NUMERIC, Record, spelt
from .cue_sheet import FrameRate, Timecode
from .handover import AssetId, FileField
from .importing import Imported
from .jobs import JobRequest
from .tool import Tool


class SpotPicture(JobRequest):
    path: str | None = Field(None, min_length=1, max_length=4096, description="A movie or guide track.")
    asset_id: AssetId | None = None
    points: Annotated[Literal["cuts", "hits"], spelt(str.lower)] = "cuts"
    most: Annotated[int, Field(ge=1, le=limits.CUES), NUMERIC] | None = Field(None, description="Keep only this many.")
    fps: FrameRate = Field(None, description="For a guide track.")
    start_timecode: Timecode | None = Field(None, description="The track's start.")
    style: str | None = Field(None, max_length=100)


class Evidence(Record):
    kind: str
    """`transient`, `flash`, `sudden_motion`, `sudden_stop` or `cut`."""
    detail: str


class EditPointFound(Record):
    id: str
    """Its cue's."""
    timecode: str
    kind: str
    """Like `cut`, `dissolve`, `fade_in`, `fade_out`, `cut_to_black` or `title_card`."""
    frames: int
    """How long a dissolve or a fade takes, or a title card stays. 0 for a cut."""


class HitFound(Record):
    id: str
    """Its cue's."""
    timecode: str
    offset_ms: float
    rank: int
    """1 is the likeliest."""
    score: float
    """From 0 to 1. It orders the hits of one movie, and is no probability."""
    evidence: list[Evidence]


class Spotted(Imported):
    type: Literal["spotting"] = "spotting"
    points: list[EditPointFound] | list[HitFound]
    """One for each cue: cuts in order of time, and hits in order of rank."""


SPOTTING_TOOLS: tuple[Tool, ...] = (
    Tool(
        "spot_picture",
        SpotPicture,
        Spotted,
        "POST /spot",
        "Make a cue sheet from a movie: its cuts, dissolves, fades and title cards, or ranked suggestions for hits.",
        "adds",
        listed=False,
        files=(FileField("path", "asset_id", "document"),),
        handler="flows.spotting:spot_picture",
        check="sheets.spotting:check_spotting",
        label="sheets.spotting:job_label",
        title="Spot",
    ),
)
