"""A group: the cues that share a stem and a set of named tracks."""

import unicodedata
import zlib
from typing import Annotated

from pydantic import Field

from .base import NUMERIC, Request, spelt
from .text import one_line

DEFAULT_GROUP = "Hits"
COLOURS = {
    "red": (204, 68, 68),
    "orange": (224, 136, 48),
    "yellow": (216, 192, 56),
    "green": (80, 168, 88),
    "cyan": (56, 176, 192),
    "blue": (72, 112, 208),
    "purple": (136, 88, 192),
    "magenta": (192, 72, 168),
    "pink": (232, 144, 168),
}
"""Those that a sheet may give by name."""
USUAL_GROUPS = {
    "Hits": "#cc4444",
    "Subs": "#8858c0",
    "Debris": "#9c7850",
    "Braams": "#e08830",
    "Downers": "#c048a8",
    "Whooshes": "#38b0c0",
    "Risers": "#50a858",
    "Reverses": "#e890a8",
    "Ticks": "#d8c038",
    "Drones": "#4870d0",
    "Effects": "#8c949c",
}
"""The default groups and their colours, in the order of a session's tracks."""
_SPARE_COLOURS = ("#2c8c78", "#a8c850", "#78b4f0", "#b89cf0", "#f0a880", "#903850", "#707828", "#305880", "#88d8b0")

Colour = tuple[int, int, int]
"""Red, green and blue, from 0 to 255."""


def _as_hex(text: str) -> str:
    text = text.lower()
    return f"#{bytes(COLOURS[text]).hex()}" if text in COLOURS else text


class Group(Request):
    gain_db: Annotated[float, Field(ge=-60, le=12), NUMERIC] = 0.0
    color: Annotated[str | None, spelt(_as_hex)] = Field(default=None, pattern="^#[0-9a-f]{6}$")


def group_key(name: str) -> str:
    """Names that differ only in letter case or spacing mean one group."""
    return unicodedata.normalize("NFC", one_line(name).casefold())


def group_order(name: str) -> tuple[int, str]:
    """The default groups come first, and then the others by name."""
    return list(USUAL_GROUPS).index(name) if name in USUAL_GROUPS else len(USUAL_GROUPS), group_key(name)


def colour_of(name: str, chosen: str | None = None) -> Colour:
    """Unless one is chosen, it follows from the name alone, so that it is the same in every delivery."""
    spare = _SPARE_COLOURS[zlib.crc32(group_key(name).encode()) % len(_SPARE_COLOURS)]
    red, green, blue = bytes.fromhex((chosen or USUAL_GROUPS.get(name, spare))[1:])
    return red, green, blue
