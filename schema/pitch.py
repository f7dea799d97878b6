"""Notes and keys as musicians write them. A4 is 440 Hz, and the octave's number changes at C."""

import re
from math import log2
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

LOWEST_HZ = 16
HIGHEST_HZ = 4200
NOTE_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_A4_HZ = 440
_A4 = 69
_NATURALS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "sharp": 1, "b": -1, "♭": -1, "flat": -1}
_LETTER = r"([a-g])[ -]?(#|♯|sharp|b|♭|flat|)"
_NOTE = re.compile(rf"{_LETTER} ?(\d)", re.IGNORECASE)
_KEY = re.compile(rf"{_LETTER}[ -]?(major|maj|minor|min|m|)", re.IGNORECASE)
_HERTZ = re.compile(r"(\d+(?:\.\d+)?) ?(?:hz|hertz)?", re.IGNORECASE)


class Key(NamedTuple):
    tonic: int
    """Semitones above C."""
    mode: Literal["major", "minor"] | None

    @property
    def name(self) -> str:
        return f"{NOTE_NAMES[self.tonic]} {self.mode or ''}".strip()

    def tonic_near(self, hz: float) -> float:
        """The tonic's hertz, in the octave that is nearest."""
        return note_to_hz(self.tonic + 12 * round((hz_to_note(hz) - self.tonic) / 12))


def note_to_hz(note: float) -> float:
    """From a MIDI note number."""
    return _A4_HZ * 2 ** ((note - _A4) / 12)


def hz_to_note(hz: float) -> float:
    return _A4 + 12 * log2(hz / _A4_HZ)


def note_name(hz: float) -> str:
    """The nearest note, like `D1`."""
    octave, step = divmod(round(hz_to_note(hz)), 12)
    return f"{NOTE_NAMES[step]}{octave - 1}"


def read_pitch(text: str) -> float:
    """In hertz. Raises `ValueError`."""
    if note := _NOTE.fullmatch(text.strip()):
        hz = note_to_hz(_semitones(note) + 12 * (int(note[3]) + 1))
    elif hertz := _HERTZ.fullmatch(text.strip()):
        hz = float(hertz[1])
    else:
        raise ValueError("a pitch is a note with its octave, like D1 or C#2, or a number of hertz")
    if not LOWEST_HZ <= hz <= HIGHEST_HZ:
        raise ValueError(f"a pitch is from C0 to C8, or {LOWEST_HZ} to {HIGHEST_HZ} Hz")
    return hz


def read_key(text: str) -> Key:
    """Raises `ValueError`."""
    if not (key := _KEY.fullmatch(" ".join(text.split()))):
        raise ValueError("a key is written like D minor, F# major or Bb")
    is_major = key[3] == "M" or key[3].lower().startswith("maj")
    return Key(_semitones(key) % 12, "major" if is_major else "minor" if key[3] else None)


def _semitones(found: re.Match[str]) -> int:
    return _NATURALS[found[1].lower()] + _ACCIDENTALS[found[2].lower()]


def _standard_pitch(text: str) -> str:
    hz = read_pitch(text)
    return note_name(hz) if _NOTE.fullmatch(text.strip()) else f"{hz:.10g}"


# Two spellings of one pitch or key are one sound, so a cue keeps its take.
PitchName = Annotated[str, Field(max_length=20), AfterValidator(_standard_pitch)]
KeyName = Annotated[str, Field(max_length=20), AfterValidator(lambda text: read_key(text).name)]
