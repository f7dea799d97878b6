"""The tools of the dashboard's view of takes and proposals. They are the user's alone."""

from typing import Annotated

from pydantic import Field

from .base import NUMERIC, Record, Request
from .library import OneTake, TakeRow
from .proposals import Pick
from .reels import Edited, OneReel, Version
from .tool import Tool


class BrowseTakes(Request):
    search: str | None = Field(None, max_length=200, description="As for list_takes.")
    favorite: bool | None = None
    limit: Annotated[int, Field(ge=1, le=10**5), NUMERIC] = 100


class TracedTake(TakeRow):
    made_with: str | None
    """The words that made it from its parent, like `warm: darker (a lot)`; null for an original."""
    cues: list[str]
    """The names of the cues that have played it."""


class TracedTakes(Record):
    takes: list[TracedTake]
    """Newest first."""
    total: int


class TakeLine(Record):
    ancestors: list[TracedTake]
    """From the original to the parent."""
    take: TracedTake
    children: list[TracedTake]


class OpenTake(Record):
    take_id: str | None
    hidden_by: str | None
    """The setting that keeps agents from using `"open"`, if one does."""


class ApplyPick(Pick, OneReel):
    base_version: Version | None = Field(None, description="Refuse if the reel is no longer at this version.")


TAKE_TOOLS = (
    Tool(
        "browse_takes",
        BrowseTakes,
        TracedTakes,
        None,
        "The newest takes that match a search, each with the words that made it and the cues that have played it.",
        handler="sounds.lineage:browse_takes",
    ),
    Tool(
        "get_lineage",
        OneTake,
        TakeLine,
        None,
        "A take, those that it was made from, and those that were made from it.",
        handler="sounds.lineage:get_lineage",
    ),
    Tool(
        "get_open_take",
        Request,
        OpenTake,
        None,
        'The take that "open" stands for, and whether agents may use that word.',
        handler="service.open_take:get_open_take",
    ),
    Tool(
        "apply_pick",
        ApplyPick,
        Edited,
        None,
        "Pick an option for a cue of a reel, as `pick_variation` does, and answer as an edit does.",
        "sets",
        handler="reels.proposals:apply_pick",
    ),
)
