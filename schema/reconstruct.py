"""`reconstruct_from_audio`: a reference as a take, and variations of it."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from . import limits
from .base import FROM_TEXT, NUMERIC, Record, spelt
from .exports import ExportedSound, Filed, FileRequest
from .handover import AssetId

Flavour = Literal["balanced", "weight", "bright", "metal", "air", "dark"]
_SHORTEST_S, _LONGEST_S = limits.REFERENCE_SECONDS


class Reconstruct(FileRequest):
    audio_path: str | None = Field(None, min_length=1, max_length=4096, description="A sound of 0.04 to 15 s.")
    source_id: AssetId | None = None
    faithful: bool = Field(True, description="Make a take whose layers sum back to the reference.")
    variations: Annotated[Literal[0, 2], FROM_TEXT, NUMERIC] = Field(2, description="2 makes Cinder and Flare.")
    variation: Annotated[float, Field(ge=0.05, le=0.95, description="How far they move from it."), NUMERIC] = 0.65
    flavour: Annotated[Flavour, spelt(str.lower)] = "balanced"
    prompt: str | None = Field(None, max_length=1500, description="Plain words that steer the variations.")
    length_s: Annotated[
        float, Field(ge=0, le=_LONGEST_S, description="A variation's whole length; 0 keeps the reference's."), NUMERIC
    ] = 0
    seed: Annotated[int, Field(ge=0, le=2**63 - 1), NUMERIC] | None = None

    @field_validator("length_s")
    @classmethod
    def _long_enough(cls, length_s: float) -> float:
        if 0 < length_s < _SHORTEST_S:
            raise ValueError(f"it must be 0, or at least {_SHORTEST_S}")
        return length_s


class Reference(Record):
    name: str
    sha256: str
    sample_rate: int
    duration_s: float


class ReconstructResult(Filed):
    type: Literal["reconstruct"] = "reconstruct"
    reference: Reference
    seed: int
    """Sent again with the same fields, it gives the same variations."""
    faithful: ExportedSound | None
    faithful_gain_db: float | None
    """The faithful file's level against the reference's: one plain gain, which includes its `file.gain_db`."""
    variations: list[ExportedSound]
