"""Where a cue sounds among the loudspeakers, and how much of it goes to the LFE."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from .base import NUMERIC

NO_LFE_DB = -60.0
"""The lowest send, which sends nothing."""
_ACROSS = {"left": -1.0, "centre": 0.0, "center": 0.0, "right": 1.0}
_DEPTHS = {"front": 0.0, "side": 0.5, "rear": 1.0, "back": 1.0}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e-\d+)?")
_LONGEST = 80
_FORMS = "write it like -0.5, left, rear right or left to right; a number goes from -1 (left) to 1 (right)"


class Place(NamedTuple):
    across: float
    """From -1, the left, to 1, the right."""
    depth: float
    """From 0, the screen, to 1, the back wall."""


class Pan(NamedTuple):
    start: Place
    end: Place

    @property
    def moves(self) -> bool:
        return self.start != self.end


def read_pan(written: str | float) -> Pan:
    """Raises `ValueError`, with the forms that a pan may take."""
    places = [_place(text.replace(",", " ").split()) for text in re.split(r"-to-|\bto\b", str(written).lower())]
    if len(places) > 2:
        raise ValueError("a move has two places, like left to right")
    return Pan(places[0], places[-1])


def _place(words: list[str]) -> Place:
    """A number says how far across, unless a word or an earlier number has said that. Then it is the depth."""
    across = [_ACROSS[word] for word in words if word in _ACROSS]
    depth = [_DEPTHS[word] for word in words if word in _DEPTHS]
    for word in filter(_NUMBER.fullmatch, words):
        (depth if across else across).append(float(word))
    if not words or len(across) + len(depth) != len(words) or len(across) > 1 or len(depth) > 1:
        raise ValueError(_FORMS)
    place = Place(sum(across, 0.0), sum(depth, 0.0))
    if abs(place.across) > 1:
        raise ValueError(_FORMS)
    if not 0 <= place.depth <= 1:
        raise ValueError("a depth goes from 0 (front) to 1 (rear)")
    return place


def _readable(value: Any) -> Any:
    if not isinstance(value, str | int | float) or len(str(value)) > _LONGEST:
        raise ValueError(_FORMS)
    read_pan(value)
    return value


def _send(value: Any) -> Any:
    is_off = value is False or (isinstance(value, str) and value.strip().lower() in ("none", "off"))
    return NO_LFE_DB if is_off else value


WrittenPan = Annotated[str | float, BeforeValidator(_readable)]
LfeSend = Annotated[float, Field(ge=NO_LFE_DB, le=10), NUMERIC, BeforeValidator(_send)]
