"""The numbers that the synthesiser plays, and the range of each."""

from dataclasses import dataclass, field, fields
from typing import Literal, get_args

from ...schema.sound_kinds import DEFAULT_KIND, KindName

Shape = Literal["plate", "bar", "tube", "bell", "shell", "box", "block", "membrane", "kettle", "string"]
Harmony = Literal["fifths", "minor", "major", "cluster"]
CrackKind = Literal["fracture", "slap", "shock", "spark", "snaps"]
DebrisKind = Literal["rubble", "shards", "scrap", "splinters", "wet", "sparks"]
WhooshKind = Literal["air", "roll", "bows", "reverse", "charge", "suck", "scrape"]


def _number(default: float, low: float, high: float) -> float:
    return field(default=default, metadata={"range": (low, high)})


def _amount(default: float = 0.0) -> float:
    return _number(default, 0.0, 1.0)


@dataclass(frozen=True)
class Recipe:
    """Times in seconds are to -60 dB, for a sound 3 s long. A number without a unit is an amount from 0 to 1.

    `thud`, `ring`, `other`, `chord`, `zap`, `groan` and `warp` are shares of the Body's energy. Noise has the rest.
    """

    kind: KindName = DEFAULT_KIND

    # The strike
    contact_ms: float = _number(0.4, 0.03, 4)
    """How long the two things touch. A longer contact excites fewer high modes."""
    swell_ms: float = _number(0, 0, 400)
    """How long the Body and Sub take to open after a gentle first touch."""
    rattle: float = _amount(0.1)
    """Further contacts just after the first."""
    thud: float = _amount(0.15)
    """The push of air from the whole object."""
    thud_hz: float = _number(75, 30, 1000)

    # The Body's noise
    body_hz: float = _number(100, 30, 10_000)
    """Where it is strongest."""
    body_rise_db: float = _number(9, 0, 24)
    """The fall for each octave below that."""
    body_fall_db: float = _number(2, -2, 18)
    """The fall for each octave above it."""
    top_hz: float = _number(7000, 150, 18_000)
    decay_s: float = _number(2.2, 0.04, 10)
    damping: float = _amount(0.15)
    """Each octave up rings shorter by 2 to this power."""
    burst_db: float = _number(8, -20, 24)
    """How far the first moment stands above the decay."""
    hold: float = _amount(0.1)
    """How long the sound stays up before it decays."""
    rough: float = _amount(0.3)
    sweep: float = _amount()
    """Notches that move down through the noise."""

    # What rings
    ring: float = _amount(0.12)
    shape: Shape = "plate"
    mode_hz: float = _number(90, 25, 6000)
    """The lowest mode."""
    mode_fall_db: float = _number(1.5, -6, 18)
    """The fall in the modes' energy for each octave above it."""
    ring_s: float = _number(2, 0.03, 12)
    ring_damping: float = _amount(0.3)
    glide: float = _amount()
    """How sharp the modes start, in octaves."""
    shimmer: float = _amount()
    """How much the high modes build up after the strike, as in a gong."""
    scatter: float = _amount(0.5)
    """How far the seed moves the modes."""
    other: float = _amount()
    """The second thing in a collision."""
    other_shape: Shape = "block"
    other_hz: float = _number(400, 25, 6000)
    other_s: float = _number(0.2, 0.03, 12)

    # Voices in the Body
    chord: float = _amount()
    harmony: Harmony = "fifths"
    zap: float = _amount()
    groan: float = _amount()
    warp: float = _amount()
    voice_hz: float = _number(55, 25, 1000)
    voice_s: float = _number(2.5, 0.1, 12)

    # Colour and space
    drive: float = _amount(0.15)
    squash_db: float = _number(3, 0, 12)
    """The most that the first peaks are held down by."""
    space: float = _amount(0.3)
    space_s: float = _number(2.2, 0.1, 10)
    width: float = _amount(0.8)

    crack_kind: CrackKind = "fracture"
    crack_hz: float = _number(2600, 300, 10_000)
    crack_s: float = _number(0.14, 0.01, 1)
    crack_db: float = _number(-4, -40, 12)
    """Against the Body and Sub, over the first 30 ms."""

    sub_hz: float = _number(44, 26, 110)
    """Where the Sub comes to rest."""
    sub_drop: float = _number(0.6, 0.01, 2.5)
    """How far above that it starts, in octaves."""
    sub_s: float = _number(2.2, 0.06, 10)
    sub_harmonics: float = _amount(0.4)
    sub_wobble: float = _amount()
    sub_db: float = _number(-1, -45, 24)
    """Its energy against the Body's."""

    debris_kind: DebrisKind = "rubble"
    debris_hz: float = _number(2000, 200, 9000)
    debris_count: float = _number(30, 1, 160)
    debris_s: float = _number(1.8, 0.08, 8)
    dust: float = _amount(0.3)
    """The share of the Debris that is too fine to count."""
    debris_db: float = _number(-18, -50, 12)
    """Its energy against the Body's."""

    whoosh_kind: WhooshKind = "air"
    whoosh_hz: float = _number(800, 80, 6000)
    whoosh_tail_s: float = _number(0.8, 0.2, 2)
    whoosh_db: float = _number(-6, -30, -3)
    """Its last 50 ms before the HIT against the hit's first 50 ms."""


RANGES: dict[str, tuple[float, float]] = {f.name: f.metadata["range"] for f in fields(Recipe) if "range" in f.metadata}
CHOICES: dict[str, tuple[str, ...]] = {f.name: get_args(f.type) for f in fields(Recipe) if f.name not in RANGES}
