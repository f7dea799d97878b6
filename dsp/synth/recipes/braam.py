"""The numbers of a braam."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BraamNumbers:
    pass
