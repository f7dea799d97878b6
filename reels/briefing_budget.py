"""Fits what is known of a reel into a briefing of bounded size. No clock is read, so one state gives one text."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from ..schema.notes import Briefing, Goal, GoalBrief, Memory, Notes
from ..schema.reels import ReelState, StepRow
from ..schema.take import USER
from ..schema.text import one_line
from .review import to_review

Json = dict[str, Any]
MOST_BYTES = 6000
STEPS = 8
_MOST = {"goals": 8, "decisions": 8, "memories": 16, "steps": STEPS, "to_review": 20, "proposals": 8}
_SHARES = {"goals": 5, "decisions": 2, "memories": 4, "steps": 1, "to_review": 1, "proposals": 1}
_CLAUSES = 6


def brief(
    reel: ReelState,
    notes: Notes,
    verdicts: dict[str, Json],
    steps: Sequence[StepRow],
    proposals: Sequence[str],
    meanings: dict[str, str],
) -> Briefing:
    goals = sorted(notes.goals, key=lambda goal: goal.status == "open")[::-1]
    memories = sorted(notes.memories, key=lambda memory: memory.author == USER)[::-1]
    full: dict[str, list[Any]] = {
        "goals": [_goal(goal, verdicts.get(goal.goal_id, {})) for goal in goals],
        "decisions": [
            f"{d.goal_id}, by {_line(d.author, 40)}: {_line(d.decision, 140)} (why: {_line(d.reason, 140)})"
            for d in reversed(notes.decisions)
        ],
        "memories": [_memory(memory) for memory in memories],
        "steps": [f"{s.version} {_line(s.author, 40)}: {_line(s.label, 80)}{' (undone)' * s.undone}" for s in steps],
        "to_review": [_line(f"{cue['id']} {cue.get('name', '')}", 100) for cue in to_review(reel.sheet)],
        "proposals": [_line(line, 160) for line in proposals],
    }
    totals = {name: len(entries) for name, entries in full.items()} | {"steps": reel.version}
    kept = {name: entries[: _MOST[name]] for name, entries in full.items()}
    fixed = {"reel": reel.reel, "version": reel.version, "cut": reel.cut and _line(reel.cut.name, 100)}
    fixed |= {"cue_count": len(reel.sheet["cues"]), "meanings": meanings}
    while True:
        left_out = {name: totals[name] - len(kept[name]) for name in kept if totals[name] > len(kept[name])}
        briefing = Briefing.model_validate(fixed | kept | {"left_out": left_out})
        # Measured in the longest form that a client prints: indented, and escaped to ASCII.
        if len(json.dumps(briefing.model_dump(), indent=2)) < MOST_BYTES:
            return briefing
        kept[max(kept, key=lambda name: (len(kept[name]) > 1, len(json.dumps(kept[name])) / _SHARES[name]))].pop()


def _goal(goal: Goal, verdict: Json) -> Json:
    return GoalBrief(
        goal_id=goal.goal_id,
        author=_line(goal.author, 40),
        status=goal.status,
        words=_cut(goal.words, 600),
        clauses=_clauses(goal.clauses),
        verdict=verdict.get("verdict"),
        verdict_version=verdict.get("version"),
        open_clauses=_clauses(verdict.get("open_clauses", [])),
    ).model_dump()


def _memory(memory: Memory) -> str:
    return f"{memory.memory_id}, {memory.kind} by {_line(memory.author, 40)}: {_line(memory.text, 240)}"


def _clauses(clauses: Sequence[str]) -> list[str]:
    more = [f"… and {len(clauses) - _CLAUSES} more"] * (len(clauses) > _CLAUSES)
    return [*(_line(clause, 100) for clause in clauses[:_CLAUSES]), *more]


def _line(text: str, size: int) -> str:
    return _cut(one_line(text), size)


def _cut(text: str, size: int) -> str:
    """To `size` bytes of JSON."""
    fits = bisect_right(range(1, min(len(text), size) + 1), size, key=lambda end: len(json.dumps(text[:end])) - 2)
    return text if fits == len(text) else f"{text[:fits]}…"
