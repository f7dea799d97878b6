"""What work on a reel is resumed from, in a bounded size. No clock is read, so one state gives one text."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from ..schema.base import Json
from ..schema.notes import Briefing, Goal, GoalBrief, Memory
from ..schema.proposals import Proposal
from ..schema.reels import OneReel
from ..schema.take import USER
from ..schema.text import one_line
from ..schema.validation import validate
from ..sounds.adjust.meanings import meanings
from ..store.reels import proposal_rows, records, reels
from .edits import state_of
from .notes import get_notes
from .review import to_review

MOST_BYTES = 6000
_MOST = {"goals": 8, "decisions": 8, "memories": 16, "steps": 8, "to_review": 20, "proposals": 8}
_SHARES = {"goals": 5, "decisions": 2, "memories": 4, "steps": 1, "to_review": 1, "proposals": 1}
_CLAUSES = 6


def get_briefing(request: OneReel | Json) -> Briefing:
    """The goals, memories, last steps and open questions of a `reel`, in under 6 kB. Raises `not_found`."""
    head = reels.head(validate(OneReel, request).reel)
    reel = state_of(head)
    notes = get_notes({"reel": head.name})
    verdicts = records.of(head, "verdict")
    steps = reels.history(head, _MOST["steps"])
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
        "proposals": [_proposal(one) for one in proposal_rows.pending() if one.word or one.reel == head.name],
    }
    totals = {name: len(entries) for name, entries in full.items()} | {"steps": reel.version}
    kept = {name: entries[: _MOST[name]] for name, entries in full.items()}
    fixed = {"reel": reel.reel, "version": reel.version, "cut": reel.cut and _line(reel.cut.name, 100)}
    fixed |= {"cue_count": len(reel.sheet["cues"]), "meanings": meanings()}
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


def _proposal(proposal: Proposal) -> str:
    options = ", ".join(f"{option.key} {option.label}" for option in proposal.options)
    return _line(f"{proposal.proposal_id}, for {proposal.cue or repr(proposal.word)}: {options}", 160)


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
