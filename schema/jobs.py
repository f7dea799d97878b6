"""Jobs: work that runs as a flow and may outlast one call."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from . import limits
from .base import NUMERIC, Quoting, Record, Request

JobState = Literal["running", "complete", "failed", "stopped", "interrupted"]
WaitSeconds = Annotated[float, Field(ge=0, le=limits.WAIT_SECONDS, description="Longest wait, seconds."), NUMERIC]


class JobRequest(Request):
    """The arguments that every job takes."""

    wait_s: WaitSeconds = 45
    idempotency_key: str | None = Field(
        None, pattern=r"^[A-Za-z0-9_.:-]{1,64}$", description="A retry with the same key returns the first job."
    )


class JobId(Request):
    job_id: str = Field(max_length=64)


class JobWait(JobId):
    wait_s: WaitSeconds = 45


class ListJobs(Request):
    limit: Annotated[int, Field(ge=1, le=200), NUMERIC] = 20
    before: str | None = Field(None, max_length=64, description="A job's id. Only older jobs are listed.")


class Progress(Record):
    stage: str
    done: int = 0
    total: int = 0


class MadeTake(Record):
    take_id: str
    name: str
    cue: str | None
    """The id of the cue that it was made for."""


class DeliveredReel(Record):
    name: str
    folder: str
    manifest: str
    subfolder: str | None
    """What tells the reels of a show apart, as `get_delivery` takes it."""


class WorkCount(Record):
    cached: int
    computed: int


class JobRow(Record):
    """A job without its result. A dry run has only a state and an empty id."""

    job_id: str
    state: JobState
    tool: str | None = None
    label: str | None = None
    author: str | None = None
    created: datetime | None = None
    updated: datetime | None = None
    flow_run_id: str | None = None
    progress: Progress | None = None
    error: dict[str, Any] | None = None
    waiting: bool = False
    """It is `running`, but its turn has not come."""
    started: datetime | None = None
    """When its turn came."""
    refused: bool = False
    """It is `failed`, and was never queued. Only the user sees such rows."""
    trouble: str | None = None
    """What went wrong, in a line for people. A `complete` job has it if it left out reels or cues."""
    sounds: WorkCount | None = None
    """Of a job that has ended, in distinct sounds."""


class Job(Quoting, JobRow):
    result: dict[str, Any] | None = None
    partial: list[MadeTake] | None = None
    """The takes that a job made before it ended early."""
    delivered: list[DeliveredReel] | None = None
    """The reels that it delivered, each whole, before it ended early."""

    @property
    def row(self) -> JobRow:
        return JobRow(**{name: getattr(self, name) for name in JobRow.model_fields})


class JobList(Quoting):
    jobs: list[JobRow]
    """Newest first."""
    more: bool = False
    """Whether there are older ones."""
