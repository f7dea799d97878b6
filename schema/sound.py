"""The fields that describe a new sound, and the record of a take."""

from datetime import datetime
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from .base import NUMERIC, Record, Request, spelt

Layer = Literal["whoosh", "sub", "crack", "body", "debris"]
LAYERS: tuple[Layer, ...] = get_args(Layer)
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

    direction: str | None = Field(None, min_length=1, max_length=1500, description="The sound in plain words.")
    style: str | None = Field(None, max_length=100, description="A style id, like cinematic.colossal.")
    controls: Controls = Field(default_factory=Controls, description="Character menus.")
    avoid: str | None = Field(None, max_length=500, description="What to keep out of the sound.")
    source: Annotated[Literal["synth", "samples", "ai"], spelt(str.lower)] = "synth"
    seed: Annotated[int, Field(ge=0, le=2**63 - 1), NUMERIC] | None = None
    spread: Annotated[Literal["Subtle", "Different", "Wild"], _MENU] = "Different"
    whoosh_s: Annotated[float, Field(ge=0, le=1.2, description="Lead-in before the HIT, seconds."), NUMERIC] = 0.6
    length_s: Annotated[float, Field(ge=1, le=15, description="Length after the HIT, seconds."), NUMERIC] = 3.0


class Finish(Request):
    max_tail_s: Annotated[float, Field(ge=0.05, le=30, description="Cut this long after the HIT."), NUMERIC] | None = (
        None
    )
    fade_out_s: Annotated[float, Field(ge=0, le=10, description="Fade at the end, seconds."), NUMERIC] | None = None


class Take(Record):
    """A sound that never changes. Its audio is named by digest, and all of it has the same length and HIT."""

    take_id: str
    name: str
    created: datetime
    source: str
    seed: int
    variation: Variation
    sound: dict[str, Any]
    """The sound fields that it was asked for with."""
    sample_rate: int
    frames: int
    hit_sample: int
    layers: dict[Layer, str]
    mix: str
    """The finished sound. It is kept so that a later engine cannot change how the take plays."""
    finish: dict[str, Any] = Field(default_factory=dict)
    """Finish settings between the layers and the mix. A control that is absent is neutral."""
    parent: str | None = None
