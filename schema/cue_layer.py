"""One of several sounds that play as one cue. Its keys mean what they do on a cue."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from . import limits
from .base import NUMERIC, spelt
from .edit import Edit
from .finish import Finish
from .handover import AssetId
from .roles import Role
from .sound import SoundFields
from .times import Seconds


class CueLayer(SoundFields):
    take_id: str | None = Field(None, max_length=64)
    sample_id: str | None = Field(None, max_length=64)
    audio_path: Annotated[str | None, Role.PATH] = Field(None, min_length=1, max_length=4096)
    asset_id: AssetId | None = None
    gain_db: Annotated[float, Field(ge=-60, le=12), NUMERIC] = 0.0
    offset_ms: Annotated[float, Field(ge=-10_000, le=10_000), NUMERIC] = 0.0
    sync: Annotated[Literal["hit", "start", "end"], spelt(str.lower)] = "hit"
    sync_at_s: Seconds | None = None
    edit: Edit | None = None
    finish: Finish = Field(default_factory=lambda: Finish.model_validate({}))


def _tables(value: Any) -> Any:
    if isinstance(value, list) and not all(isinstance(layer, dict | CueLayer) for layer in value):
        raise ValueError("each layer is a table like {direction: sub drop, gain_db: -6}")
    return value


CueLayers = Annotated[
    list[CueLayer],
    Field(min_length=1, max_length=limits.LAYERS),
    BeforeValidator(_tables),
    # The keys are a cue's, and to spell them out again would cost the tool list 4 kB.
    WithJsonSchema({"type": "array", "items": {"type": "object"}, "maxItems": limits.LAYERS}),
]
