"""The numbers of a downer."""

from dataclasses import dataclass
from typing import Literal

from .ranges import amount, number

DownerVoice = Literal["motor", "tape", "bass"]


@dataclass(frozen=True)
class DownerNumbers:
    downer_voice: DownerVoice = "motor"
    downer_curve: float = number(1.8, 0.5, 5)
    """At 1 it loses speed evenly, as under a brake. Higher, it loses most at first, and then coasts."""
    downer_whine: float = amount(0.5)
    """A turbine's high partials."""
    downer_stutter: float = amount()
    """Gaps that come further apart as it slows."""
    downer_air_db: float = number(-14, -50, 6)
    """The power of its noise against that of its tone."""
