"""`get_frames`: a movie's frames, for an agent to look at."""

from typing import Annotated

from pydantic import Field

from . import limits
from .base import NUMERIC, Name, Quoting, Record, Request
from .cue_sheet import Timecode
from .handover import AssetId, FileField
from .library import Picture
from .tool import Tool, unlisted


class GetFrames(Request):
    path: str | None = Field(None, min_length=1, max_length=4096, description="A movie.")
    asset_id: AssetId | None = None
    reel: Name | None = Field(None, description="Or a stored reel, whose picture is shown.")
    timecodes: list[Timecode] = Field(
        [], max_length=limits.SHOWN_FRAMES, description="Without any, frames are spread over the whole movie."
    )
    around: Annotated[int, Field(ge=0, le=(limits.SHOWN_FRAMES - 1) // 2), NUMERIC] = Field(
        0, description="How many more frames to show on each side of each timecode."
    )
    step: Annotated[int, Field(ge=1, le=10**6), NUMERIC] = Field(1, description="Frames from one of those to the next.")
    start_timecode: Timecode | None = Field(None, description="Of the first frame, if the movie has no timecode track.")


class ShownFrame(Record):
    timecode: str
    """As it is written under the frame."""
    row: int
    column: int
    """Both count from 1, at the top left."""


class Frames(Quoting):
    movie: str
    fps: str
    start_timecode: str
    end_timecode: str
    """Exclusive."""
    frames: list[ShownFrame]
    thumbnails_only: bool
    """The movie's file is not there, so the frames are blurred copies from its fingerprint."""
    picture: Picture
    """A JPEG file in the cache."""
    notes: list[str]


FRAME_TOOLS = unlisted(
    Tool(
        "get_frames",
        GetFrames,
        Frames,
        "POST /frames",
        f"Look at a movie, or a reel's picture: one image of up to {limits.SHOWN_FRAMES} frames, each with its "
        "timecode under it. To find the frame of an action, use a large step first, and then step 1.",
        files=(FileField("path", "asset_id", "document"),),
        handler="reels.frames:get_frames",
    )
)
