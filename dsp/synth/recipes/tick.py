"""The numbers of a tick."""

from dataclasses import dataclass
from typing import Literal

from .ranges import amount, number

TickVoice = Literal["clock", "block", "synth", "heart"]


@dataclass(frozen=True)
class TickNumbers:
    tick_voice: TickVoice = "clock"
    tick_ring_s: float = number(0.09, 0.01, 3)
    """How long its note takes to fall 60 dB."""
    tick_parts: float = amount(0.5)
    """The smaller contacts that follow the first, as an escapement locks."""
    tick_second: float = amount()
    """The strength of a second beat, as the "dub" of a heart."""
    tick_second_s: float = number(0.28, 0.08, 0.6)
    """How long after the first it comes."""
