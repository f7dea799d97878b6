"""One Prefect flow for each kind of job. This is also the Python API."""

from .. import tasks as _  # noqa: F401 (it turns Prefect's telemetry off, so it goes first)
from ..delivery.listening import get_waveform
from ..reels.briefing import get_briefing
from ..reels.conforming import plan_conform
from ..reels.history import get_history, redo, restore_checkpoint, revert_my_changes, save_checkpoint, undo
from ..reels.keeping import (
    apply_ops,
    apply_plan,
    create_reel,
    get_cut,
    get_reel,
    list_reels,
    validate_plan,
)
from ..reels.notes import get_notes, set_goal, set_memory
from ..reels.origins import provenance_report
from ..reels.proposals import get_variation_result, list_proposals, pick_variation
from ..reels.rendering import plan_cue_sheet
from ..reels.shows import plan_show
from ..schema.errors import HitpointError
from ..sheets.importing import import_cues
from ..sounds.adjust.adjustment import plan_adjustment
from ..sounds.library import get_take, list_styles, list_takes, mark_take, open_take, preview_direction
from ..sounds.samples.library import remove_samples, set_sample
from .adjust import adjust_take
from .conform import conform_cue_sheet
from .cue_sheet import render_cue_sheet
from .export import export_take
from .generate import generate_impact
from .integrity import verify_cache
from .measuring import compare_to_reference, match_levels, render_and_measure, render_preview, verify_outcome
from .proposals import propose_variations
from .reconstruct import reconstruct_from_audio
from .samples import add_samples, rescan_samples
from .show import render_show

__all__ = [
    "HitpointError",
    "add_samples",
    "adjust_take",
    "apply_ops",
    "apply_plan",
    "compare_to_reference",
    "conform_cue_sheet",
    "create_reel",
    "export_take",
    "generate_impact",
    "get_briefing",
    "get_cut",
    "get_history",
    "get_notes",
    "get_reel",
    "get_take",
    "get_variation_result",
    "get_waveform",
    "import_cues",
    "list_proposals",
    "list_reels",
    "list_styles",
    "list_takes",
    "mark_take",
    "match_levels",
    "open_take",
    "pick_variation",
    "plan_adjustment",
    "plan_conform",
    "plan_cue_sheet",
    "plan_show",
    "preview_direction",
    "propose_variations",
    "provenance_report",
    "reconstruct_from_audio",
    "redo",
    "remove_samples",
    "render_and_measure",
    "render_cue_sheet",
    "render_preview",
    "render_show",
    "rescan_samples",
    "restore_checkpoint",
    "revert_my_changes",
    "save_checkpoint",
    "set_goal",
    "set_memory",
    "set_sample",
    "undo",
    "validate_plan",
    "verify_cache",
    "verify_outcome",
]
