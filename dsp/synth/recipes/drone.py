"""The numbers of a drone."""

from dataclasses import dataclass

from .ranges import amount, number


@dataclass(frozen=True)
class DroneNumbers:
    drone_motion_hz: float = number(0.25, 0.04, 2)
    """About how often its colour turns."""
    drone_depth: float = amount(0.6)
    """How far its colour moves."""
    drone_chord: float = amount(0.6)
    """The strength of the notes over the root."""
    drone_tension: float = amount()
    """High notes a semitone apart, bowed with a tremolo."""
    drone_metal: float = amount()
    """Bowed metal, whose partials are out of the chord."""
    drone_air_db: float = number(-16, -50, 6)
    """The wind's power against the bed's."""
    drone_air_hz: float = number(700, 80, 9000)
    drone_throb_hz: float = number(2, 0.3, 12)
    """The pace of the throb that `sub_wobble` asks for."""
