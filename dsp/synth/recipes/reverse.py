"""The numbers of a reverse."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReverseNumbers:
    pass
