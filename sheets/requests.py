"""A sheet as it is given (a file, a dict or a model), planned against what this home holds."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..schema.caller import caller
from ..schema.cue_sheet import CueSheet
from ..schema.errors import HitpointError
from ..schema.reel_steps import Head
from ..schema.settings import Settings
from ..schema.sheet_file import anchor_paths, read_sheet
from ..sounds.own_files import own_file
from ..store import takes
from .plan import Plan, plan_sheet
from .source_needs import require_sources

Sheet = CueSheet | dict[str, Any] | Path | str


class _Library:
    """Looks each thing up once, however many cues use it."""

    def __init__(self, *, stored: bool) -> None:
        self.take = cache(takes.get)
        self.take_for = partial(takes.find, hidden_too=False)
        self.own_file = cache(partial(own_file, stored=stored))


def sheet_data(sheet: Sheet) -> dict[str, Any]:
    if isinstance(sheet, Path | str):
        return read_sheet(Path(sheet)).data
    data = sheet.model_dump(exclude_unset=True) if isinstance(sheet, CueSheet) else dict(sheet)
    if not caller().is_agent:
        anchor_paths(data, Path.cwd())
    return data


def sheet_name(sheet: Sheet) -> str:
    """The best name there is, even for a sheet that will be refused."""
    try:
        data = sheet if isinstance(sheet, dict) else sheet_data(sheet)
        return str(data.get("name") or data.get("reel") or CueSheet.model_fields["name"].default)
    except HitpointError:
        return Path(str(sheet)).stem


def checked_plan(data: dict[str, Any], settings: Settings, reel: Head | None = None) -> Plan:
    """Give `reel` only if the data is that reel's own, or has been checked against its author."""
    library: Any = _Library(stored=reel is not None)
    plan = replace(plan_sheet(data, library, settings.default_session_rate), reel=reel)
    require_sources(plan)
    return plan
