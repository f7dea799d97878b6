"""Where a frame went, and how sure that is."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

Verdict = Literal["sure", "review", "removed"]
END = "end"
"""The anchor of the last frame before a sound ends. On a shot's last frame, it follows the cut that closes the shot."""
BLACK_IS_GONE = "It was over black that is gone."


@dataclass(frozen=True)
class Landing:
    verdict: Verdict
    frame: int
    """For a frame that is gone, where the cut closed over it."""
    reason: str
    alternatives: list[int] = field(default_factory=list)
    late_s: Fraction = Fraction(0)
    """What it moves by beyond whole frames, which only sound can tell."""
