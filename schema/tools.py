"""Each tool, declared once. MCP, HTTP and `hitpoint call` all follow from this table.

It lives here, and not with the handlers, so that a client can read it without loading the service.
"""

from dataclasses import replace

from .adjust import Adjust, AdjustPlan, AdjustResult
from .backups import BACKUP_TOOLS
from .base import Json, Request
from .conform import Conform, ConformPlan, ConformResult
from .cue_sheet import Render
from .dashboard import DASHBOARD_TOOLS
from .deliveries import DELIVERY_TOOLS
from .delivery import CueSheetPlan, CueSheetResult
from .direction import Reading
from .exports import Export, ExportResult, Generate, GenerateResult
from .file_chooser import FILE_CHOOSER_TOOLS
from .frames import FRAME_TOOLS
from .handover import FileField, cue_files, sheet_picture, tempo_midi
from .importing import Import, Imported
from .jobs import Job, JobId, JobList, JobWait, ListJobs
from .lanes import LANE_TOOLS
from .library import Catalogue, GetTake, ListTakes, MarkTake, OneTake, TakeList, TakeRow, TakeView
from .live_sounds import LIVE_TOOLS
from .measure_tools import MEASURE_TOOLS
from .music import ANALYSE_MUSIC
from .note_tools import NOTE_TOOLS
from .packs import PACK_TOOLS
from .picture_changes import PICTURE_CHANGE_TOOLS
from .player import PLAYER_TOOLS
from .read_session import READ_SESSION
from .rebalance import REBALANCE_TOOLS
from .reconstruct import Reconstruct, ReconstructResult
from .reel_pictures import REEL_PICTURE_TOOLS
from .reel_tools import REEL_TOOLS
from .samples import AddFolder, Folder, FolderList, SampleList, SampleRow, Scan, ScanResult, SetSample
from .show import Show, ShowResult
from .sound import SoundFields
from .sound_search import FIND_SAMPLES
from .spotting import SPOTTING_TOOLS
from .status import Status
from .take_tools import TAKE_TOOLS
from .tool import SAMPLE_LIBRARY, SERVICE, Tool
from .upkeep import UPKEEP_TOOLS
from .watching import WATCH_TOOLS


def _may_want_a_movie(sheet: Json) -> bool:
    """A stored reel has `markers` of its own."""
    return "movie" in str(sheet.get("markers")).lower() or bool(sheet.get("reel"))


def _may_compare_movies(conform: Json) -> bool:
    is_list = str(conform.get("new_cut")).lower().endswith((".edl", ".xml", ".fcpxml", ".otio", ".aaf"))
    return not is_list or bool(conform.get("new_picture") or conform.get("new_picture_id"))


_TOOLS = (
    Tool(
        "studio_status",
        Request,
        Status,
        "GET /status",
        "Call this first. Tells what is running, the default sample rate, the exports folder and the limits.",
        handler=SERVICE,
    ),
    Tool(
        "list_styles",
        Request,
        Catalogue,
        "GET /styles",
        "Style ids, control menus, sound words, reverb spaces, file formats and frame rates.",
    ),
    Tool(
        "preview_direction",
        SoundFields,
        Reading,
        "POST /interpret",
        "How a direction or style will be read, and which words are not understood. Makes no sound.",
    ),
    Tool(
        "generate_impact",
        Generate,
        GenerateResult,
        "POST /generate",
        "Make one or two new sounds (A and B) from a direction or a style. "
        "Each is kept as a take and written as a file.",
        "adds",
        check="sounds.generation:check_generate",
        label=("name", "direction", "style"),
        title="Generate",
        short=True,
    ),
    Tool(
        "list_takes",
        ListTakes,
        TakeList,
        "GET /takes",
        "Find takes, newest first, or the user's samples.",
        also=SampleList,
    ),
    Tool(
        "get_take",
        GetTake,
        TakeView,
        "GET /takes/{take_id}",
        "One take: its HIT, layers, controls and lineage, and on request its measures and its picture.",
    ),
    Tool(
        "adjust_take",
        Adjust,
        AdjustResult,
        "POST /takes/{take_id}/adjust",
        "Change how a take sounds, with words like bigger or with exact values. Saves a new take; writes no file.",
        "adds",
        check="sounds.adjust.adjustment:plan_adjustment",
        plan=AdjustPlan,
        label=("name", "moves", "take_id"),
        title="Adjust",
        short=True,
    ),
    Tool(
        "export_take",
        Export,
        ExportResult,
        "POST /takes/{take_id}/export",
        "Write a take as a file, in any format and at any rate. The take does not change.",
        "adds",
        check="sounds.export_plan:check_export",
        label=("name", "take_id"),
        title="Export",
        short=True,
    ),
    Tool(
        "reconstruct_from_audio",
        Reconstruct,
        ReconstructResult,
        "POST /reconstruct",
        "Rebuild a sound file as a take that adjust_take can change, and grow two variations, Cinder and Flare, from "
        "it. Use only a file that the user has the rights to.",
        "adds",
        files=(FileField("audio_path", "source_id", "reference"),),
        check="sounds.rebuild:check_reconstruct",
        label=("name", "audio_path"),
        title="Rebuild",
        short=True,
    ),
    Tool("open_take", OneTake, TakeRow, None, 'Make a take the one that "open" stands for.', "sets"),
    Tool("mark_take", MarkTake, TakeRow, None, "Mark a take as a favourite, or remove the mark.", "sets"),
    Tool(
        "render_cue_sheet",
        Render,
        CueSheetResult,
        "POST /cue-sheets",
        "Land each cue's HIT on its exact sample, and deliver a track, clips, timelines and reports. "
        "Send dry_run first. Never guess the frame rate or a timecode. A cue that is sent again keeps its sound.",
        "adds",
        files=(*cue_files("cues"), replace(sheet_picture(), needed=_may_want_a_movie), tempo_midi("timeline")),
        check="reels.prechecks:render_cue_sheet",
        plan=CueSheetPlan,
        label=("reel", "name"),
        title="Render",
        abridge=CueSheetResult.abridged,
    ),
    Tool(
        "render_show",
        Show,
        ShowResult,
        None,
        "Render several reels, each into a folder of its own.",
        "adds",
        check="reels.prechecks:render_show",
        plan=ShowResult,
        label=("name",),
        title="Show",
    ),
    Tool(
        "conform_cue_sheet",
        Conform,
        ConformResult,
        "POST /conform",
        "After a picture change, move every cue to where its frame went. Each cut is a list, a movie or a guide "
        "track. Returns the new sheet, to be rendered, and each cue as unchanged, moved, review or removed, with the "
        "reason. If `doubt` is set, tell the user first.",
        "adds",
        files=(
            *(FileField(key, f"{key}_id", "document") for key in ("old_cut", "new_cut", "old_picture", "new_picture")),
            replace(sheet_picture("sheet"), needed=_may_compare_movies),
            tempo_midi("sheet", "timeline"),
        ),
        check="reels.prechecks:conform_cue_sheet",
        plan=ConformPlan,
        label="reels.conforming:job_label",
        title="Conform",
    ),
    Tool(
        "import_cues",
        Import,
        Imported,
        "POST /import",
        "Make a cue sheet from a cut's markers or cut points, a DAW's marker list, or a spotting spreadsheet.",
        files=(FileField("path", "asset_id", "document"),),
    ),
    Tool(
        "add_samples",
        AddFolder,
        ScanResult,
        None,
        "Add a folder to the sample library, and scan it.",
        "sets",
        check="sounds.samples.library:check_folder",
        label=("path",),
        title="Scan",
        writes=(SAMPLE_LIBRARY,),
    ),
    Tool(
        "rescan_samples",
        Scan,
        ScanResult,
        None,
        "Measure the samples that are new or changed.",
        "sets",
        label=("path",),
        title="Scan",
        writes=(SAMPLE_LIBRARY,),
    ),
    Tool("remove_samples", Folder, FolderList, None, "Take a folder out of the sample library.", "sets"),
    Tool("set_sample", SetSample, SampleRow, None, "Correct, tag or mark a sample.", "sets"),
    Tool("get_job", JobId, Job, "GET /jobs/{job_id}", "Read a job once.", handler=SERVICE),
    Tool(
        "wait_for_job",
        JobWait,
        Job,
        "GET /jobs/{job_id}/wait",
        "Wait for a job to end, for at most wait_s. Call it again while the state is running.",
        handler=SERVICE,
    ),
    Tool(
        "cancel_job",
        JobId,
        Job,
        "POST /jobs/{job_id}/cancel",
        "Stop a job. Takes already made are kept.",
        "ends",
        handler=SERVICE,
    ),
    Tool("list_jobs", ListJobs, JobList, "GET /jobs", "Recent jobs, newest first.", listed=False, handler=SERVICE),
    FIND_SAMPLES,
    ANALYSE_MUSIC,
    READ_SESSION,
    *PACK_TOOLS,
    *REBALANCE_TOOLS,
    *SPOTTING_TOOLS,
    *REEL_PICTURE_TOOLS,
    *FRAME_TOOLS,
    *UPKEEP_TOOLS,
    *BACKUP_TOOLS,
    *REEL_TOOLS,
    *MEASURE_TOOLS,
    *PICTURE_CHANGE_TOOLS,
    *DASHBOARD_TOOLS,
    *PLAYER_TOOLS,
    *LIVE_TOOLS,
    *DELIVERY_TOOLS,
    *LANE_TOOLS,
    *FILE_CHOOSER_TOOLS,
    *NOTE_TOOLS,
    *TAKE_TOOLS,
    *WATCH_TOOLS,
)
TOOLS = {tool.name: tool for tool in _TOOLS}
ASIDE = frozenset(tool.name for tool in _TOOLS if tool.aside)
