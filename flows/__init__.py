"""One Prefect flow for each kind of job. This is also the Python API."""

from .. import tasks as _  # noqa: F401 (it turns Prefect's telemetry off, so it goes first)
from ..schema.errors import HitpointError
from .adjust import adjust_take, plan_adjustment
from .conform import conform_cue_sheet, import_cues, plan_conform
from .cue_sheet import plan_cue_sheet, render_cue_sheet
from .export import export_take
from .generate import generate_impact
from .history import get_history, redo, restore_checkpoint, revert_my_changes, save_checkpoint, undo
from .library import get_take, list_styles, list_takes, mark_take, open_take, preview_direction
from .reconstruct import reconstruct_from_audio
from .reels import apply_ops, apply_plan, create_reel, get_cut, get_reel, list_reels, provenance_report, validate_plan
from .samples import add_samples, remove_samples, rescan_samples, set_sample

__all__ = [
    "HitpointError",
    "add_samples",
    "adjust_take",
    "apply_ops",
    "apply_plan",
    "conform_cue_sheet",
    "create_reel",
    "export_take",
    "generate_impact",
    "get_cut",
    "get_history",
    "get_reel",
    "get_take",
    "import_cues",
    "list_reels",
    "list_styles",
    "list_takes",
    "mark_take",
    "open_take",
    "plan_adjustment",
    "plan_conform",
    "plan_cue_sheet",
    "preview_direction",
    "provenance_report",
    "reconstruct_from_audio",
    "redo",
    "remove_samples",
    "render_cue_sheet",
    "rescan_samples",
    "restore_checkpoint",
    "revert_my_changes",
    "save_checkpoint",
    "set_sample",
    "undo",
    "validate_plan",
]
