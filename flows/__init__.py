"""One Prefect flow for each kind of job. This is also the Python API: every name that is imported here."""
# ruff: noqa: F401

from .. import tasks as _  # It turns Prefect's telemetry off, so it goes first.
from ..delivery.listening import get_waveform
from ..reels.briefing import get_briefing
from ..reels.conforming import plan_conform
from ..reels.edits import apply_ops, apply_plan, validate_plan
from ..reels.frames import get_frames
from ..reels.history import get_history, redo, restore_checkpoint, revert_my_changes, save_checkpoint, undo
from ..reels.keeping import create_reel, get_cut, get_reel, list_reels
from ..reels.notes import get_notes, set_goal, set_memory
from ..reels.origins import provenance_report
from ..reels.pictures import get_picture
from ..reels.proposals import get_variation_result, list_proposals, pick_variation
from ..reels.rebalancing import plan_conform_show
from ..reels.rendering import plan_cue_sheet
from ..reels.shows import plan_show
from ..reels.suggestions import dismiss_suggestions, get_spotting
from ..reels.turnovers.watches import decide_turnover, end_watch, list_watches, start_watch
from ..schema.errors import HitpointError
from ..sheets.importing import import_cues
from ..sounds.adjust.adjustment import plan_adjustment
from ..sounds.library import get_take, list_styles, list_takes, mark_take, open_take, preview_direction
from ..sounds.samples.library import remove_samples, set_sample
from .adjust import adjust_take
from .backups import back_up_home, restore_home
from .conform import conform_cue_sheet
from .cue_sheet import render_cue_sheet
from .export import export_take
from .generate import generate_impact
from .integrity import verify_cache
from .live_sounds import make_cue_sounds
from .measuring import compare_to_reference, match_levels, render_and_measure, render_preview, verify_outcome
from .music import analyse_music
from .packs import pack, unpack
from .proposals import propose_variations
from .proxy import make_proxy
from .rebalance import conform_show
from .reconstruct import reconstruct_from_audio
from .reel_pictures import set_picture, start_reel, suggest_cues
from .samples import add_samples, find_samples, rescan_samples
from .session import read_session
from .show import render_show
from .spotting import spot_picture

__all__ = sorted(name for name, value in globals().items() if callable(value))  # pyright: ignore[reportUnsupportedDunderAll]
