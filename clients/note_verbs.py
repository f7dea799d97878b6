"""`hitpoint reel`: goals, memories and the briefing."""

from .service import Json
from .terminal import say
from .verbs import AddVerb, asks

_LISTS = {
    "decisions": "Decisions",
    "memories": "Memories",
    "steps": "Recent steps",
    "to_review": "Cues to review",
    "proposals": "Waiting for a pick",
}


def add_verbs(verb: AddVerb) -> None:
    verb(asks("get_briefing", _print_briefing, "reel"), "where the work stands", name="briefing")
    notes = asks("get_notes", _print_notes, "reel", include_past="all")
    listing = verb(notes, "its goals, decisions and memories", name="notes")
    listing.add_argument("--all", action="store_true", help="past ones too")
    goal = asks(
        "set_goal", _print_goal, "reel", "words", "status", "decision", "reason", goal_id="id", clauses="clause"
    )
    aim = verb(goal, "start a goal, or change one", name="goal")
    aim.add_argument("words", nargs="?", metavar="WORDS", help="what you want, for a new goal")
    aim.add_argument("--id", metavar="GOAL", help="the goal to change")
    aim.add_argument("--clause", action="append", help="what must hold; repeat it. Replaces the goal's clauses.")
    aim.add_argument("--status", help="open, parked, achieved or abandoned")
    aim.add_argument("--decision", help="a choice that was made")
    aim.add_argument("--reason", help="why")
    remember = asks("set_memory", _print_memory, "reel", "text", "kind", "supersedes")
    keep = verb(remember, "keep a lasting note", name="remember")
    keep.add_argument("text", metavar="TEXT")
    keep.add_argument("--kind", help="fact, preference, constraint, rejected_option or know_how")
    keep.add_argument("--supersedes", metavar="MEMORY", help="the memory that it replaces")
    retire = asks("set_memory", _print_memory, "reel", retire="memory")
    verb(retire, "retire a memory that no longer holds", name="retire").add_argument("memory", metavar="MEMORY")


def _print_notes(found: Json) -> None:
    for aim in found["goals"]:
        say(*_goal_lines(aim, found["decisions"]))
    for memory in found["memories"]:
        _print_memory(memory)
    if not found["goals"] and not found["memories"]:
        say("There are no notes yet.")


def _print_goal(aim: Json) -> None:
    say(*_goal_lines(aim, aim["decisions"]))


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


def _print_memory(memory: Json) -> None:
    past = "" if memory["status"] == "active" else f", {memory['status']}"
    say(f"{memory['memory_id']} ({memory['kind']}, {memory['author']}{past}): {memory['text']}")
