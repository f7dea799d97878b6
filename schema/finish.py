"""The controls between a take's layers and its finished sound."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, create_model, model_validator
from pydantic.json_schema import SkipJsonSchema

from .base import NUMERIC, Record, Request, spelt
from .sound_kinds import CONTROL_GROUP, DEFAULT_KIND

Space = Literal["Studio", "Plate", "Hall", "Cathedral", "Cavern", "Reverse"]
CEILING_DBTP = -1.0
TAIL_CONTROLS = {"max_tail_s", "fade_out_s"}

_Unit = Annotated[float, Field(ge=0, le=1), NUMERIC]
_Level = Annotated[float, Field(ge=0, le=3), NUMERIC]
_Shelf = Annotated[float, Field(ge=-12, le=12), NUMERIC]
_ShortLevel = Annotated[float, Field(ge=0, le=1.5), NUMERIC]
_LEVEL = "Gain; 1 is as made."
_TONE = "0.5 is as made; lower is darker."
_SHELF = "Shelf at 120 Hz, dB."
_OTHER_NAMES = {"weight": "sub_level", "lead_level": "whoosh_level"}

LEVEL_CONTROLS = {group: f"{group}_level" for group in dict.fromkeys(CONTROL_GROUP.values())}
"""By a hit's layer. Each also acts on the layers of other kinds that `CONTROL_GROUP` puts with it."""
OWN_LEVEL_CONTROLS = {layer: f"{layer}_level" for layer in CONTROL_GROUP if layer not in LEVEL_CONTROLS}
"""By a layer of another kind. Each acts on that layer alone."""

if TYPE_CHECKING:
    _OwnLevels = Record
    _AskedOwnLevels = Request
else:
    # A record leaves out those that are as made, and a JSON schema has one pattern for them all.
    _stored = (float, Field(1.0, exclude_if=lambda level: level == 1))
    _asked = (SkipJsonSchema[_Level | None], Field(None, exclude_if=lambda level: level is None))
    _OwnLevels = create_model("OwnLevels", __base__=Record, **dict.fromkeys(OWN_LEVEL_CONTROLS.values(), _stored))
    _AskedOwnLevels = create_model("OwnLevels", __base__=Request, **dict.fromkeys(OWN_LEVEL_CONTROLS.values(), _asked))


class FinishSettings(_OwnLevels):
    """A value for every control. The defaults leave the layers as they are, and stored takes rely on them."""

    space: Space = "Hall"
    reverb: float = 0.0
    tail_s: float = 1.8
    distance: float = 0.025
    drive: float = 0.0
    width: float = 1.0
    ember: float = 0.0
    ember_match: bool = False
    punch: float = 0.0
    max_tail_s: float | None = None
    fade_out_s: float | None = None
    whoosh_level: float = 1.0
    sub_level: float = 1.0
    crack_level: float = 1.0
    body_level: float = 1.0
    debris_level: float = 1.0
    whoosh_cut_s: float = 0.0
    whoosh_tone: float = 0.5
    crack_tone: float = 0.5
    body_tone: float = 0.5
    debris_tone: float = 0.5
    crack_low_db: float = 0.0
    body_low_db: float = 0.0
    debris_low_db: float = 0.0

    def but(self, values: dict[str, Any]) -> Self:
        return self.model_copy(update=values)

    def level(self, layer: str) -> float:
        """Its own control times its group's."""
        own = getattr(self, OWN_LEVEL_CONTROLS[layer]) if layer in OWN_LEVEL_CONTROLS else 1.0
        return own * getattr(self, LEVEL_CONTROLS[CONTROL_GROUP[layer]])


class ControlValues(_AskedOwnLevels):
    """Values for some of the controls."""

    model_config = ConfigDict(json_schema_extra={"patternProperties": {"_level$": {"type": "number"}}})

    space: Annotated[Space | None, spelt(str.capitalize)] = None
    reverb: _Unit | None = Field(None, description="Dry to wet.")
    tail_s: Annotated[float, Field(ge=0.3, le=8), NUMERIC] | None = Field(None, description="Reverb decay, seconds.")
    distance: Annotated[float, Field(ge=0, le=0.2), NUMERIC] | None = Field(None, description="Pre-delay, seconds.")
    drive: _Unit | None = Field(None, description="Saturation.")
    width: Annotated[float, Field(ge=0, le=1.8), NUMERIC] | None = Field(None, description="0 is mono, 1 as made.")
    ember: _Unit | None = Field(None, description="Exciter: detail, presence and width.")
    ember_match: bool | None = Field(None, description="Ember leaves the level alone.")
    punch: _Unit | None = Field(None, description="Attack boost on the Body.")
    max_tail_s: Annotated[float, Field(ge=0.05, le=30), NUMERIC] | None = Field(
        None, description="End this many seconds after the HIT."
    )
    fade_out_s: Annotated[float, Field(ge=0, le=10), NUMERIC] | None = Field(None, description="End fade, seconds.")
    whoosh_level: _Level | None = Field(None, description=_LEVEL)
    sub_level: _Level | None = Field(None, description=_LEVEL)
    crack_level: _Level | None = Field(None, description=_LEVEL)
    body_level: _Level | None = Field(None, description=_LEVEL)
    debris_level: _Level | None = Field(None, description=_LEVEL)
    whoosh_tone: _Unit | None = Field(None, description=_TONE)
    crack_tone: _Unit | None = Field(None, description=_TONE)
    body_tone: _Unit | None = Field(None, description=_TONE)
    debris_tone: _Unit | None = Field(None, description=_TONE)
    crack_low_db: _Shelf | None = Field(None, description=_SHELF)
    body_low_db: _Shelf | None = Field(None, description=_SHELF)
    debris_low_db: _Shelf | None = Field(None, description=_SHELF)

    @property
    def given(self) -> dict[str, Any]:
        """The values that were given, each under its control's own name."""
        return {_OTHER_NAMES.get(key, key): value for key, value in vars(self).items() if value is not None}


class Finish(ControlValues):
    """Controls that are left out keep the sound's own values."""

    weight: _ShortLevel | None = Field(None, description="Another name for sub_level.")
    lead_level: _ShortLevel | None = Field(None, description="Another name for whoosh_level.")

    @model_validator(mode="after")
    def _one_name_each(self) -> Self:
        for other, own in _OTHER_NAMES.items():
            if getattr(self, other) is not None and getattr(self, own) is not None:
                raise ValueError(f"`{other}` and `{own}` are the same control")
        return self


class Limiting(Record):
    """What the finish did of its own accord, in dB of reduction."""

    limiter_db: float = 0.0
    turned_down_db: float = 0.0
    whoosh_trim_db: float = 0.0


class SoundCard(Limiting):
    """Measures of a finished sound; `docs/reference/sound.md` defines each. Null where there is nothing to measure."""

    loudness_lufs: float | None
    hit_loudness_lufs: float | None
    true_peak_dbtp: float | None
    hit_step_db: float | None
    hit_low_step_db: float | None
    punch_db: float | None
    attack_ms: float | None
    hit_crest_db: float | None
    brightness_hz: float
    air_db: float
    boom_db: float
    low_end_db: float
    sub_db: float
    correlation: float
    mono_bass_loss_db: float
    tail_s: float
    lead_db: float | None
    duration_s: float
    hit_s: float
    kind: str = DEFAULT_KIND
    pitch: str | None = None
    pitch_hz: float | None = None
    sync_offset_ms: float | None = None
    rise_db: float | None = None
