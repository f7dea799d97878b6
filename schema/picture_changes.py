"""What the dashboard reads of finished conforms. These tools are the user's alone."""

from typing import Annotated, Literal

from pydantic import Field

from .base import NUMERIC, Record, Request
from .jobs import JobId, JobList
from .tool import Tool


class OneChange(JobId):
    number: Annotated[int, Field(ge=1), NUMERIC] = Field(1, description="For a show, which reel, counted from 1.")


class LaterChange(Record):
    label: str
    job_id: str | None = None
    """Null if no job on record made it, as for a conform that was applied as a plan."""
    number: int | None = None
    """Its reel's place in that job, if that is a show."""


class ChangeStanding(Record):
    reel: str | None
    """The reel that was conformed, or that a plain sheet was kept as."""
    undone: bool = False
    later: LaterChange | None = None
    """The last step since that gave the reel another cut, and still stands."""


class ChangeMovie(Record):
    state: Literal["here", "gone"]
    """It is `gone` if its file was moved, or holds another movie now."""
    path: str | None = None
    start: int | None = None
    """Its first frame as the conform took it, counted from midnight."""


class ChangeMovies(Record):
    """Null for a cut that had no picture."""

    old: ChangeMovie | None
    new: ChangeMovie | None


PICTURE_CHANGE_TOOLS = (
    Tool(
        "list_changes",
        Request,
        JobList,
        None,
        "The conforms that are on record, however many jobs came later.",
        handler="reels.picture_changes:list_changes",
    ),
    Tool(
        "get_change",
        OneChange,
        ChangeStanding,
        None,
        "The reel of a conform, and whether the conform was undone or followed by another.",
        handler="reels.picture_changes:get_change",
    ),
    Tool(
        "get_change_movies",
        OneChange,
        ChangeMovies,
        None,
        "The files of the two movies that a conform compared.",
        handler="reels.picture_changes:get_change_movies",
    ),
)
