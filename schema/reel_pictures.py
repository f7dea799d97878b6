"""A reel and its movie: starting from one, and what is found in it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .base import Name, Quoting, Record, spelt
from .cue_sheet import FrameRate, Timecode
from .handover import AssetId, FileField
from .jobs import JobRequest
from .reels import OneReel, ReelView, Version
from .tool import Tool

Points = Annotated[Literal["cuts", "hits"], spelt(str.lower)]


class ReelMovie(JobRequest):
    reel: Name = Field(description="The reel's name.")
    path: str | None = Field(None, min_length=1, max_length=4096, description="The movie.")
    asset_id: AssetId | None = None


class StartReel(ReelMovie):
    fps: FrameRate = Field(None, description="For a guide track, or to choose drop frame.")
    start_timecode: Timecode | None = Field(None, description="The track's start. Default: the movie's.")


class SetPicture(ReelMovie):
    base_version: Version | None = None


class ReelWithMovie(ReelView):
    type: Literal["reel"] = "reel"
    notes: list[str]
    """What had to be assumed."""


class SuggestCues(JobRequest):
    reel: Name
    points: Points
    base_version: Version | None = None


class Suggested(Quoting):
    type: Literal["suggestions"] = "suggestions"
    reel: str
    count: int
    notes: list[str]


class Suggestion(Record):
    id: str
    frame: int
    title: str
    evidence: list[str]
    cue: dict[str, Any]
    """For `cue.add`."""


class ReelSpotting(Quoting):
    """Frames count from the midnight before the track's start, and are in order."""

    cuts: list[int]
    suggestions: list[Suggestion]
    """Those for the reel's present picture that have no cue on them, and are not dismissed."""
    dismissed: list[str]
    searched: list[str]
    """The kinds of `points` that the present picture has been searched for."""


class DismissSuggestions(OneReel):
    ids: list[Annotated[str, Field(max_length=100)]] = Field(max_length=1000)
    dismissed: bool = Field(True, description="false offers them again.")


REEL_PICTURE_TOOLS = (
    Tool(
        "start_reel",
        StartReel,
        ReelWithMovie,
        "POST /reels/start",
        "Start a new, empty reel from a movie: with its rate, timecode and length, and with it as picture and as cut.",
        "adds",
        listed=False,
        files=(FileField("path", "asset_id", "document"),),
        check="reels.starting:check_start",
        label=("reel",),
        title="New reel",
    ),
    Tool(
        "set_picture",
        SetPicture,
        ReelWithMovie,
        "POST /reel/picture",
        "Give a reel the movie that it fits, as its picture, and as its cut if it has none. No cue moves.",
        "ends",
        listed=False,
        files=(FileField("path", "asset_id", "document"),),
        check="reels.starting:check_picture",
        label=("reel",),
        title="Picture",
    ),
    Tool(
        "suggest_cues",
        SuggestCues,
        Suggested,
        None,
        "Spot a reel's picture, and keep what is found beside the reel as suggestions.",
        "sets",
        check="reels.suggestions:check_suggesting",
        label=("reel",),
        title="Suggest",
    ),
    Tool("get_spotting", OneReel, ReelSpotting, None, "A reel's cuts, and the suggestions that are on offer."),
    Tool("dismiss_suggestions", DismissSuggestions, ReelSpotting, None, "Take suggestions off a reel's list.", "sets"),
)
