"""The numbers of a riser. `voice_hz` is the note that it arrives on, and `body_hz` is where its noise starts."""

from dataclasses import dataclass
from typing import Literal

from .ranges import amount, number

RiserForm = Literal["noise", "tonal", "strings", "endless", "cymbal"]


@dataclass(frozen=True)
class RiserNumbers:
    riser_form: RiserForm = "tonal"
    riser_octaves: float = number(2, 0, 4)
    """How far its pitch climbs."""
    riser_swell_db: float = number(16, 3, 40)
    """How much louder it grows, between its entry and its last surge."""
    riser_air: float = amount(0.3)
    """The share of noise beside the voices."""
