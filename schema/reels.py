"""Stored reels: named cue sheets with a signed history."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from . import limits
from .base import FROM_TEXT, NUMERIC, Name, Quoting, Record, Request, spelt
from .cue_sheet import Count, Seconds, Timecode
from .handover import AssetId

PLAN_FORMAT = 1
Version = Annotated[int, Field(ge=1, le=10**12), NUMERIC]
CueName = Annotated[str, Field(min_length=1, max_length=200, description="A cue's id or name.")]
_Why = Annotated[str, Field(max_length=1000)]
OpType = Literal[
    "cue.add", "cue.set", "cue.remove", "cue.move", "time.insert", "time.remove", "timeline.set", "sheet.set", "cut.set"
]


class OneReel(Request):
    reel: Name = Field(description="The reel's name.")


class CreateReel(OneReel):
    sheet: dict[str, Any] = Field(description="A cue sheet, as for render_cue_sheet. Its cues may be empty.")
    cut: str | None = Field(None, min_length=1, max_length=4096, description="The cut that it fits, as a file.")
    cut_id: AssetId | None = None


class GetReel(OneReel):
    version: Version | None = Field(None, description="An earlier version.")


class Op(Request):
    type: Annotated[OpType, spelt(str.lower)]
    cue: CueName | None = None
    patch: dict[str, Any] | None = Field(
        default=None,
        description="The fields to set on the cue, timeline or sheet; null removes one. For cue.add, the cue.",
    )
    at_timecode: Timecode | None = Field(
        default=None, description="Where a cue moves to, or where time is added or taken."
    )
    at_seconds: Seconds | None = None
    at_frame: Count | None = None
    at_samples: Count | None = None
    at_bar: str | None = Field(default=None, max_length=40)
    by_frames: Annotated[int, Field(ge=-(10**9), le=10**9), NUMERIC] | None = Field(
        default=None, description="For cue.move."
    )
    by_seconds: Annotated[float, Field(ge=-(10**6), le=10**6), NUMERIC] | None = None
    frames: Count | None = Field(default=None, description="How much time is added or taken.")
    seconds: Seconds | None = None

    @model_validator(mode="before")
    @classmethod
    def _new_cue_as_patch(cls, op: Any) -> Any:
        if isinstance(op, dict) and isinstance(op.get("cue"), dict) and not op.get("patch"):
            return op | {"cue": None, "patch": op["cue"]}
        return op


class CutPatch(Request):
    cut_id: str | None = Field(None, min_length=1, max_length=64)


class Edit(OneReel):
    ops: list[Op] = Field(min_length=1, max_length=2000, description="All are applied, or none.")
    label: Name | None = Field(default=None, description="What the step does, in a few words.")
    reason: _Why | None = Field(default=None, description="Why.")
    base_version: Version | None = Field(default=None, description="Refuse if the reel is no longer at this version.")


class ApplyOps(Edit):
    dry_run: bool = Field(False, description="Change nothing, and save the ops as a plan.")


class EditPlan(Edit):
    """It may be applied for as long as nobody has changed what it changes, or what it was worked out from."""

    format_version: Annotated[Literal[1], FROM_TEXT] = PLAN_FORMAT
    plan_id: str | None = Field(None, max_length=64)
    heard: list[CueName] = Field([], max_length=limits.CUES, description="The cues whose sounds it rests on.")


class UsePlan(Request):
    plan_id: str | None = Field(None, max_length=64, description="From a dry run.")
    plan: EditPlan | None = Field(None, description="Or the plan itself.")


class TakeBack(OneReel):
    base_version: Version | None = None


class Revert(TakeBack):
    since_version: Version | None = Field(None, description="Only the steps after this version.")


class Checkpoint(TakeBack):
    name: Name


class GetHistory(OneReel):
    limit: Annotated[int, Field(ge=1, le=200), NUMERIC] = 20
    before_version: Version | None = None


class GetCut(Request):
    cut_id: str = Field(max_length=64)


class ReelRow(Record):
    reel: str
    version: int
    cue_count: int
    author: str
    updated: datetime
    to_review: int = 0
    """How many cues are still at a conform's guess."""


class ReelList(Quoting):
    reels: list[ReelRow]


class CutRef(Record):
    cut_id: str
    name: str


class ShotView(Record):
    start: int
    stop: int
    name: str


class CutView(Quoting, CutRef):
    """Frames count from midnight."""

    fps: str
    start: int
    stop: int
    shots: list[ShotView]


class DeliveryRow(Record):
    version: int
    created: datetime
    author: str
    folder: str
    manifest: str
    job_id: str | None


class ReelState(Quoting):
    reel: str
    version: int
    sheet: dict[str, Any]
    cut: CutRef | None


class ReelView(ReelState):
    deliveries: list[DeliveryRow]
    """The latest few, newest first."""
    checkpoints: dict[str, int]
    to_review: list[str]
    """The cues that are still at a conform's guess."""
    length_seconds: float = 0.0
    """The track's, without the tails that may ring past its end."""
    bar_seconds: dict[str, float] = {}  # noqa: RUF012
    """The seconds into the track of each cue that has `at_bar`, by its id."""
    not_kept: list[str] = []  # noqa: RUF012
    """From `create_reel`: the sheet's keys that hold for one render only, which are `since`, `changes`, `keep_gain`."""


class Edited(ReelState):
    """With an empty `diff`, nothing changed and there is no new version."""

    diff: list[str]
    skipped: list[str] = []  # noqa: RUF012
    """What was not taken back, and why."""
    plan: dict[str, Any] | None = None
    """For a dry run, whose `sheet` and `diff` are what would result."""


class PlanFault(Record):
    code: str
    message: str
    field: str | None
    suggested_fix: str | None


class PlanCheck(Quoting):
    valid: bool
    faults: list[PlanFault]
    diff: list[str]


class StepRow(Record):
    version: int
    author: str
    created: datetime
    kind: Literal["create", "edit", "undo", "redo"]
    label: str
    reason: str | None
    diff: list[str]
    undone: bool
    job_id: str | None


class History(Quoting):
    reel: str
    version: int
    steps: list[StepRow]
    """Newest first."""
    checkpoints: dict[str, int]
    next_undo: str | None = None
    """The label of the step that your next `undo` is about."""
    next_redo: str | None = None


class SoundOrigin(Record):
    source: str
    """`synth`, `samples`, `ai`, `reference`, `sample` or `file`."""
    take_id: str | None
    """Null for a file, and for a sound that is still to be made."""
    made_by: str | None
    adjusted_by: list[str]
    made_from: dict[str, Any]


class CueOrigin(SoundOrigin):
    id: str
    name: str
    added_by: str
    changed_by: list[str]
    layers: list[SoundOrigin] | None = None
    """Every source of a cue that has layers. The fields above are those of the first."""


class ProvenanceReport(Quoting):
    reel: str
    version: int
    cues: list[CueOrigin]
    by_source: dict[str, int]
