"""The numbers of a riser."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RiserNumbers:
    pass
