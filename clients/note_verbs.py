"""`hitpoint reel`: goals, memories and the briefing."""

from argparse import Namespace

from .service import Json
from .terminal import say
from .verbs import AddVerb, run_tool, show_result

_LISTS = {
    "decisions": "Decisions",
    "memories": "Memories",
    "steps": "Recent steps",
    "to_review": "Cues to review",
    "proposals": "Waiting for a pick",
}


def add_verbs(verb: AddVerb) -> None:
    verb(briefing, "where the work stands")
    verb(notes, "its goals, decisions and memories").add_argument("--all", action="store_true", help="past ones too")
    aim = verb(goal, "start a goal, or change one")
    aim.add_argument("words", nargs="?", metavar="WORDS", help="what you want, for a new goal")
    aim.add_argument("--id", metavar="GOAL", help="the goal to change")
    aim.add_argument("--clause", action="append", help="what must hold; repeat it. Replaces the goal's clauses.")
    aim.add_argument("--status", help="open, parked, achieved or abandoned")
    aim.add_argument("--decision", help="a choice that was made")
    aim.add_argument("--reason", help="why")
    keep = verb(remember, "keep a lasting note")
    keep.add_argument("text", metavar="TEXT")
    keep.add_argument("--kind", help="fact, preference, constraint, rejected_option or know_how")
    keep.add_argument("--supersedes", metavar="MEMORY", help="the memory that it replaces")
    verb(retire, "retire a memory that no longer holds").add_argument("memory", metavar="MEMORY")


def briefing(args: Namespace) -> int:
    return show_result(args, run_tool("get_briefing", {"reel": args.reel}), _print_briefing)


def notes(args: Namespace) -> int:
    def listing(found: Json) -> None:
        goals = [line for aim in found["goals"] for line in _goal_lines(aim, found["decisions"])]
        say(*([*goals, *map(_memory_line, found["memories"])] or ["There are no notes yet."]))

    return show_result(args, run_tool("get_notes", {"reel": args.reel, "include_past": args.all}), listing)


def goal(args: Namespace) -> int:
    given = {key: getattr(args, key) for key in ("reel", "words", "status", "decision", "reason")}
    saved = run_tool("set_goal", given | {"goal_id": args.id, "clauses": args.clause})
    return show_result(args, saved, lambda aim: say(*_goal_lines(aim, aim["decisions"])))


def remember(args: Namespace) -> int:
    return _set_memory(args, text=args.text, kind=args.kind, supersedes=args.supersedes)


def retire(args: Namespace) -> int:
    return _set_memory(args, retire=args.memory)


def _set_memory(args: Namespace, **given: str | None) -> int:
    saved = run_tool("set_memory", {"reel": args.reel, **given})
    return show_result(args, saved, lambda memory: say(_memory_line(memory)))


def _print_briefing(found: Json) -> None:
    cut = f", cut {found['cut']}" if found["cut"] else ""
    say(f"{found['reel']}, version {found['version']}, {found['cue_count']} cues{cut}")
    sections = {"goals": [line for aim in found["goals"] for line in _goal_lines(aim, [])]}
    sections |= {key: found[key] for key in _LISTS}
    sections["words"] = [f"{word}: {label}" for word, label in found["meanings"].items()]
    for key, lines in sections.items():
        more = [f"and {found['left_out'][key]} more"] if key in found["left_out"] else []
        if lines:
            say("", _LISTS.get(key, key.capitalize()), *(f"  {line}" for line in lines + more))


def _goal_lines(aim: Json, decisions: list[Json]) -> list[str]:
    lines = [f"{aim['goal_id']} ({aim['status']}, {aim['author']}): {aim['words']}"]
    lines += [f"  must hold: {clause}" for clause in aim["clauses"]]
    if aim.get("verdict"):
        lines += [f"  {aim['verdict']} at version {aim['verdict_version']}"]
        lines += [f"  not met: {clause}" for clause in aim["open_clauses"]]
    own = (d for d in decisions if d["goal_id"] == aim["goal_id"])
    return lines + [f"  {d['author']} decided: {d['decision']} (why: {d['reason']})" for d in own]


def _memory_line(memory: Json) -> str:
    past = "" if memory["status"] == "active" else f", {memory['status']}"
    return f"{memory['memory_id']} ({memory['kind']}, {memory['author']}{past}): {memory['text']}"
