"""Each tool, declared once. The declarations live here, and not with their handlers, so that clients can read them."""

from dataclasses import dataclass

from pydantic import BaseModel

from .adjust import Adjust, AdjustResult
from .base import Request
from .cue_sheet import CueSheet
from .delivery import CueSheetResult
from .direction import Reading
from .exports import Export, ExportResult, Generate, GenerateResult
from .jobs import Job, JobId, JobWait
from .library import Catalogue, GetTake, ListTakes, MarkTake, OneTake, TakeList, TakeRow, TakeView
from .sound import SoundFields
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
        Tool("list_styles", "Styles, menus, sound words, spaces, formats and rates.", Request, Catalogue),
        Tool("preview_direction", "How a direction will be read. Makes no sound.", SoundFields, Reading),
        Tool("generate_impact", "Make one or two new sounds.", Generate, GenerateResult, is_job=True),
        Tool("list_takes", "Find takes, newest first.", ListTakes, TakeList),
        Tool("get_take", "One take: its HIT, layers, controls and lineage.", GetTake, TakeView),
        Tool("adjust_take", "Change how a take sounds, as a new take.", Adjust, AdjustResult, is_job=True),
        Tool("export_take", "Write a take as a file.", Export, ExportResult, is_job=True),
        Tool("open_take", 'Make a take the one that "open" stands for.', OneTake, TakeRow),
        Tool("mark_take", "Mark a take as a favourite, or remove the mark.", MarkTake, TakeRow),
        Tool("render_cue_sheet", "Place hits against picture and deliver them.", CueSheet, CueSheetResult, is_job=True),
        Tool("get_job", "Read a job once.", JobId, Job),
        Tool("wait_for_job", "Wait for a job to end, for at most `wait_s`.", JobWait, Job),
        Tool("cancel_job", "Stop a job. Takes already made are kept.", JobId, Job),
    )
}
