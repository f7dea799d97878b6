"""The numbers of a whoosh. `body_hz` is the middle of its rush, and `voice_hz` the note of its engine."""

from dataclasses import dataclass
from typing import Literal

from .ranges import amount, number

Travel = Literal["either way", "left to right", "right to left", "overhead"]


@dataclass(frozen=True)
class PassByNumbers:
    pass_travel: Travel = "either way"
    pass_mach: float = number(0.25, 0, 0.7)
    """Its speed over that of sound, which sets the Doppler shift."""
    pass_reach: float = number(3, 1, 12)
    """How far along its path it starts, over how close it comes."""
    pass_swing: float = amount(0.5)
    """How much it speeds up into the pass and slows after it, as an arm does."""
    pass_wake: float = amount()
    """How much louder it is going than coming, as an exhaust or a trail of flame is."""
    pass_focus: float = amount(0.6)
    """How much of the rush is in one band. A smooth rod has one, and a ragged thing has none."""
    pass_flutter: float = amount()
    pass_flutter_hz: float = number(24, 3, 90)
    pass_crackle: float = amount()
    pass_whistle: float = amount()
    """The share of the whistle of an edge or a turbine."""
    pass_whistle_hz: float = number(2200, 200, 8000)
    pass_engine: float = amount()
    """The share of an engine's note."""
