"""`read_session`: a sheet, its delivery and the mixer's saved session in; the sheet with their edits out."""

from typing import Any, Literal

from pydantic import Field

from .base import Name, Quoting, Record
from .clip_edit import ClipEdit
from .delivery import Notice
from .handover import AssetId, FileField, tempo_midi
from .jobs import JobRequest
from .tool import Tool

SessionStatus = Literal["unchanged", "changed", "muted", "deleted", "added", "review"]
EditKind = Literal["moved", "gain", "trimmed", "faded", "muted", "deleted", "copied"]


class ReadSession(JobRequest):
    sheet: dict[str, Any] | None = Field(None, description="The cue sheet, as for render_cue_sheet.")
    reel: Name | None = Field(None, description="Or a stored reel, which is changed in one step.")
    delivery: str | None = Field(
        None, min_length=1, max_length=4096, description="The folder that the mixer got. Default: a reel's last."
    )
    session: str | None = Field(None, min_length=1, max_length=4096, description="Their AAF or Reaper project.")
    session_id: AssetId | None = None
    overwrite: bool = Field(False, description="Their edit also wins where the cue has changed since the delivery.")
    dry_run: bool = Field(False, description="Leave a reel as it is, and return a plan.")


class SessionCue(Record):
    id: str
    name: str
    status: SessionStatus
    """`review` if anything about it was not carried, or is in doubt."""
    edits: list[EditKind] = []  # noqa: RUF012
    """What was carried."""
    summary: str = ""
    shift_samples: int = 0
    gain_change_db: float = 0.0
    timecode: str | None = None
    """Of its HIT, in the new sheet."""
    clip: ClipEdit | None = None
    copy_of: str | None = None


class SessionRead(Quoting):
    type: Literal["session"] = "session"
    sheet: dict[str, Any]
    cues: list[SessionCue]
    counts: dict[SessionStatus, int]
    not_carried: list[Notice]
    warnings: list[Notice]
    delivery: str
    track_gain_db: float
    """The delivery's, which is in the clips that the session plays."""
    reel: str | None = None
    version: int | None = None
    plan: dict[str, Any] | None = None
    """For a dry run on a reel: what `apply_plan` takes."""


READ_SESSION = Tool(
    "read_session",
    ReadSession,
    SessionRead,
    "POST /read-session",
    "Bring a mixer's edits back from the AAF or Reaper project that they saved: moves, gains, trims, fades, mutes, "
    "copies and deletions of delivered clips. Returns the sheet, or changes a reel. Tell the user of `not_carried`.",
    "adds",
    listed=False,
    files=(FileField("session", "session_id", "document"), tempo_midi("sheet", "timeline")),
    check="reels.sessions:check_request",
    label="reels.sessions:job_label",
    title="Read session",
    short=True,
)
