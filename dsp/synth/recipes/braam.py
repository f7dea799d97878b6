"""The numbers of a braam."""

from dataclasses import dataclass

from .ranges import amount, number


@dataclass(frozen=True)
class BraamNumbers:
    braam_open_ms: float = number(220, 15, 1500)
    """How long the breath takes to reach full force."""
    braam_sustain: float = number(0.5, 0.05, 0.85)
    """The share of the length before the players let go."""
    braam_players_count: float = number(4, 1, 6)
    """On each note."""
    braam_detune: float = number(9, 0, 30)
    """How far they stray from it, in cents."""
    braam_scoop: float = number(60, 0, 400)
    """How flat they start, in cents."""
    braam_chord: float = amount(0.6)
    """The strength of the notes over the root."""
    braam_bell_hz: float = number(520, 150, 2000)
    """The first resonance of the instrument."""
    braam_synth: float = amount()
    """From brass to saw waves under a swept filter."""
    braam_strings_db: float = number(-10, -50, 6)
    """Their power against the brass's."""
