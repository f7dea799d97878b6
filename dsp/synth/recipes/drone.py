"""The numbers of a drone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DroneNumbers:
    pass
