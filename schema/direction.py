"""Styles, and how a direction was read."""

from typing import Any

from pydantic import Field

from .base import Record
from .sound import Layer
from .sound_kinds import DEFAULT_KIND


class Style(Record):
    id: str
    name: str
    family: str
    direction: str
    """What it sounds like, in one line."""
    controls: dict[str, str]
    builtin: bool
    kind: str = DEFAULT_KIND


class Understood(Record):
    words: str
    """As they were written."""
    role: str
    effect: str


class Reading(Record):
    family: str
    label: str
    layers: dict[Layer, str]
    """What each layer will do."""
    one_strike: bool
    """False for a kind that is no strike, and if the words ask for a sequence, a loop, music or a voice."""
    understood: list[Understood]
    unknown_words: list[str]
    notes: list[str]
    finish: dict[str, Any] = Field(default_factory=dict)
    """Finish controls that the style or the words want in place of the defaults."""
    kind: str = DEFAULT_KIND
    length_s: float | None = None
    """As the field of that name counts it."""
    pitch: str | None = None
    """The note that it is tuned to, if a pitch or a key is asked for."""
    pitch_hz: float | None = None
