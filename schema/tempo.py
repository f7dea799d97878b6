"""A tempo and meter map. Rules that span its changes are checked in `timeline/tempo.py`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError

from .base import NUMERIC, Json, Request
from .paths import is_midi_name

_SLOWEST = 1
_FASTEST = 1000
MIDI_KEYS = ("midi", "midi_id")
PLACE_KEYS = ("at_timecode", "at_seconds")


class TempoChange(Request):
    bar: Annotated[int, Field(ge=1, le=10**6), NUMERIC] = 1
    beat: Annotated[float, Field(ge=1, le=100), NUMERIC] = 1
    bpm: Annotated[float, Field(ge=_SLOWEST, le=_FASTEST), NUMERIC] | None = Field(
        default=None, description="Quarter notes a minute."
    )
    meter: str | None = Field(default=None, max_length=10, description="Like 6/8. It starts as 4/4.")
    at_timecode: str | None = Field(default=None, max_length=40, description="First change only: where bar 1 falls.")
    at_seconds: Annotated[float, Field(ge=-(10**6), le=10**6), NUMERIC] | None = None
    midi: str | None = Field(default=None, min_length=1, max_length=4096, description="A file with the whole map.")
    midi_id: str | None = Field(default=None, min_length=1, max_length=64)

    @property
    def names_midi(self) -> bool:
        return bool(self.midi or self.midi_id)


class LoneChange(TempoChange):
    """One that was not written in a list."""


def as_table(tempo: Any) -> Json:
    """One change, however it is written."""
    return tempo if isinstance(tempo, dict) else {"midi": str(tempo)} if is_midi_name(tempo) else {"bpm": tempo}


def _as_changes(value: Any) -> Any:
    """Shorthand is checked here, so that a fault points at what was written and not into a list."""
    if isinstance(value, list):
        if not all(isinstance(change, dict | TempoChange) for change in value):
            raise ValueError("each change is a table like {bar: 9, bpm: 96}")
        return value
    if isinstance(value, dict) or is_midi_name(value):
        return [LoneChange.model_validate(as_table(value))]
    try:
        return [TempoChange(bpm=value)]
    except ValidationError:
        raise ValueError(
            f"a tempo is {_SLOWEST} to {_FASTEST} bpm, a .mid file, a table, or a list of changes"
        ) from None


TempoChanges = Annotated[list[TempoChange], Field(max_length=5000), BeforeValidator(_as_changes)]
