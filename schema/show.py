"""A show: several reels that are rendered as one job. A show file holds the arguments of `render_show`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from .base import FROM_TEXT, Name, Record, Request
from .cue_sheet import TrackNames
from .delivery import CueSheetPlan, CueSheetResult
from .jobs import JobRequest

MOST_REELS = 200


class ShowReel(Request):
    path: str | None = Field(None, min_length=1, pattern=r"^[^\x00]*$", description="A sheet file.")
    reel: Name | None = Field(None, description="Or a stored reel.")
    old_cut: str | None = Field(None, min_length=1, max_length=4096, description="For a conform: the cut that it fits.")
    new_cut: str | None = Field(None, min_length=1, max_length=4096, description="For a conform: the cut to follow.")
    old_picture: str | None = Field(None, min_length=1, max_length=4096, description="A movie, to check `old_cut`.")
    new_picture: str | None = Field(None, min_length=1, max_length=4096, description="A movie, to check `new_cut`.")
    ignore_tracks: TrackNames = Field([], description="For a conform: video tracks that are no part of the edit.")
    name: Name | None = Field(None, description="For a conform: the name of a new reel or a cutdown.")
    cutdown: bool = Field(False, description="For a conform: it is a shorter version, so most cues may be removed.")

    @model_validator(mode="before")
    @classmethod
    def _text_is_a_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_of_the_two(self) -> Self:
        is_new = self.new_cut and self.path is None and self.reel is None
        if (self.path is None) == (self.reel is None) and not is_new:
            raise ValueError("give a sheet's `path`, or a stored `reel`")
        return self


class Show(JobRequest):
    format_version: Annotated[Literal[1], FROM_TEXT] = 1
    name: Name = Field("Show", description="Names the run and the dated folder.")
    reels: list[ShowReel] = Field(min_length=1, max_length=MOST_REELS)
    since: str | None = Field(None, min_length=1, max_length=4096, description="An earlier delivery of the show.")
    changes: bool = False
    removed_reels: list[Name] = Field([], max_length=MOST_REELS, description="With `changes`: reels that are gone.")
    keep_gain: bool = False
    dry_run: bool = Field(False, description="Check every reel, and make nothing.")


class ReelOutcome(Record):
    name: str
    path: str | None
    result: CueSheetResult | CueSheetPlan | None = None
    error: dict[str, Any] | None = None


class ShowResult(Record):
    type: Literal["show"] = "show"
    format_version: int = 1
    name: str
    folder: str
    flow_run_id: str | None
    failed_reels: int
    reels: list[ReelOutcome]
    empty_reels: list[str] = []  # noqa: RUF012
    """The names of those that have no cue, and so nothing to render."""
    removed_reels: list[str] = []  # noqa: RUF012
    """With `since`, those that were delivered then and are gone or empty now. The mixer removes their clips."""
