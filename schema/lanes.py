"""The tool behind the lanes of the dashboard's timeline. It is the user's alone."""

from .base import Record
from .reels import OneReel
from .tool import Tool


class Lane(Record):
    group: str
    colour: str
    """Like `#cc4444`."""
    cues: list[str]
    """Their ids. Cues that are switched off are among them."""


class Lanes(Record):
    lanes: list[Lane]
    """In the order of a delivery's tracks."""
    bar_seconds: dict[str, float]
    """For each `at_bar` that a `starts` or an `ends` has, the seconds from the track's start."""


LANE_TOOLS = (
    Tool("get_lanes", OneReel, Lanes, None, "A reel's groups, with their cues.", handler="reels.lanes:get_lanes"),
)
