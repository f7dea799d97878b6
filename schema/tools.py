"""Each tool, declared once. The declarations live here, and not with their handlers, so that clients can read them."""

from dataclasses import dataclass

from pydantic import BaseModel

from .base import Request
from .cue_sheet import CueSheet
from .delivery import CueSheetResult
from .jobs import Job, JobId, JobWait
from .status import Status


@dataclass(frozen=True)
class Tool:
    name: str
    about: str
    request: type[Request]
    result: type[BaseModel]
    is_job: bool = False
    """A job answers `{job_id, state, result}`."""


TOOLS = {
    tool.name: tool
    for tool in (
        Tool("studio_status", "The service, its folders, addresses and limits.", Request, Status),
        Tool("render_cue_sheet", "Place hits against picture and deliver them.", CueSheet, CueSheetResult, is_job=True),
        Tool("get_job", "Read a job once.", JobId, Job),
        Tool("wait_for_job", "Wait for a job to end, for at most `wait_s`.", JobWait, Job),
        Tool("cancel_job", "Stop a job. Takes already made are kept.", JobId, Job),
    )
}
