"""The numbers of a tick."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TickNumbers:
    pass
