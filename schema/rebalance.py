"""`conform_show`: several reels follow a picture change together, so that a cue can change reel."""

from typing import Any, Literal

from pydantic import Field

from .base import Name, Record
from .conform import ConformedCue, ConformFiles, ConformPlan, CueStatus, CutPath, CutSummary, ReelAndCuts
from .cue_sheet import TrackNames
from .delivery import Notice
from .exports import Filed
from .handover import FileField, sheet_picture, tempo_midi
from .jobs import JobRequest
from .show import MOST_REELS
from .tool import Tool

CUT_KEYS = ("old_cut", "new_cut", "old_picture", "new_picture")


class ReelToConform(ReelAndCuts):
    # Fields that mean more in a show are described again.
    sheet: dict[str, Any] | None = Field(None, description="The reel's cue sheet. A new reel has none.")
    name: Name | None = Field(None, description="For a new reel or a cutdown. Default: from its new cut's file.")
    old_cut: CutPath | None = Field(None, description="As for conform_cue_sheet.")
    new_cut: CutPath | None = Field(None, description="Leave it out if the reel is gone.")
    ignore_tracks: TrackNames = Field([], description="Video tracks that are no part of this reel's edit.")
    cutdown: bool = Field(False, description="A shorter version: it is conformed alone, and most cues may be removed.")


class ConformShow(JobRequest):
    name: Name = Field("Show", description="Names the job and the folder of reports.")
    reels: list[ReelToConform] = Field(min_length=1, max_length=MOST_REELS)
    ignore_tracks: TrackNames = Field([], description="Tracks to ignore in every reel that has them.")
    destination: str | None = Field(None, max_length=400, description="1 to 3 folder names, for the reports.")
    dry_run: bool = Field(False, description="Return the new sheets and the changes, and change or write nothing.")


class ShowCue(ConformedCue):
    """`old_timecode` is in the reel that it came from. A cue that changed reel has no `shift_frames`."""

    from_reel: str | None = None
    to_reel: str | None = None
    old_id: str | None = None
    old_index: int | None = None
    """These four are set if it changed reel. `id` differs from `old_id` if that was taken in its new reel."""
    alternative_reels: list[str] = []  # noqa: RUF012
    """The reel of each of the `alternatives`, if any of them is in another reel."""


class ReelPlan(ConformPlan):
    name: str
    """No two reels of a result have the same."""
    cues: list[ShowCue]  # pyright: ignore[reportIncompatibleVariableOverride]
    """One for each cue of the new `sheet`, in its order."""
    left: list[ShowCue] = []  # noqa: RUF012
    """The cues that went to other reels."""
    old_cut: CutSummary | None  # pyright: ignore[reportIncompatibleVariableOverride]
    """Null for a new reel."""
    new_cut: CutSummary | None  # pyright: ignore[reportIncompatibleVariableOverride]
    """Null for a reel that is gone."""
    settings_from: str | None = None
    """For a new reel, the one whose settings it has."""


class ReelResult(Filed, ReelPlan):
    files: ConformFiles


class ShowChanges(Record):
    name: str
    doubt: str | None
    """The first of the reels' doubts, after the name of its reel."""
    counts: dict[CueStatus, int]
    changed_reel: int
    """How many cues went to another reel."""
    warnings: list[Notice]


class ConformShowPlan(ShowChanges):
    type: Literal["conform_show_plan"] = "conform_show_plan"
    reels: list[ReelPlan]


class ConformShowResult(Filed, ShowChanges):
    type: Literal["conform_show"] = "conform_show"
    reels: list[ReelResult]


REBALANCE_TOOLS: tuple[Tool, ...] = (
    Tool(
        "conform_show",
        ConformShow,
        ConformShowResult,
        "POST /conform-show",
        "Conform several reels together, as conform_cue_sheet does one. A cue whose scene went to another reel goes "
        "with it, and keeps its sound. Entries with the same sheet and old cut are cutdowns, and each is conformed "
        "alone. If `doubt` is set, tell the user first.",
        "adds",
        listed=False,
        files=(
            *(FileField(key, f"{key}_id", "document", ("reels",)) for key in CUT_KEYS),
            sheet_picture("reels", "sheet"),
            tempo_midi("reels", "sheet", "timeline"),
        ),
        handler="flows.rebalance:conform_show",
        check="reels.rebalancing:precheck",
        plan=ConformShowPlan,
        label=("name",),
        title="Conform show",
    ),
)
