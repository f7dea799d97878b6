"""The numbers of a reverse."""

from dataclasses import dataclass
from typing import Literal

from .ranges import number

Reversed = Literal["cymbal", "wash", "breath", "hit"]


@dataclass(frozen=True)
class ReverseNumbers:
    reverse_of: Reversed = "cymbal"
    """With `hit`, the recipe's numbers are those of the hit that is played backwards."""
    reverse_swell_db: float = number(32, 12, 60)
    """How much louder it grows."""
