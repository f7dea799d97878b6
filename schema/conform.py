"""`conform_cue_sheet`: a sheet and two cuts in; the sheet for the new cut, and what changed, out."""

from typing import Annotated, Any, Literal

from pydantic import Field

from .base import Name, Record, Request
from .cue_sheet import TrackNames
from .delivery import Notice
from .exports import Filed
from .handover import AssetId
from .jobs import JobRequest
from .reels import Version

CueStatus = Literal["unchanged", "moved", "review", "removed"]
_CUT = "a movie, a guide track, or an EDL, .otio, FCP7 XML, AAF or FCPXML file."
CutPath = Annotated[str, Field(min_length=1, max_length=4096)]


class ReelAndCuts(Request):
    """What a conform is told of one reel, alone or in a show."""

    sheet: dict[str, Any] | None = Field(None, description="The cue sheet, as for render_cue_sheet.")
    reel: Name | None = Field(None, description="Or a stored reel, which is changed and needs only the new cut.")
    old_cut: CutPath | None = Field(None, description=f"The cut that it fits: {_CUT}")
    new_cut: CutPath | None = Field(None, description="The cut to follow, likewise.")
    old_cut_id: AssetId | None = None
    new_cut_id: AssetId | None = None
    old_picture: CutPath | None = Field(None, description="A movie, to check `old_cut`.")
    new_picture: CutPath | None = Field(None, description="A movie, to check `new_cut`.")
    old_picture_id: AssetId | None = None
    new_picture_id: AssetId | None = None
    ignore_tracks: TrackNames = Field([], description="Video tracks that are no part of the edit, like V3 or new:V2.")


class Conform(ReelAndCuts, JobRequest):
    destination: str | None = Field(None, max_length=400, description="1 to 3 folder names, for the reports.")
    dry_run: bool = Field(False, description="Return the new sheet and the changes, and write no file.")
    base_version: Version | None = None


class ConformedCue(Record):
    id: str
    name: str
    status: CueStatus
    old_timecode: str
    new_timecode: str | None
    """Null for a cue that was removed."""
    shift_frames: int | None
    reason: str
    alternatives: list[str]
    old_starts: str | None = None
    new_starts: str | None = None
    old_ends: str | None = None
    new_ends: str | None = None
    """These four are timecodes, for a cue that has `starts` or `ends`. An end is exclusive."""


class NewShot(Record):
    name: str
    timecode: str
    frames: int


class CutSummary(Record):
    name: str
    start_timecode: str
    end_timecode: str
    shots: int
    passed_over: list[str] = []  # noqa: RUF012
    """The tracks with clips that are no part of the edit, like `V3 (Matte.png)`."""
    cut_id: str | None = None


class ConformPlan(Record):
    type: Literal["conform_plan", "conform"] = "conform_plan"
    doubt: str | None = None
    """Why the result as a whole is not to be trusted. It is also the first of the `warnings`."""
    sheet: dict[str, Any]
    cues: list[ConformedCue]
    counts: dict[CueStatus, int]
    old_cut: CutSummary
    new_cut: CutSummary
    new_shots: list[NewShot]
    """Footage that the old cut did not have, and that has no cue."""
    changed_shots: list[NewShot] = []  # noqa: RUF012
    """Shots that are found in the new movie but look different, as a new effects version does."""
    warnings: list[Notice]
    reel: str | None = None
    version: int | None = None
    plan: dict[str, Any] | None = None
    """For a dry run on a reel: what `apply_plan` takes."""


class ConformFiles(Record):
    sheet: str
    report_csv: str
    change_edl: str
    new_shots_csv: str
    review_frames: list[str] = []  # noqa: RUF012
    """With movies, pictures that show each `review` cue's old frame beside its candidates."""


class ConformResult(Filed, ConformPlan):
    files: ConformFiles
