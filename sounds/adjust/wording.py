"""The name of an adjusted take, and the paragraph that tells what happened."""

from ...schema.adjust import Caution, Change, Check
from ...schema.take import Lineage
from .controls import label, shown
from .moves import Moves

_AMOUNTS = {"subtle": " (a little)", "normal": "", "a_lot": " (a lot)"}


def take_name(root_name: str, moves: Moves) -> str:
    if words := moves.moving_words:
        return f"{root_name} · {' + '.join(word.name.replace('_', ' ') for word in words)}{_AMOUNTS[moves.amount]}"
    first, *others = moves.changes
    return f"{root_name} · {_told(first)}" + (f" + {len(others)} more" if others else "")


def made_with(lineage: Lineage) -> str | None:
    """What was asked of the parent, in a few words. A word with two readings stands before what it was read as."""
    if not lineage.parent:
        return None
    asked = lineage.adjustment or {}
    if not (moves := " + ".join(asked.get("moves", ())).replace("_", " ")):
        return "exact values"
    vague = " + ".join(asked.get("vague_words", ()))
    return (f"{vague}: " if vague else "") + moves + _AMOUNTS[asked.get("amount", "normal")]


def summary(name: str, moves: Moves, checks: list[Check], warnings: list[Caution]) -> str:
    sentences = [f'Saved "{name}"; the original is unchanged.', f"{', '.join(map(_told, moves.changes))}."]
    if passed := [f"{check.word} ({check.note.rstrip('.')})" for check in checks if check.ok]:
        sentences.append(f"Measured as done: {', '.join(passed)}.")
    sentences += [f"{check.word} missed. {check.note}" for check in checks if not check.ok]
    sentences += [f"{idle.word} moved nothing. {idle.reason}" for idle in moves.no_change]
    sentences += [f"The guard stepped in because {why}." for why in dict.fromkeys(guard.why for guard in moves.guards)]
    return " ".join([*sentences, *(warning.text for warning in warnings)])


def _told(change: Change) -> str:
    return f"{label(change.control)} {shown(change.from_)} → {shown(change.to)}"
