"""Hearing and measuring part of a reel, and judging it against written clauses."""

from typing import Annotated, Any, Literal

from pydantic import Field

from . import limits
from .base import NUMERIC, Name, Quoting, Record
from .cue_sheet import Seconds, Timecode
from .handover import AssetId
from .jobs import JobRequest
from .library import Picture
from .reels import CueName, OneReel

Status = Literal["pass", "fail", "unknown"]
Verdict = Literal["achieved", "partial", "failed"]
LAST = "last"


class SomeCues(JobRequest, OneReel):
    cues: list[CueName] | None = Field(None, min_length=1, max_length=limits.CUES, description="Only these cues.")


class Excerpt(SomeCues):
    from_timecode: Timecode | None = None
    to_timecode: Timecode | None = Field(None, description="Exclusive.")
    from_seconds: Seconds | None = Field(None, description="Seconds from the track's start.")
    to_seconds: Seconds | None = None
    plan_id: str | None = Field(None, max_length=64, description="The reel as this plan would leave it.")


class Measure(Excerpt):
    save_as: Name | None = Field(None, description="Keep the result as a baseline of this name.")
    baseline: Name | None = Field(None, description="Default: your last measure of the same range and cues.")
    spectrogram: bool = False


class Compare(Excerpt):
    audio_path: str | None = Field(None, min_length=1, max_length=4096, description="The reference, as a sound file.")
    asset_id: AssetId | None = None
    take_id: str | None = Field(None, max_length=64, description="Or a take.")


class Verify(JobRequest):
    reel: Name | None = Field(None, description="The reel's name. A delivery can be judged without one.")
    clauses: list[Annotated[str, Field(min_length=1, max_length=500)]] | None = Field(
        None, min_length=1, max_length=50, description='Like "no cue above -14 LUFS" or "every onset ok".'
    )
    goal_id: str | None = Field(None, max_length=64, description="Or judge this goal's clauses, and keep the verdict.")
    delivery: str | None = Field(
        None,
        min_length=1,
        max_length=4096,
        description="Measure this delivery's track: its folder, or `last`. Default: this version's, if it has one.",
    )
    job_id: str | None = Field(None, max_length=64, description="Or the track that this job delivered.")
    as_placed: bool = Field(False, description="Measure the mix before a delivery's gain, even if it was delivered.")


class MatchLevels(SomeCues):
    target_lufs: Annotated[float, Field(ge=-60, le=0), NUMERIC] | None = Field(
        None, description="Hit loudness, LUFS. Default: the highest that every cue can reach."
    )
    ceiling_db: Annotated[float, Field(ge=-40, le=0), NUMERIC] | None = Field(
        None, description="Each cue's true peak, dBTP. Default: the reel's ceiling."
    )
    reason: str | None = Field(None, max_length=1000, description="Why.")
    dry_run: bool = Field(False, description="Change nothing, and save the gains as a plan.")


class Range(Record):
    from_seconds: float
    to_seconds: float
    from_timecode: str | None
    to_timecode: str | None


class Heard(Quoting):
    reel: str
    version: int
    range: Range
    cue_count: int
    notes: list[str]


class PreviewFile(Record):
    path: str
    time_reference: int
    duration_samples: int
    sample_rate: int


class Preview(Heard):
    file: PreviewFile


class Measures(Record):
    """Null where there is nothing to measure. In a delta, each is the difference."""

    loudness_lufs: float | None = None
    hit_loudness_lufs: float | None = None
    """That of the loudest cue."""
    true_peak_dbtp: float | None = None
    loudness_range_lu: float | None = None
    max_momentary_lufs: float | None = None
    max_short_term_lufs: float | None = None
    leq_m_db: float | None = None
    width_db: float | None = None
    """Side against mid; -60 is mono."""
    correlation: float | None = None
    bands_db: dict[str, float] = {}  # noqa: RUF012
    """Each band's share of all the energy."""


class CueLevel(Record):
    """A cue alone, at its gain and its group's."""

    id: str
    name: str
    gain_db: float
    hit_loudness_lufs: float | None
    true_peak_dbtp: float | None
    delta_lu: float | None = None


class Baseline(Record):
    name: str | None
    """Null for the previous measure."""
    version: int


class Measured(Heard):
    measures: Measures
    baseline: Baseline | None
    deltas: Measures | None
    changes: list[str]
    cues: list[CueLevel]
    """Those that changed most, then those furthest from the median."""
    picture: Picture | None


class Comparison(Heard):
    measures: Measures
    reference: Measures
    deltas: Measures
    """The reel less the reference."""
    changes: list[str]


class Judged(Record):
    clause: str
    status: Status
    evidence: str


class Verified(Quoting):
    reel: str | None
    version: int | None
    goal_id: str | None
    verdict: Verdict
    clauses: list[Judged]
    track: str | None = None
    """The delivered file that clauses about the mix are judged on."""


class Matched(Quoting):
    reel: str
    version: int
    target_lufs: float
    ceiling_db: float
    changed: int
    off_target: int
    """Cues that are silent, or that the ceiling or the range of `gain_db` holds back. They are listed first."""
    cues: list[CueLevel]
    notes: list[str]
    plan_id: str | None
    plan: dict[str, Any] | None
    """For a dry run, unless it is long."""
