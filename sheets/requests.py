"""A sheet as it is given (a file, a dict or a model), planned against what this home holds."""

from pathlib import Path
from typing import Any

from ..schema.base import Json, Request
from ..schema.caller import caller
from ..schema.cue_sheet import CueSheet
from ..schema.errors import HitpointError
from ..schema.reel_steps import Head
from ..schema.settings import Settings
from ..schema.sheet_file import anchor_paths, read_sheet
from .plan import Plan, plan_sheet
from .source_needs import require_sources

Sheet = CueSheet | Json | Path | str


def anchored(request: Any) -> Any:
    """The user's relative paths count from the working folder. An agent's are left as they are."""
    if isinstance(request, dict) and not caller().is_agent:
        anchor_paths(request := dict(request), Path.cwd())
    return request


def sheet_data(sheet: Request | Json | Path | str) -> Json:
    if isinstance(sheet, Path | str):
        return read_sheet(Path(sheet)).data
    return anchored(sheet.model_dump(exclude_unset=True) if isinstance(sheet, Request) else dict(sheet))


def sheet_name(sheet: Sheet) -> str:
    """The best name there is, even for a sheet that will be refused."""
    try:
        data = sheet if isinstance(sheet, dict) else sheet_data(sheet)
        return str(data.get("name") or data.get("reel") or CueSheet.model_fields["name"].default)
    except HitpointError:
        return Path(str(sheet)).stem


def checked_plan(data: Json, settings: Settings, reel: Head | None = None) -> Plan:
    """Give `reel` only if the data is that reel's own, or has been checked against its author."""
    plan = plan_sheet(data, settings.default_session_rate, reel)
    require_sources(plan)
    return plan
