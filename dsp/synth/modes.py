"""Things that ring: where the modes of each shape lie, and a bank that plays them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from .parts import LN_1000, RATE, Rng, decay, faded, frames_in, seconds
from .recipes.hit import Shape

_TOP_HZ = 17_000
_MOST_MODES = 220
_ROW = 384
_SKINS: tuple[Shape, ...] = ("membrane", "kettle")
KETTLE_LOWEST = 0.8
"""A kettledrum's lowest mode over the one that is heard as its note."""
_TUNED: tuple[Shape, ...] = ("kettle", "string")


@dataclass(frozen=True)
class Modes:
    hz: np.ndarray
    rt60_s: np.ndarray
    gains: np.ndarray
    """Mid and side by modes."""


def modes_of(
    shape: Shape, rng: Rng, *, lowest_hz: float, ring_s: float, damping: float, fall_db: float, scatter: float
) -> Modes:
    """One object, struck at one place. Each mode is a close pair, as in anything not quite symmetrical, and beats."""
    ratios = _ratios(shape)
    moved = scatter * (0.004 if shape in _TUNED else 0.07) * rng.uniform(-1, 1, len(ratios))
    hz = np.sort(lowest_hz * ratios * (1 + moved * (ratios > 1)))
    hz = hz[hz < _TOP_HZ]
    if len(hz) > _MOST_MODES:  # High modes are too dense to tell apart, so a sample of them stands for all.
        odds = 1 / np.arange(40, len(hz)) ** 1.2
        hz = np.r_[hz[:40], np.sort(rng.choice(hz[40:], _MOST_MODES - 40, replace=False, p=odds / odds.sum()))]
    octaves = np.log2(hz / lowest_hz)
    crowd = np.exp(-0.5 * ((octaves[:, None] - octaves) / 0.35) ** 2).sum(1)
    if shape not in _SKINS:  # A stiff thing radiates its few low modes poorly.
        crowd += 5 * 0.6**octaves
    struck = np.where(octaves > 0, rng.choice([-1, 1], len(hz)) * rng.lognormal(0, 0.5, len(hz)).clip(0, 2.2), 1.2)
    gains = struck * 10 ** (-fall_db * octaves / 20) / np.sqrt(crowd)
    rt60_s = ring_s * 2 ** (-damping * octaves) / np.hypot(1, hz / 9000)
    rt60_s *= np.where(octaves > 0, rng.lognormal(-0.05, 0.3, len(hz)).clip(0.4, 1.5), 1)
    if shape == "kettle":  # Its first mode moves the most air, and so is spent first.
        rt60_s[0] *= 0.3
    twin_hz = hz + rng.choice([-1, 1], len(hz)) * rng.uniform(0.3, 1, len(hz)) * (0.8 + 0.004 * hz)
    gains = np.r_[gains, gains * rng.uniform(0.25, 0.8, len(hz)) * np.minimum(0.5 + octaves, 1)]
    sides = gains * rng.uniform(-0.55, 0.55, len(gains))
    modes = Modes(np.r_[hz, twin_hz], np.r_[rt60_s, rt60_s * rng.uniform(0.4, 1.1, len(hz))], np.stack([gains, sides]))
    return _with_first_heave(modes) if shape in _SKINS else modes


def _with_first_heave(modes: Modes) -> Modes:
    """A skin's lowest modes lose most of their energy to the air at once, and the rest slowly."""
    low = slice(3)
    rt60_s = np.r_[modes.rt60_s, np.minimum(modes.rt60_s[low] / 4, 0.35)]
    return Modes(np.r_[modes.hz, modes.hz[low]], rt60_s, np.c_[modes.gains, modes.gains[:, low] * [1.6, 0.9, 0.5]])


def overtones(modes: Modes, note_hz: float) -> Modes:
    """Without the modes at or under the note."""
    above = modes.hz > 1.08 * note_hz
    return Modes(modes.hz[above], modes.rt60_s[above], modes.gains[:, above])


def building_up(modes: Modes, shimmer: float) -> Modes:
    """The same modes, with the higher ones taking their energy from the lower over the first tenths of a second."""
    late = shimmer * np.clip(np.log2(modes.hz / modes.hz[0]) / 3, 0, 1)
    rt60_s = np.r_[modes.rt60_s, np.minimum(modes.rt60_s / 3, 1.2)]
    return Modes(np.tile(modes.hz, 2), rt60_s, np.c_[modes.gains * (1 + late), -modes.gains * late * (1 + late)])


def ringing(modes: Modes, most_frames: int, *, glide: float = 0.0) -> np.ndarray:
    """The impulse response. With `glide` it starts that many octaves sharp, as a skin does while it is stretched."""
    longest_s = float(modes.rt60_s.max())
    frames = min(most_frames, frames_in(1.25 * longest_s))
    if glide < 0.005:
        return faded(_bank(modes, frames, RATE), 0.1)
    speed = 2 ** (glide * decay(seconds(frames), 0.2 + 0.3 * longest_s))
    position = 2 * (np.cumsum(speed, dtype=np.float64) - speed[0])
    low = modes.hz * 2**glide < 13_000
    fine = _bank(Modes(modes.hz[low], modes.rt60_s[low], modes.gains[:, low]), int(position[-1]) + 4, 2 * RATE)
    return faded(_read(fine, position), 0.1)


def _bank(modes: Modes, frames: int, rate: int) -> np.ndarray:
    """Each mode is a complex exponential, so a row of samples is its first value times a fixed table."""
    losses = LN_1000 / modes.rt60_s / rate
    turns = modes.hz / rate

    def phasors(at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size = np.exp(np.maximum(np.outer(at, -losses), -25).astype(np.float32))
        angle = np.outer(at, turns)
        angle = (2 * np.pi * (angle - np.floor(angle))).astype(np.float32)
        return size * np.sin(angle), size * np.cos(angle)

    table = np.hstack(phasors(np.arange(_ROW))[::-1]).T
    firsts = np.hstack(phasors(np.arange(0, frames, _ROW)))
    gains = np.tile(modes.gains, 2).astype(np.float32)
    return np.stack([((firsts * gain) @ table).ravel()[:frames] for gain in gains])


def _read(audio: np.ndarray, position: np.ndarray) -> np.ndarray:
    """Cubic interpolation at fractional frames."""
    whole = position.astype(int)
    part = (position - whole).astype(np.float32)
    padded = np.pad(audio, ((0, 0), (1, 0)))
    a, b, c, d = (padded.take(whole + step, axis=1) for step in range(4))
    return b + 0.5 * part * (c - a + part * (2 * a - 5 * b + 4 * c - d + part * (3 * (b - c) + d - a)))


@cache
def _ratios(shape: Shape) -> np.ndarray:
    """Mode frequencies over the lowest."""
    count = np.arange(1, 41.0)
    m, n = (index.ravel() for index in np.meshgrid(count, count))
    beam = (count[:14] + 0.5) ** 2
    match shape:
        case "plate":
            ratios = m**2 + (n / 1.37) ** 2
        case "bar":  # Bending the thin way and the thick way, and twisting.
            ratios = np.r_[beam, 1.83 * beam, 8.3 * count[:14]]
        case "tube":  # Bending, then the wall's own modes.
            ratios = np.r_[beam, 1.012 * beam, (21 * (m**1.9) + 2.6 * n**1.5)[(m < 6) & (n < 12)]]
        case "bell":  # Hum, prime, tierce, quint and nominal, and the partials above them.
            ratios = np.r_[1, 2, 2.38, 3.01, 4, 5.03, 5.34, 6.02, 8.3 * (1 + count / 4.2) ** 1.25 / 1.3]
        case "shell":
            rim = (m + 1) * ((m + 1) ** 2 - 1) / np.hypot(m + 1, 1)
            ratios = np.hypot(rim, 5.9 * (n - 1) ** 1.3)[(m < 12) & (n < 6)]
        case "box":  # Three sizes of panel, and the air inside.
            panel = m**2 + (n / 1.6) ** 2
            ratios = np.r_[1.0, 1.1 * panel, 1.53 * panel, 2.21 * panel]
        case "block":
            ratios = np.concatenate([np.sqrt(m**2 + (n * 0.77) ** 2 + depth**2) for depth in (0, 1.4, 2.8)])
        case "membrane":
            ratios = np.concatenate([special.jn_zeros(order, 10) for order in range(24)])
        case "kettle":  # The enclosed air pulls the first modes towards 2 : 3 : 4 : 5.
            ratios = np.r_[KETTLE_LOWEST, 1, 1.5, 1.65, 1.98, 2.08, 2.44, 2.66, 2.9, 3.36]
            ratios = np.r_[ratios, 0.72 * _ratios("membrane")[22:]]
        case "string":  # Three stiff strings, a tritone and a minor ninth apart.
            stiff = np.arange(1, 61.0) * np.sqrt(1 + 3e-4 * np.arange(60) ** 2)
            ratios = np.r_[stiff, 1.414 * stiff, 2.119 * stiff]
    return np.sort(ratios) / ratios.min()
