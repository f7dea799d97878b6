"""Chooses what a word that people mean differently stands for in one call, or that both its readings are offered."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...schema.adjust import Adjust, word_key
from ...schema.errors import HitpointError
from ...schema.text import quoted
from .moves import Moves, plan_moves
from .subject import Subject
from .words import Reading, VagueWord, vague_word, vague_words


@dataclass(frozen=True)
class Offer:
    word: VagueWord
    second: Moves


def plan_readings(
    request: Adjust, subject: Subject, meanings: Mapping[str, str], waiting: Mapping[str, str]
) -> tuple[Moves, Offer | None]:
    """`meanings` has the user's label for a word, and `waiting` its pending proposal. One word is offered at a time."""
    words = list({word.name: word for move in request.moves if (word := vague_word(move))}.values())
    chosen = _named(request, words)
    notes = []
    offered = None
    for word in words:
        if reading := chosen.get(word.name):
            notes.append(f'"{word.name}" is read as {reading.label}, for this call only.')
        elif reading := next((r for r in word.readings if r.label == meanings.get(word.name)), None):
            chosen[word.name] = reading
            notes.append(f'"{word.name}" is read as {reading.label}, which the user picked.')
    for word in [word for word in words if word.name not in chosen]:
        usable = [r for r in word.readings if _can_move(request, subject, chosen | {word.name: r}, r)]
        chosen[word.name] = reading = (usable or word.readings)[0]
        if len(usable) == 1:
            notes.append(only_reading(word, reading))
        elif word.name in waiting:
            notes.append(f'"{word.name}" is read as {reading.label} until the user picks in {waiting[word.name]}.')
        elif usable and not offered:
            offered = word
        else:
            notes.append(f'"{word.name}" is read as {reading.label}, its first reading.')

    def planned(readings: Mapping[str, Reading]) -> Moves:
        moves = plan_moves(request, subject, readings)
        moves.notes[:0] = notes
        return moves

    first = planned(chosen)
    return first, offered and Offer(offered, planned(chosen | {offered.name: offered.readings[1]}))


def only_reading(word: VagueWord, reading: Reading) -> str:
    return f'"{word.name}" is read as {reading.label}; its other reading can move nothing here.'


def _named(request: Adjust, words: list[VagueWord]) -> dict[str, Reading]:
    if request.reading is None:
        return {}
    asked = word_key(request.reading)
    named = {w.name: r for w in words for r in w.readings if asked in (word_key(r.key), word_key(r.label))}
    if named:
        return named
    choices = ", ".join(f"{reading.key} ({reading.label})" for word in words for reading in word.readings)
    hint = f"Choose from: {choices}." if words else f"It goes with one of: {', '.join(vague_words())}."
    raise HitpointError("invalid_request", f"These moves have no reading {quoted(request.reading)}.", "/reading", hint)


def _can_move(request: Adjust, subject: Subject, chosen: Mapping[str, Reading], reading: Reading) -> bool:
    """Words that are still to be read are left out, so that their first readings do not stand in the way."""
    settled = [move for move in request.moves if not (word := vague_word(move)) or word.name in chosen]
    try:
        moves = plan_moves(request.model_copy(update={"moves": settled}), subject, chosen)
    except HitpointError:
        return False
    return any(word.name in reading.moves for word in moves.moving_words)
