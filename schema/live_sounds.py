"""The sounds of a reel's cues, which the dashboard plays with no render. These tools are the user's alone."""

from typing import Annotated, Any

from pydantic import Field

from . import limits
from .base import NUMERIC, Record, Request
from .jobs import JobRequest
from .reels import OneReel
from .tool import Tool

BLOCK_FRAMES = 2**16
"""The page fetches a sound in blocks of this many frames."""
_Rate = Annotated[int, Field(ge=8_000, le=384_000), NUMERIC]


class LiveAudio(Record):
    """A finished sound, whatever its place and gain."""

    digest: str
    checksum: str
    frames: int
    sample_rate: int
    sync_sample: int


class LiveCue(Record):
    """Times are seconds from the track's start. Until the sound is `ready`, its span is an estimate."""

    id: str
    name: str
    group: str
    hit_seconds: float
    start_seconds: float
    stop_seconds: float
    gain_db: float = 0
    """The cue's own and its group's."""
    fade_in_seconds: float = 0
    fade_out_seconds: float = 0
    """The de-click where an edge of the track cuts the sound."""
    ready: bool = False
    audio: LiveAudio | None = None
    recipe: str | None = None
    """For a sound that is still to be made. It changes with what the sound is, and not with its place or gain."""
    error: dict[str, Any] | None = None


class LiveReel(Record):
    reel: str
    version: int
    length_seconds: float
    block_frames: int = BLOCK_FRAMES
    cues: list[LiveCue]
    """Those that are on."""


class MakeCueSounds(JobRequest, OneReel):
    cues: list[Annotated[str, Field(max_length=200)]] = Field(
        max_length=limits.CUES, description="Their ids, the most urgent first."
    )


class MadeCueSounds(Record):
    made: list[str]
    """The ids of the cues whose sounds are now in the cache."""
    failed: dict[str, dict[str, Any]]
    """The error for each recipe that could not be made."""


class AudioBlock(Request):
    digest: str = Field(pattern=r"^[0-9a-f]{64}$")
    checksum: str = Field(max_length=64)
    frames: Annotated[int, Field(ge=1), NUMERIC]
    sample_rate: _Rate
    to_rate: _Rate
    block: Annotated[int, Field(ge=0), NUMERIC]
    """Counted at `to_rate`."""


LIVE_TOOLS = (
    Tool(
        "get_cue_sounds",
        OneReel,
        LiveReel,
        None,
        "Each cue's group, span and cached sound, as a render would place it. It makes no sound.",
        handler="tasks.live_sounds:get_cue_sounds",
    ),
    Tool(
        "make_cue_sounds",
        MakeCueSounds,
        MadeCueSounds,
        None,
        "Make the first of these cues' sounds, for a second or two, as a render would make them.",
        "adds",
        label=("reel",),
        title="Cue sounds",
        aside=True,
        short=True,
        writes=(),
    ),
)
