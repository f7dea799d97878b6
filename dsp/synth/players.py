"""Players who hold a note: band-limited waves whose pitch, brightness and level follow curves.

A curve has a value every `STEP` frames, and `curve_s` gives their times.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft, signal

from ..compiled import kernel
from .parts import RATE, Rng
from .recipe import Recipe

STEP = 32
TOP_HZ = 16_000
_CHORDS: dict[str, tuple[int, ...]] = {
    # Semitones over the root, spaced as harmonics are. A third any lower would blur the root.
    "fifths": (0, 12, 19, 24, 31),
    "minor": (0, 12, 19, 24, 27, 31),
    "major": (0, 12, 19, 24, 28, 31),
    "cluster": (0, 12, 18, 24, 25, 30, 35),
}
_CORNERS_HZ = 60 * 2 ** (np.arange(17) / 2)
_POINTS_A_CYCLE = 24
"""Of the highest harmonic. A straight line between them is off by 55 dB less than that harmonic."""

Curve = np.ndarray | float


def curve_s(frames: int) -> np.ndarray:
    return np.arange(frames // STEP + 2) * (STEP / RATE)


def at_frames(curve: np.ndarray, frames: int) -> np.ndarray:
    curve = curve.astype(np.float32)
    between = np.arange(STEP, dtype=np.float32) / STEP
    return (curve[:-1, None] + np.diff(curve)[:, None] * between).ravel()[:frames]


def drift(rng: Rng, time: np.ndarray, rate_hz: float) -> np.ndarray:
    """A smooth random curve within 2 of zero, of about unit deviation, that turns about `rate_hz` times a second.

    Its value at a time, and what `rng` draws next, do not depend on which other times are asked for.
    """
    own = np.random.default_rng(rng.integers(2**63))
    place = time * rate_hz * own.uniform(0.8, 1.25) + own.random()
    before = np.floor(place).astype(int)
    knots = np.arange(before.min(), before.max() + 2)
    turn = np.where(knots < 0, -2 * knots - 1, 2 * knots)  # Draws go to the future and the past in turn.
    points = own.uniform(-2, 2, turn.max() + 1)[turn]
    part = place - before
    before -= knots[0]
    return points[before] + np.diff(points)[before] * part * part * (3 - 2 * part)


def throb(rng: Rng, time: np.ndarray, depth: float, rate_hz: float) -> np.ndarray:
    """A level that dips from 1, at a pace that wanders by about a tenth."""
    turns = rate_hz * time + 0.7 * drift(rng, time, rate_hz / 9)
    return 1 - 0.4 * depth * (1 - np.cos(2 * np.pi * turns))


def chord_hz(recipe: Recipe, times: float = 1) -> list[tuple[float, float]]:
    """Each note's octaves over the root, and its hertz. Those too high to play are left out."""
    notes = [(step / 12, times * recipe.voice_hz * 2 ** (step / 12)) for step in _CHORDS[recipe.harmony]]
    return [(octaves, hz) for octaves, hz in notes if hz < 0.75 * TOP_HZ]


def above_root(audio: np.ndarray, root_hz: float) -> np.ndarray:
    """Without what a distortion has put at the root and under it."""
    sections = signal.butter(6, 1.6 * root_hz, "highpass", fs=RATE, output="sos")
    return np.asarray(signal.sosfilt(sections, audio), np.float32)


def harmonics_hz(hz: float, *, highest: float = 1.0) -> np.ndarray:
    """Those that stay under `TOP_HZ` when the note is `highest` times as high."""
    return hz * np.arange(1, int(TOP_HZ / (hz * highest)) + 1)


def resonance(hz: np.ndarray, centre_hz: float, octaves: float) -> np.ndarray:
    return 1 / (1 + (2 * np.log2(hz / centre_hz) / octaves) ** 2)


@dataclass(frozen=True)
class Wave:
    """One cycle of a note, at each of a ladder of brightnesses."""

    hz: float
    tables: np.ndarray

    @classmethod
    def of(cls, hz: float, gains: np.ndarray, *, order: float = 2) -> "Wave":
        """`gains` has one for each harmonic, and may be complex. Over the corner they fall by `order` times 6 dB."""
        partials_hz = hz * np.arange(1, len(gains) + 1)
        size = max(2048, 2 ** int(np.ceil(np.log2(_POINTS_A_CYCLE * max(1, len(gains))))))
        edge = np.clip(4 * (1 - partials_hz / TOP_HZ), 0, 1)
        spectra = np.zeros((len(_CORNERS_HZ), size // 2 + 1), np.complex64)
        rolled_off = (1 + (partials_hz / _CORNERS_HZ[:, None]) ** 2) ** (-order / 2)
        spectra[:, 1 : len(gains) + 1] = -0.5j * gains * edge * rolled_off
        cycles = np.asarray(fft.irfft(spectra, size, norm="forward"), np.float32)
        return cls(hz, np.ascontiguousarray(np.c_[cycles, cycles[:, 0]]))

    @classmethod
    def sine(cls, hz: float) -> "Wave":
        return cls.of(hz, np.ones(1), order=0)

    def play(
        self,
        into: np.ndarray,
        *,
        level: Curve,
        speed: Curve = 1.0,
        corner_hz: Curve = TOP_HZ,
        pan: Curve = 0.0,
        turn: float = 0.0,
    ) -> None:
        """Adds the note to mid and side. `speed` is a factor on its pitch, and `turn` where its cycle starts."""
        row = np.clip(2 * np.log2(np.maximum(corner_hz, 1) / _CORNERS_HZ[0]), 0, len(_CORNERS_HZ) - 1.001)
        curves = np.empty((4, into.shape[1] // STEP + 2))
        curves[0] = np.maximum(speed, 0) * (self.hz / RATE)
        curves[1] = row
        curves[2] = level
        curves[3] = curves[2] * pan
        _play(self.tables, curves, STEP, float(turn), into)


@kernel("contract")
def _play(tables: np.ndarray, curves: np.ndarray, step: int, turn: float, into: np.ndarray) -> None:
    """A table is a power of two long, with its first point again at the end."""
    size = tables.shape[1] - 1
    for first in range(0, into.shape[1], step):
        at = first // step
        turn -= np.floor(turn)
        pace, row, mid, side = curves[0, at], curves[1, at], curves[2, at], curves[3, at]
        pace_by = (curves[0, at + 1] - pace) / step
        row_by = (curves[1, at + 1] - row) / step
        mid_by = (curves[2, at + 1] - mid) / step
        side_by = (curves[3, at + 1] - side) / step
        for frame in range(first, min(first + step, into.shape[1])):
            point = int(turn * size)
            late = turn * size - point
            point &= size - 1
            low = min(max(int(row), 0), len(tables) - 2)
            dull = tables[low, point] + late * (tables[low, point + 1] - tables[low, point])
            bright = tables[low + 1, point] + late * (tables[low + 1, point + 1] - tables[low + 1, point])
            sample = dull + (row - low) * (bright - dull)
            into[0, frame] += sample * mid
            into[1, frame] += sample * side
            turn += pace
            pace += pace_by
            row += row_by
            mid += mid_by
            side += side_by


def speed_of(cents: Curve) -> Curve:
    return np.exp2(cents / 1200)


def empty(frames: int) -> np.ndarray:
    return np.zeros((2, frames), np.float32)


def power(audio: np.ndarray) -> float:
    return float(np.einsum("cf,cf->", audio, audio, dtype=np.float64)) / audio.shape[1]


def with_power(audio: np.ndarray, wanted: float) -> np.ndarray:
    """The same array, scaled."""
    audio *= np.float32(np.sqrt(wanted / (power(audio) + 1e-30)))
    return audio
