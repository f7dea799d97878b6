"""A reel's goals, decisions and memories. They are signed by the caller, and stand outside the reel's history."""

from datetime import UTC, datetime
from threading import Lock

from ..schema.base import Json
from ..schema.caller import caller
from ..schema.errors import HitpointError, did_you_mean
from ..schema.notes import Decision, GetNotes, Goal, GoalResult, Memory, MemoryResult, Notes, SetGoal, SetMemory
from ..schema.reel_steps import Head
from ..schema.take import USER
from ..schema.text import quoted
from ..schema.validation import validate
from ..store.reels import records, reels

_WRITING = Lock()


def set_goal(request: SetGoal | Json) -> GoalResult:
    """Makes a goal of the user's `words`, or changes the one with `goal_id`, and returns it with its decisions.

    Raises `not_found`, or `invalid_request`, as when an agent would drop what the user wrote.
    """
    asked = validate(SetGoal, request)
    if (asked.decision is None) != (asked.reason is None):
        field = "/reason" if asked.decision else "/decision"
        raise HitpointError("invalid_request", "A decision comes with its reason.", field, "Give both.")
    reel = reels.head(asked.reel)
    with _WRITING:
        old = _named_goal(reel, asked)
        goal = _revised(reel, old, asked)
        if goal.clauses != old.clauses and asked.goal_id:
            records.put(reel, "verdict", goal.goal_id, {})  # It judged other clauses.
        records.put(reel, "goal", goal.goal_id, goal.model_dump(mode="json"))
    if asked.decision and asked.reason:
        decision = Decision(goal_id=goal.goal_id, decision=asked.decision, reason=asked.reason, **_signature())
        records.put(reel, "decision", records.new_id("decision"), decision.model_dump(mode="json"))
    decisions = [Decision(**row) for row in records.of(reel, "decision").values() if row["goal_id"] == goal.goal_id]
    return GoalResult(**dict(goal), decisions=decisions)


def set_memory(request: SetMemory | Json) -> MemoryResult:
    """Keeps `text` with a `reel`, or retires a memory, and returns that memory.

    Raises `not_found`, `nothing_to_change` if it has ended already, or `invalid_request` if it is the user's to end.
    """
    asked = validate(SetMemory, request)
    if (asked.text is None) == (asked.retire is None) or (asked.retire and asked.supersedes):
        hint = "Give `text`, with `supersedes` if it replaces a memory; or give `retire` alone."
        raise HitpointError("invalid_request", "Say what to remember, or what to retire.", "/text", hint)
    reel = reels.head(asked.reel)
    with _WRITING:
        written = [_ended(reel, asked.retire, "retired", "/retire")] if asked.retire else []
        if asked.text:
            written = [_ended(reel, asked.supersedes, "superseded", "/supersedes")] if asked.supersedes else []
            kind = written[0].kind if written and "kind" not in asked.model_fields_set else asked.kind
            new_id = records.new_id("memory")
            written.insert(
                0, Memory(memory_id=new_id, text=asked.text, kind=kind, supersedes=asked.supersedes, **_signature())
            )
        for memory in written:
            records.put(reel, "memory", memory.memory_id, memory.model_dump(mode="json"))
    return MemoryResult(**dict(written[0]))


def get_notes(request: GetNotes | Json) -> Notes:
    """The goals, decisions and memories of a `reel`; with `include_past`, also those that ended. Raises `not_found`."""
    asked = validate(GetNotes, request)
    reel = reels.head(asked.reel)
    past = asked.include_past
    goals = {i: Goal(**r) for i, r in records.of(reel, "goal").items() if past or r["status"] in ("open", "parked")}
    return Notes(
        reel=reel.name,
        goals=list(goals.values()),
        decisions=[Decision(**row) for row in records.of(reel, "decision").values() if row["goal_id"] in goals],
        memories=[Memory(**row) for row in records.of(reel, "memory").values() if past or row["status"] == "active"],
    )


def _named_goal(reel: Head, asked: SetGoal) -> Goal:
    if asked.goal_id is None:
        if asked.words is None:
            hint = "Give the user's `words` for a new one, or a `goal_id`."
            raise HitpointError("invalid_request", "No goal is named.", "/words", hint)
        return Goal(goal_id=records.new_id("goal"), words=asked.words, **_signature())
    goal = Goal(**_record(reel, "goal", asked.goal_id, "/goal_id"))
    if asked.words not in (None, goal.words):
        raise HitpointError("invalid_request", "A goal's words never change.", "/words", "Make a new goal.")
    return goal


def _revised(reel: Head, goal: Goal, asked: SetGoal) -> Goal:
    clauses = goal.clauses if asked.clauses is None else asked.clauses
    status = asked.status or goal.status
    if (clauses, status) == (goal.clauses, goal.status):
        return goal
    who = caller()
    own = [c for c in clauses if c in goal.user_clauses or c not in goal.clauses]
    if who.is_agent:
        own = goal.user_clauses
        if dropped := [clause for clause in own if clause not in clauses]:
            raise _the_users(f"The user wrote the clause {quoted(dropped[0])}.", "/clauses", "Keep it in the list")
        verdict = records.of(reel, "verdict").get(goal.goal_id, {})
        proven = (verdict.get("verdict"), verdict.get("version"), clauses) == ("achieved", reel.version, goal.clauses)
        if status != goal.status and (goal.author == USER or own) and not (status == "achieved" and proven):
            hint = "You may mark it `achieved` once `verify_outcome` finds so for this version"
            raise _the_users("The user wrote this goal, or clauses of it.", "/status", hint)
    changed_by = who.name if asked.goal_id else None
    return goal.model_copy(update={"clauses": clauses, "user_clauses": own, "status": status, "changed_by": changed_by})


def _ended(reel: Head, memory_id: str, status: str, field: str) -> Memory:
    memory = Memory(**_record(reel, "memory", memory_id, field))
    if memory.status != "active":
        hint = "`get_notes` lists the memories that hold."
        raise HitpointError("nothing_to_change", f"That memory is {memory.status} already.", field, hint)
    if memory.author == USER and caller().is_agent:
        raise _the_users("The user wrote that memory.", field, "Write your own beside it")
    return memory.model_copy(update={"status": status, "ended_by": caller().name})


def _record(reel: Head, kind: str, name: str, field: str) -> Json:
    if name not in (known := records.of(reel, kind)):
        raise HitpointError("not_found", f"The reel has no {kind} {quoted(name)}.", field, did_you_mean(name, known))
    return known[name]


def _the_users(message: str, field: str, way: str) -> HitpointError:
    return HitpointError("invalid_request", message, field, f"{way}, or ask the user to change it.")


def _signature() -> Json:
    return {"author": caller().name, "created": datetime.now(UTC)}
