"""Checks a cue sheet, and works out where each cue and the delivery go."""

from pathlib import Path

from ..reels.rendering import check_sheet, with_picture_checked
from ..schema.settings import Settings
from ..sheets.plan import Plan
from ..sheets.requests import Sheet
from .kinds import step


@step("Checking the sheet")
def resolve_cues(sheet: Sheet, out: Path | str | None, settings: Settings | None) -> tuple[Plan, Path]:
    plan, folder = check_sheet(sheet, out, settings)
    return with_picture_checked(plan), folder
