"""The tools of stored reels. Most are left out of the MCP list, and found with `tool_search`."""

from . import reels as r
from .base import Request
from .handover import FileField, cue_files, sheet_picture, tempo_midi
from .tool import Tool, unlisted

_IN_OPS = (*cue_files("ops", "patch"), *cue_files("ops", "cue"))

_LISTED = (
    Tool("get_reel", r.GetReel, r.ReelView, "GET /reel", "A stored reel: its sheet, version, cut and deliveries."),
    Tool(
        "apply_ops",
        r.ApplyOps,
        r.Edited,
        "POST /reel/ops",
        "Edit a stored reel: all the ops or none, as one step that is signed with your name and can be undone. "
        'An op is like {"type": "cue.set", "cue": "C1", "patch": {"gain_db": -3}}. Give a label and a reason.',
        "ends",
        files=(*_IN_OPS, sheet_picture("ops", "patch"), tempo_midi("ops", "patch")),
    ),
)
_FOUND = unlisted(
    Tool(
        "create_reel",
        r.CreateReel,
        r.ReelView,
        "POST /reels",
        "Store a cue sheet as a named reel, with history and undo, and the cut that it fits.",
        "adds",
        files=(
            *cue_files("sheet", "cues"),
            FileField("cut", "cut_id", "document"),
            sheet_picture("sheet"),
            tempo_midi("sheet", "timeline"),
        ),
    ),
    Tool("list_reels", Request, r.ReelList, "GET /reels", "The stored reels, the last changed first."),
    Tool("get_cut", r.GetCut, r.CutView, None, "The shots of a cut that a reel or a conform kept."),
    Tool("get_history", r.GetHistory, r.History, "GET /reel/history", "A reel's steps: who changed what, and why."),
    Tool("undo", r.TakeBack, r.Edited, "POST /reel/undo", "Undo your last step on a reel, never another's.", "ends"),
    Tool("redo", r.TakeBack, r.Edited, "POST /reel/redo", "Redo the step that you last undid on a reel.", "ends"),
    Tool(
        "revert_my_changes",
        r.Revert,
        r.Edited,
        "POST /reel/revert",
        "Take back all your steps on a reel. Other authors' edits are kept, and what was skipped is listed.",
        "ends",
    ),
    Tool(
        "save_checkpoint", r.Checkpoint, r.History, "POST /reel/checkpoints", "Name a reel's present version.", "sets"
    ),
    Tool(
        "restore_checkpoint",
        r.Checkpoint,
        r.Edited,
        "POST /reel/restore",
        "Take back your steps on a reel since a named checkpoint.",
        "ends",
    ),
    Tool("validate_plan", r.UsePlan, r.PlanCheck, "POST /plans/validate", "Check a saved plan: each fault, and a fix."),
    Tool("apply_plan", r.UsePlan, r.Edited, "POST /plans/apply", "Apply the plan of a dry run or a conform.", "ends"),
    Tool(
        "provenance_report",
        r.OneReel,
        r.ProvenanceReport,
        "GET /reel/provenance",
        "Who made each cue of a reel, and from what source: synthesis, samples, a file or AI.",
    ),
)
REEL_TOOLS = (*_LISTED, *_FOUND)
