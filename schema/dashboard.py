"""The tools that the dashboard adds. They are the user's alone."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from .base import NUMERIC, Record, Request
from .cue_sheet import Count
from .jobs import Job, JobId
from .runs import JobDescription, Rerun
from .tool import SERVICE, Tool


class ListRuns(Request):
    job_ids: list[Annotated[str, Field(max_length=64)]] = Field(max_length=200)


class TaskCount(Record):
    task: str
    cached: int
    computed: int
    unfinished: int
    seconds: float


class Run(Record):
    job_id: str
    state: str
    """Prefect's name for it."""
    started: datetime | None
    seconds: float
    url: str
    tasks: list[TaskCount]


class RunList(Record):
    runs: list[Run]
    """A job that Prefect has no run for is left out."""


class GetWaveform(JobId):
    reel: str | None = Field(None, description="For a show, the name of one reel's subfolder.")
    start_sample: Count = 0
    stop_sample: Count | None = None
    columns: Annotated[int, Field(ge=1, le=4096), NUMERIC] = 1000


class Waveform(Record):
    """The lowest and highest sample of both channels, in equal columns. A column has at least one sample."""

    start_sample: int
    stop_sample: int
    low: list[float]
    high: list[float]


class Theme(Request):
    theme: Literal["auto", "light", "dark"]


DASHBOARD_TOOLS = (
    Tool("get_theme", Request, Theme, None, "The dashboard's theme.", handler="service.theme:get_theme"),
    Tool("set_theme", Theme, Theme, None, "Choose the dashboard's theme.", "sets", handler="service.theme:set_theme"),
    Tool(
        "list_runs",
        ListRuns,
        RunList,
        None,
        "What Prefect knows of jobs: time, and tasks cached or computed.",
        handler=SERVICE,
    ),
    Tool(
        "describe_job",
        JobId,
        JobDescription,
        None,
        "A job's faults by cue, its work by task, and what it would read if it ran again.",
        handler=SERVICE,
    ),
    Tool(
        "rerun_job",
        Rerun,
        Job,
        None,
        "Start a job again, as whoever started it, on its files and stored reels as they are now.",
        "adds",
        handler=SERVICE,
    ),
    Tool("get_waveform", GetWaveform, Waveform, None, "The peaks of a delivered track, or of a part of it."),
)
