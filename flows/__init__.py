"""One Prefect flow for each kind of job. This is also the Python API."""

from .. import tasks as _  # noqa: F401 (it turns Prefect's telemetry off, so it goes first)
from ..schema.errors import HitpointError
from .cue_sheet import plan_cue_sheet, render_cue_sheet

__all__ = ["HitpointError", "plan_cue_sheet", "render_cue_sheet"]
