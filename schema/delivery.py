"""What `render_cue_sheet` returns. Samples count from the track's first sample, at the track's rate."""

from typing import Any, Literal, Self

from pydantic import Field, create_model

from . import limits
from .base import Record
from .changes import Changes, Ledger
from .clip_edit import ClipEdit
from .handoffs import HANDOFFS
from .levels import GroupLevels, TrackLevels
from .output import STEREO

REPORT_FORMAT = 1


class Notice(Record):
    code: str
    text: str
    cue: str | None = None


class FailedCue(Record):
    id: str
    code: str
    message: str
    field: str | None
    hint: str | None


class CueSource(Record):
    type: Literal["take", "upload"]
    take_id: str | None = None
    """In a dry run, null for a sound that is still to be made."""
    variations: dict[str, str] | None = None
    """Both takes of a cue that asked for two, by letter."""
    asset_id: str | None = None
    """The SHA-256 of the user's own file."""
    path: str | None = None
    same_as: str | None = None


class LayerSource(CueSource):
    gain_db: float
    offset_samples: int


class OnsetCheck(Record):
    status: Literal["ok", "review", "n/a"]
    measured_offset_ms: float | None = None
    measured_on: Literal["attack_layers", "mix", "file"] | None = None
    reason: str | None = None
    """For a `review`, why its HIT, peak, top or start is in doubt."""
    point: Literal["peak", "top", "start"] | None = Field(default=None, exclude_if=lambda point: point is None)
    """What was measured, if that is not an attack."""


class AudioFile(Record):
    path: str
    provenance: str
    digest: str
    """As in the provenance record."""
    duration_samples: int
    start_timecode: str | None
    time_reference: int
    """Samples since midnight: the BWF stamp."""
    reel: str


class Clip(AudioFile):
    start_sample: int
    hit_offset_samples: int


class FoldDownLevels(Record):
    gain_db: float
    """How far it was turned down to fit the ceiling, on top of the track's own gain."""
    loudness_lufs: float | None
    true_peak_dbtp: float | None


class FoldDown(AudioFile, FoldDownLevels):
    """The stereo file beside a surround track."""


class PlannedCue(Record):
    id: str
    name: str
    target_sample: int
    target_seconds: float
    target_timecode: str | None
    gain_db: float
    """Its own, without its group's."""
    group: str | None = None
    source: CueSource
    review: str | None = None
    """Why its place is a guess, if a conform left it for review and nobody has settled that."""
    starts_sample: int | None = None
    starts_timecode: str | None = None
    ends_sample: int | None = None
    ends_timecode: str | None = None
    """Its `starts` and `ends`; the end is exclusive. For one that it lacks, a delivery gives its sound's own edge."""
    strokes: int | None = None
    """Of a pattern."""
    layers: list[LayerSource] | None = None
    """Every source of a cue that has layers. `source` is the first of them."""
    clip_edit: ClipEdit | None = Field(default=None, exclude_if=lambda edit: edit is None)
    """The cue's `clip`."""


class DeliveredCue(PlannedCue):
    hit_sample: int
    hit_seconds: float
    hit_timecode: str | None
    lead_truncated_s: float
    tail_truncated_s: float
    clip: Clip | None
    track: str | None = None
    """Its named track, like `Hits 2`."""
    placement_check: Literal["ok", "failed"]
    onset_check: OnsetCheck
    warnings: list[Notice]

    @property
    def needs_a_look(self) -> bool:
        return self.placement_check == "failed" or self.onset_check.status == "review" or bool(self.review)

    @property
    def urgency(self) -> tuple[bool, bool, bool]:
        """Sorts the cues that need a look to the front."""
        return self.placement_check == "ok", self.onset_check.status != "review" and not self.review, not self.warnings


class TrackFormat(Record):
    format: str
    bit_depth: str
    sample_rate: int
    channels: int = STEREO
    fps: str | None
    start_timecode: str | None
    end_timecode: str | None
    two_pop_timecode: str | None = None
    head_samples: int = 0
    """Added ahead of the sheet's start, for the 2-pop."""
    duration_samples: int
    duration_seconds: float


class Track(AudioFile, TrackFormat, TrackLevels):
    pass


_FILES: dict[str, Any] = {"report_json": (str, ...), "report_csv": (str, ...)}
_FILES |= {
    row.name: (str, ...) if row.always else (str | None, None)
    for row in HANDOFFS.values()
    if row.writer or row.needs_picture
}


class Files(create_model("Files", __base__=Record, **_FILES)):
    change_list: str | None = None
    track_edls: dict[str, str] | None = None
    """An EDL for each track, if there are several."""
    fold_down: str | None = None
    group_stems: dict[str, str] | None = None
    split_mono: dict[str, str] | None = None
    """The track's mono files, by channel."""
    split_group_stems: dict[str, dict[str, str]] | None = None
    """By group, and then by channel."""


class Estimate(Record):
    low: float
    high: float


class SheetOutcome(Record):
    name: str
    cue_count: int
    disabled: list[str]
    failed: list[FailedCue]
    warnings: list[Notice]


class CueSheetPlan(SheetOutcome):
    """The answer to a dry run."""

    type: Literal["cue_sheet_plan"] = "cue_sheet_plan"
    valid: Literal[True] = True
    track: TrackFormat
    cues: list[PlannedCue]
    new_sounds: int
    estimate_s: Estimate
    estimate_bytes: int
    estimate_home_bytes: int = 0
    """For new takes and the cache, beside the delivery."""
    since: str | None = None
    """For a delivery of changes, the earlier one's folder."""


class SheetSummary(SheetOutcome):
    """What a result says of the sheet and its sounds, before any file is written."""

    generated: int
    reused: int
    renders: int
    reel: str | None
    version: int | None
    cues: list[PlannedCue]
    cue_warnings: list[list[Notice]]
    group_gains_db: dict[str, float]


class CueSheetResult(SheetOutcome):
    type: Literal["cue_sheet"] = "cue_sheet"
    format_version: int = REPORT_FORMAT
    folder: str
    manifest: str
    flow_run_id: str
    track: Track
    fold_down: FoldDown | None = None
    two_pop: Clip | None = None
    """The 2-pop's own clip."""
    groups: dict[str, GroupLevels] = {}  # noqa: RUF012
    files: Files
    movie_timecode: str | None = None
    """Of the first frame of the movies in `files`."""
    generated: int
    reused: int
    renders: int
    reel: str | None = None
    version: int | None = None
    """Of the stored reel that was rendered."""
    cues: list[DeliveredCue]
    changes: Changes | None = None
    ledger: Ledger | None = None
    """What a later delivery needs. An abridged result leaves it out."""
    other_cue_sources: dict[str, str | None] = {}  # noqa: RUF012
    """The `take_id` of each cue that an abridged result leaves out; null for the user's own files."""

    def abridged(self) -> Self:
        """The result for a tool call: the cues to check first, and only the takes of the rest."""
        if len(self.cues) <= limits.LISTED_CUES:
            return self.model_copy(update={"ledger": None})
        ranked = sorted(self.cues, key=lambda cue: cue.urgency)
        rest = {cue.id: cue.source.take_id for cue in ranked[limits.LISTED_CUES :]}
        warnings = [warning for warning in self.warnings if warning.cue not in rest]
        if left_out := len(self.warnings) - len(warnings):
            warnings.append(Notice(code="more_warnings", text=f"{left_out} more warnings are in the report."))
        listed = ranked[: limits.LISTED_CUES]
        return self.model_copy(update={"cues": listed, "other_cue_sources": rest, "warnings": warnings, "ledger": None})

    def report_json(self) -> str:
        """What the mix room needs to know, without the bookkeeping of the job."""
        keys = {"format_version", "track", "fold_down", "groups", "cues", "changes", *SheetOutcome.model_fields}
        return self.model_dump_json(include=keys, indent=1)
