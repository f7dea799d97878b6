"""The numbers that the synthesiser plays."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """Decay times are to -60 dB. Levels set each layer's energy against the Body's."""

    body_hz: float = 140.0
    """Where the Body's noise is strongest."""
    body_fall_db: float = 3.0
    """How much weaker each octave above that is."""
    decay_s: float = 1.6
    damping: float = 0.25
    """Each octave up rings shorter by 2 to this power."""
    ring: float = 0.2
    """The share of the Body's energy that is in modes and not in noise."""
    mode_hz: float = 110.0
    contact_ms: float = 0.6
    crack_hz: float = 2500.0
    crack_s: float = 0.08
    crack_db: float = -12.0
    sub_hz: float = 44.0
    """Where the Sub comes to rest."""
    sub_s: float = 1.8
    sub_db: float = -1.0
    debris_hz: float = 2200.0
    debris_count: float = 40.0
    debris_s: float = 1.2
    debris_db: float = -19.0
    whoosh_hz: float = 900.0
    whoosh_db: float = -14.0
