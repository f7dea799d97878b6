"""The fields that describe a new sound."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from .base import NUMERIC, Request, spelt
from .pitch import KeyName, PitchName
from .roles import Role
from .sound_kinds import KINDS, LONGEST_S, SHORTEST_S, KindName
from .sources import BUILT_IN_MODEL, DEFAULT_SOURCE, SourceName

LAYERS = tuple(dict.fromkeys(layer for kind in KINDS.values() for layer in kind.layers))
"""The layers of every kind, in the order in which they are summed."""
if TYPE_CHECKING:
    Layer = str
else:
    Layer = Literal[*LAYERS]
Variation = Literal["A", "B"]

_MENU = spelt(str.capitalize)


class Controls(Request):
    material: Annotated[Literal["Hybrid", "Metal", "Organic", "Orchestral", "Synthetic"] | None, _MENU] = None
    size: Annotated[Literal["Tight", "Heavy", "Massive"] | None, _MENU] = None
    attack: Annotated[Literal["Soft bloom", "Punchy", "Sharp crack"] | None, _MENU] = None
    texture: Annotated[Literal["Clean", "Gritty", "Distorted"] | None, _MENU] = None
    mood: Annotated[Literal["Dark", "Epic", "Horror", "Sci-fi", "Heroic"] | None, _MENU] = None


class SoundFields(Request):
    """Everything that makes one new sound differ from another.

    A cue's take is found again by the fields that differ from these defaults, so a default never changes.
    """

    direction: Annotated[str | None, Role.SOURCE] = Field(
        None, min_length=1, max_length=1500, description="The sound in plain words."
    )
    style: Annotated[str | None, Role.SOURCE] = Field(
        None, max_length=100, description="A style id, like cinematic.colossal."
    )
    controls: Annotated[Controls, Role.TABLE] = Field(default_factory=Controls, description="Character menus.")
    avoid: str | None = Field(None, max_length=500, description="What to keep out of the sound.")
    source: Annotated[SourceName, spelt(str.lower)] = DEFAULT_SOURCE
    seed: Annotated[int, Field(ge=0, le=2**63 - 1), NUMERIC] | None = Field(None, description="Picks the roll.")
    spread: Annotated[Literal["Subtle", "Different", "Wild"], _MENU] = "Different"
    generation_mode: Annotated[Literal["layers", "coherent"], spelt(str.lower)] = Field(
        "layers", description="coherent makes all but the whoosh one layer."
    )
    model: str = Field(BUILT_IN_MODEL, max_length=200, description="For source ai: the model that list_styles names.")
    whoosh_model: str = Field(BUILT_IN_MODEL, max_length=200, description="As model.")
    whoosh_s: Annotated[float, Field(ge=0, le=1.2, description="A hit's lead-in, seconds."), NUMERIC] = 0.6
    length_s: Annotated[float, Field(ge=SHORTEST_S, le=LONGEST_S), NUMERIC] = Field(
        3.0, description="Seconds. A hit: 1 to 15, after its HIT. Other kinds: all of it."
    )
    kind: Annotated[KindName | None, spelt(str.lower)] = Field(None, description="Default: from the direction.")
    pitch: PitchName | None = Field(None, description="Like D1, or hertz.")
    key: KeyName | None = Field(None, description="Like D minor.")
