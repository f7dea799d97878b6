"""The tools of a reel's notes. They are found with `tool_search`."""

from . import notes as n
from .reels import OneReel
from .tool import Tool, unlisted

NOTE_TOOLS = unlisted(
    Tool(
        "get_briefing",
        OneReel,
        n.Briefing,
        "GET /reel/briefing",
        "Read this to resume work on a reel: open goals, verdicts, decisions, memories, recent steps and what waits.",
    ),
    Tool(
        "set_goal",
        n.SetGoal,
        n.GoalResult,
        "POST /reel/goals",
        "Create a goal on a reel from the user's own words, or update its outcome clauses or status, or record a "
        "decision with its reason.",
        "adds",
    ),
    Tool(
        "set_memory",
        n.SetMemory,
        n.MemoryResult,
        "POST /reel/memories",
        "Remember a lasting fact, preference or constraint about a reel, or supersede or retire a memory.",
        "adds",
    ),
    Tool("get_notes", n.GetNotes, n.Notes, "GET /reel/notes", "List a reel's goals, decisions and memories in full."),
)
