"""Takes a length, a key and a note out of a direction: "an 8 second riser in D minor"."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from ...schema.direction import Understood
from ...schema.pitch import Key, note_name, read_key, read_pitch

_NUMBERS = {
    word: number
    for number, word in enumerate(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"), 1
    )
} | {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "sixty": 60, "ninety": 90, "half a": 0.5, "half": 0.5}
_UNITS_S = {"ms": 0.001, "millisecond": 0.001, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60}
_LENGTH = re.compile(
    r"(?<![\w.:])(?<!\bat )(?<!\bafter )(?<!\bevery )(?!(?:[789]0|[2-9]\d\d|\d{4})s\b)"  # Not a time, a rate or "80s".
    rf"(?:(?:lasting|for|over) )?(\d*\.?\d+|(?:{'|'.join(_NUMBERS)})(?=[ -]))"
    rf"[ -]?({'|'.join(_UNITS_S)})s?\b(?:[ -]long\b)?",
    re.IGNORECASE,
)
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
_BARE_NOTE = re.compile(rf"\b({_NOTE})", re.IGNORECASE)


@dataclass
class Figures:
    rest: str
    """The direction without them."""
    length_s: float | None = None
    key: Key | None = None
    pitch_hz: float | None = None
    understood: list[Understood] = field(default_factory=list)

    def take(self, found: re.Match[str], role: str, effect: str) -> None:
        self.rest = f"{self.rest[: found.start()]} {self.rest[found.end() :]}"
        self.understood.append(Understood(words=found[0].strip(), role=role, effect=effect))


def figures_in(direction: str, *, is_tonal: bool) -> Figures:
    """A note with no word before it counts only for a tonal sound, because C4 is also an explosive."""
    figures = Figures(direction)
    if found := _LENGTH.search(figures.rest):
        number = _NUMBERS.get(found[1].lower()) or float(found[1])
        figures.length_s = number * _UNITS_S[found[2].lower()]
        figures.take(found, "length", f"{figures.length_s:g} s long")
    if found := _PITCH.search(figures.rest) or (_BARE_NOTE.search(figures.rest) if is_tonal else None):
        with suppress(ValueError):  # It is then reported as an unknown word.
            figures.pitch_hz = read_pitch(found[found.lastindex or 1])
            figures.take(found, "pitch", f"tuned to {figures.pitch_hz:.1f} Hz, {note_name(figures.pitch_hz)}")
    if found := next(filter(None, (pattern.search(figures.rest) for pattern in _KEYS)), None):
        figures.key = read_key(found[1])
        figures.take(found, "key", f"in {figures.key.name}")
    return figures
