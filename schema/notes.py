"""Notes that outlast a conversation: a reel's goals, decisions and memories, and the briefing made from them."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from .base import Quoting, Record, spelt
from .reels import OneReel

GoalStatus = Literal["open", "parked", "achieved", "abandoned"]
MemoryKind = Literal["fact", "preference", "constraint", "rejected_option", "know_how"]
_Id = Annotated[str, Field(min_length=1, max_length=64)]
_Text = Annotated[str, Field(max_length=1000, pattern=r"\S")]


class SetGoal(OneReel):
    goal_id: _Id | None = Field(None, description="The goal to change. Leave it out for a new one.")
    words: str | None = Field(
        None, max_length=4000, pattern=r"\S", description="A new goal: the user's words, verbatim. They never change."
    )
    clauses: list[_Text] | None = Field(None, max_length=50, description="All that must hold, for verify_outcome.")
    status: Annotated[GoalStatus | None, spelt(str.lower)] = None
    decision: _Text | None = Field(None, description="A choice that was made, to add to the goal.")
    reason: _Text | None = Field(None, description="Why the decision went that way.")


class SetMemory(OneReel):
    text: _Text | None = Field(None, description="One lasting statement.")
    kind: Annotated[MemoryKind, spelt(str.lower)] = "fact"
    supersedes: _Id | None = Field(None, description="The memory that this text replaces.")
    retire: _Id | None = Field(None, description="In place of text: a memory that no longer holds.")


class GetNotes(OneReel):
    include_past: bool = Field(False, description="Also finished goals, and superseded and retired memories.")


class Signed(Record):
    author: str
    created: datetime


class Decision(Signed):
    goal_id: str
    decision: str
    reason: str


class Goal(Signed):
    goal_id: str
    words: str
    clauses: list[str] = []  # noqa: RUF012
    user_clauses: list[str] = []  # noqa: RUF012
    """Those that the user wrote, which an agent cannot drop."""
    status: GoalStatus = "open"
    changed_by: str | None = None


class Memory(Signed):
    memory_id: str
    text: str
    kind: MemoryKind
    status: Literal["active", "superseded", "retired"] = "active"
    supersedes: str | None = None
    ended_by: str | None = None


class GoalResult(Quoting, Goal):
    decisions: list[Decision]


class MemoryResult(Quoting, Memory):
    pass


class Notes(Quoting):
    """Oldest first."""

    reel: str
    goals: list[Goal]
    decisions: list[Decision]
    memories: list[Memory]


class GoalBrief(Record):
    goal_id: str
    author: str
    status: GoalStatus
    words: str
    clauses: list[str]
    verdict: str | None
    verdict_version: int | None
    open_clauses: list[str]


class Briefing(Quoting):
    """Text that was cut short ends in an ellipsis."""

    reel: str
    version: int
    cut: str | None
    cue_count: int
    meanings: dict[str, str]
    goals: list[GoalBrief]
    decisions: list[str]
    memories: list[str]
    steps: list[str]
    to_review: list[str]
    proposals: list[str]
    left_out: dict[str, int]
    """How many entries of each list did not fit."""
