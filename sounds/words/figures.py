"""Takes a length, a key and a note out of a direction: "an 8 second riser in D minor"."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from ...schema.direction import Understood
from ...schema.pitch import Key, note_name, read_key, read_pitch
from .length_words import length_in

_ACCIDENTAL = r"(?:[#♯♭b]|[ -](?:sharp|flat))"
_MODE = r"(?:[ -](?:major|minor|maj|min)\b)"
_IN = r"\b(?:in the key of|key of|in|tuned to) "
_CLAUSE_ENDS = r"(?=\s*(?:$|[,.;:)]|(?:and|with|for|over)\b))"
_KEYS = (
    # "A major impact" and "in a flat" name no key.
    re.compile(rf"(?:{_IN})?\b((?:[b-g]{_ACCIDENTAL}?|a{_ACCIDENTAL}){_MODE})", re.IGNORECASE),
    re.compile(rf"{_IN}(a{_MODE}|[b-g]{_ACCIDENTAL}?m?){_CLAUSE_ENDS}", re.IGNORECASE),
    re.compile(rf"(?i:{_IN})(A{_MODE}|A{_ACCIDENTAL}?m?{_CLAUSE_ENDS}|[B-G]{_ACCIDENTAL}?m?(?!\w))"),
)
_NOTE = r"[a-g][#♯♭b]?[0-8]\b"
_PITCH = re.compile(
    rf"\b(?:(?:at|on|in|tuned to) )?(\d+(?:\.\d+)? ?(?:hz|hertz)\b)|\b(?:at|on|in|tuned to) ({_NOTE})", re.I
)
_BARE_KEY = re.compile(r"\b([A-G](?:[#♯♭b]m?|m))(?!\w)")
_BARE_NOTE = re.compile(rf"\b({_NOTE})", re.IGNORECASE)


@dataclass
class Figures:
    rest: str
    """The direction without them."""
    length_s: float | None = None
    uncounted: str = ""
    """A length that is not in seconds."""
    key: Key | None = None
    pitch_hz: float | None = None
    understood: list[Understood] = field(default_factory=list)

    def take(self, found: re.Match[str], role: str, effect: str) -> None:
        self.rest = f"{self.rest[: found.start()]} {self.rest[found.end() :]}"
        self.understood.append(Understood(words=found[0].strip(), role=role, effect=effect))


def figures_in(direction: str, *, is_tonal: bool) -> Figures:
    """A note with no word before it counts only for a tonal sound, because C4 is also an explosive."""
    figures = Figures(direction)
    if length := length_in(direction, is_tonal=is_tonal):
        figures.length_s = length.seconds
        figures.uncounted = "" if length.seconds is not None else length.found[0]
        figures.take(length.found, "length", "nothing" if figures.uncounted else f"{length.seconds:g} s long")
    if found := _PITCH.search(figures.rest) or (_BARE_NOTE.search(figures.rest) if is_tonal else None):
        with suppress(ValueError):  # It is then reported as an unknown word.
            figures.pitch_hz = read_pitch(found[found.lastindex or 1])
            figures.take(found, "pitch", f"tuned to {figures.pitch_hz:.1f} Hz, {note_name(figures.pitch_hz)}")
    keys = (*_KEYS, _BARE_KEY) if is_tonal else _KEYS
    if found := next(filter(None, (pattern.search(figures.rest) for pattern in keys)), None):
        figures.key = read_key(found[1])
        figures.take(found, "key", f"in {figures.key.name}")
    return figures
