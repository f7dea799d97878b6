"""Jobs: work that runs as a flow and may outlast one call."""

from typing import Annotated, Any, Literal

from pydantic import Field

from . import limits
from .base import NUMERIC, Record, Request

JobState = Literal["running", "complete", "failed", "stopped", "interrupted"]
WaitSeconds = Annotated[float, Field(ge=0, le=limits.WAIT_SECONDS, description="Longest wait, seconds."), NUMERIC]


class JobRequest(Request):
    """The arguments that every job takes."""

    wait_s: WaitSeconds = 45
    idempotency_key: str | None = Field(None, pattern=r"^[A-Za-z0-9_.:-]{1,64}$")


class JobId(Request):
    job_id: str = Field(max_length=64)


class JobWait(JobId):
    wait_s: WaitSeconds = 45


class Progress(Record):
    stage: str
    done: int = 0
    total: int = 0


class Job(Record):
    job_id: str
    state: JobState
    progress: Progress | None = None
    result: dict[str, Any] | None = None
    error: dict[str, Any] | None = None
