"""The numbers of a hit. Other kinds heed those of them that they list in `reads`."""

from dataclasses import dataclass
from typing import Literal

from .ranges import amount, number

Shape = Literal["plate", "bar", "tube", "bell", "shell", "box", "block", "membrane", "kettle", "string"]
Harmony = Literal["fifths", "minor", "major", "cluster"]
CrackKind = Literal["fracture", "slap", "shock", "spark", "snaps"]
DebrisKind = Literal["rubble", "stones", "shards", "scrap", "splinters", "wet", "sparks"]
WhooshKind = Literal["air", "roll", "bows", "reverse", "charge", "suck", "scrape"]


@dataclass(frozen=True)
class HitNumbers:
    """Times in seconds are to -60 dB, for a sound 3 s long. A number without a unit is an amount from 0 to 1.

    `thud`, `ring`, `other`, `chord`, `zap`, `groan` and `warp` are shares of the Body's energy. Noise has the rest.
    """

    # The strike
    contact_ms: float = number(0.4, 0.03, 4)
    """How long the two things touch. A longer contact excites fewer high modes."""
    swell_ms: float = number(0, 0, 400)
    """How long the Body and Sub take to open after a gentle first touch."""
    rattle: float = amount(0.1)
    """Further contacts just after the first."""
    thud: float = amount(0.15)
    """The push of air from the whole object."""
    thud_hz: float = number(75, 30, 1000)

    # The Body's noise
    body_hz: float = number(100, 30, 10_000)
    """Where it is strongest."""
    body_rise_db: float = number(9, 0, 24)
    """The fall for each octave below that."""
    body_fall_db: float = number(2, -2, 18)
    """The fall for each octave above it."""
    top_hz: float = number(7000, 150, 18_000)
    decay_s: float = number(2.2, 0.04, 10)
    damping: float = amount(0.15)
    """Each octave up rings shorter by 2 to this power."""
    burst_db: float = number(8, -20, 24)
    """How far the first moment stands above the decay."""
    hold: float = amount(0.1)
    """How long the sound stays up before it decays."""
    rough: float = amount(0.3)
    sweep: float = amount()
    """Notches that move down through the noise."""

    # What rings
    ring: float = amount(0.12)
    shape: Shape = "plate"
    mode_hz: float = number(90, 25, 6000)
    """The lowest mode."""
    mode_fall_db: float = number(1.5, -6, 18)
    """The fall in the modes' energy for each octave above it."""
    ring_s: float = number(2, 0.03, 12)
    ring_damping: float = amount(0.3)
    glide: float = amount()
    """How sharp the modes start, in octaves."""
    shimmer: float = amount()
    """How much the high modes build up after the strike, as in a gong."""
    scatter: float = amount(0.5)
    """How far the seed moves the modes."""
    other: float = amount()
    """The second thing in a collision."""
    other_shape: Shape = "block"
    other_hz: float = number(400, 25, 6000)
    other_s: float = number(0.2, 0.03, 12)

    # Voices in the Body
    chord: float = amount()
    harmony: Harmony = "fifths"
    zap: float = amount()
    groan: float = amount()
    warp: float = amount()
    voice_hz: float = number(55, 25, 1000)
    voice_s: float = number(2.5, 0.1, 12)

    # Colour and space
    drive: float = amount(0.15)
    squash_db: float = number(3, 0, 12)
    """The most that the first peaks are held down by."""
    space: float = amount(0.3)
    space_s: float = number(2.2, 0.1, 10)
    width: float = amount(0.8)

    crack_kind: CrackKind = "fracture"
    crack_hz: float = number(2600, 300, 10_000)
    crack_s: float = number(0.14, 0.01, 1)
    crack_db: float = number(-4, -40, 12)
    """Against the Body and Sub, over the first 30 ms."""

    sub_hz: float = number(44, 26, 110)
    """Where the Sub comes to rest."""
    sub_drop: float = number(0.6, 0.01, 2.5)
    """How far above that it starts, in octaves."""
    sub_s: float = number(2.2, 0.06, 10)
    sub_harmonics: float = amount(0.4)
    sub_wobble: float = amount()
    sub_db: float = number(-1, -45, 24)
    """Its energy against the Body's."""

    debris_kind: DebrisKind = "rubble"
    debris_hz: float = number(2000, 200, 9000)
    debris_count: float = number(30, 1, 160)
    debris_s: float = number(1.8, 0.08, 8)
    dust: float = amount(0.3)
    """The share of the Debris that is too fine to count."""
    latch: float = amount()
    """The share of the Debris that is a door's hardware. It is also in a lead-in that the whoosh does not fill."""
    debris_db: float = number(-18, -50, 12)
    """Its energy against the Body's."""

    whoosh_kind: WhooshKind = "air"
    whoosh_hz: float = number(800, 80, 6000)
    whoosh_span: float = number(1, 0.05, 1)
    """The share of the lead-in that it fills. An everyday thing stirs the air only as it arrives."""
    whoosh_tail_s: float = number(0.8, 0.05, 2)
    whoosh_db: float = number(-6, -80, -3)
    """Its last 50 ms before the HIT against the hit's first 50 ms."""
