"""The tools that look at takes and styles."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from .adjust import Value
from .base import NUMERIC, Quoting, Record, Request, spelt
from .direction import Style
from .exports import Hit, TakeId
from .finish import SoundCard
from .sound import Layer
from .sound_kinds import DEFAULT_KIND, KindName
from .sources import LayerOrigin
from .take import Lineage


class ListTakes(Request):
    scope: Annotated[Literal["agent", "all", "samples"] | None, spelt(str.lower)] = Field(
        None,
        description="agent: takes that agents made (their default). all: the user's too. samples: sound files.",
    )
    search: str | None = Field(None, max_length=200, description="Every word must match; -word leaves matches out.")
    folder: str | None = Field(None, max_length=200, description="For samples, a category or a folder's name.")
    kind: Annotated[KindName | None, spelt(str.lower)] = None
    favorite: bool | None = None
    limit: Annotated[int, Field(ge=1, le=200), NUMERIC] = 20
    offset: Annotated[int, Field(ge=0, le=10**9), NUMERIC] = 0


class OneTake(Request):
    take_id: TakeId


class GetTake(OneTake):
    metrics: bool = Field(False, description="Add the sound card.")
    picture: bool = Field(False, description="Add a PNG of the waveform, spectrogram and layers.")


class MarkTake(OneTake):
    favorite: bool = True


class TakeRow(Record):
    take_id: str
    name: str
    created: datetime
    author: str
    source: str
    family: str
    direction: str | None
    style: str | None
    folder: str | None
    tags: list[str]
    favorite: bool
    duration_s: float
    hit_s: float
    sample_rate: int
    parent: str | None
    version: int
    kind: str = DEFAULT_KIND
    pitch: str | None = None
    """The note that it is tuned to, if any."""
    pitch_hz: float | None = None


class TakeList(Quoting):
    takes: list[TakeRow]
    """Newest first."""
    total: int
    offset: int


class LayerView(Record):
    source: LayerOrigin
    sounding: bool
    controlled_as: str | None = None
    """The hit's layer whose finish controls act on it."""
    sample_id: str | None = None
    name: str | None = None


class ControlView(Record):
    value: Value
    range: list[Value]
    """The least and the most, or the choices."""
    safe: list[float] | None
    """Sound words stay within it."""
    studio: str
    """Its label for people."""
    about: str


class Family(Lineage):
    children: list[str]


class OpenSound(Record):
    source_take_id: str
    edited_since_take: bool = False


class Picture(Record):
    path: str


class TakeView(Quoting, TakeRow):
    seed: int
    sound: dict[str, Any]
    hit: Hit
    layers: dict[Layer, LayerView]
    controls: dict[str, ControlView]
    lineage: Family
    open: OpenSound | None
    metrics: SoundCard | None
    picture: Picture | None


class Model(Record):
    id: str
    source: str


class Catalogue(Quoting):
    styles: list[Style]
    my_directions: list[Style]
    """Those of the styles that the user wrote."""
    controls: dict[str, list[str]]
    spreads: list[str]
    models: list[Model]
    spaces: list[str]
    moves: dict[str, str]
    """The sound words of `adjust_take`, and what each does."""
    export_formats: list[str]
    bit_depths: list[str]
    sample_rates: list[int]
    frame_rates: list[str]
