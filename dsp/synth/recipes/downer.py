"""The numbers of a downer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DownerNumbers:
    pass
