"""From audio to how strongly each note sounds at each moment, and how the piece is tuned."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.ndimage import uniform_filter1d

from .spectra import magnitudes

STEP_S = 0.125
_NOTES = 128
_WINDOW_S = 0.512
_RANGE_HZ = (30, 2100)
_FLOOR_HZ = 120
_OVER_FLOOR = 4
"""A bin of noise is this far over its neighbours' geometric mean once in 8,000 times."""
_UNDER_LOUDEST = 0.01
_HARMONICS = (3, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 17, 18, 19, 20)
"""Those that are other notes than their fundamental."""
_TUNING_FROM_HZ = 100


@dataclass(frozen=True, eq=False)
class Notes:
    levels: np.ndarray
    """Steps of `STEP_S` by MIDI note numbers, as amplitudes."""
    played: np.ndarray
    """The same, without what may be a harmonic of a lower note."""
    tuning_cents: float | None = None
    in_tune: float = 1
    """From 0, for pitches that are spread evenly between the semitones, to 1."""
    pitched: float = 1
    """The share of the sound that stands out of the noise as partials."""


def notes_in(mono: np.ndarray, sample_rate: int) -> Notes:
    size = round(_WINDOW_S * sample_rate)
    blocks = [_partials(block, sample_rate / size) for block in magnitudes(mono, size, round(STEP_S * sample_rate))]
    pitches, amplitudes, shares = (np.concatenate(part) for part in zip(*blocks, strict=True))
    weights = amplitudes * (pitches > _note_number(_TUNING_FROM_HZ))
    weights /= np.sqrt(weights.sum(axis=1, keepdims=True) + 1e-12)
    turn = (weights * np.exp(2j * np.pi * pitches)).sum() / (weights.sum() + 1e-12)
    tuning = float(np.angle(turn)) / (2 * np.pi)
    levels = np.zeros((len(pitches), _NOTES), np.float32)
    steps = np.arange(len(pitches))[:, None]
    np.maximum.at(levels, (steps, np.rint(pitches - tuning).astype(int)), amplitudes)
    loudness = np.sqrt(shares[:, 1])
    pitched = (loudness * shares[:, 0] / (shares[:, 1] + 1e-20)).sum() / (loudness.sum() + 1e-20)
    return Notes(levels, _without_harmonics(levels), 100 * tuning, float(abs(turn)), float(pitched))


def notes_written(notes: Iterable[tuple[float, float, int]]) -> Notes:
    """From each note's start and stop in seconds, and its number."""
    notes = list(notes)
    levels = np.zeros((1 + ceil(max((stop_s for _, stop_s, _ in notes), default=0) / STEP_S), _NOTES), np.float32)
    for start_s, stop_s, number in notes:
        first = round(start_s / STEP_S)
        levels[first : max(first + 1, round(stop_s / STEP_S)), number] = 1
    return Notes(levels, levels)


def _partials(spectra: np.ndarray, bin_hz: float, most: int = 48) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each frame, the note numbers and amplitudes of its strongest partials, and their sum beside the whole's."""
    low, high = (round(hz / bin_hz) for hz in _RANGE_HZ)
    logs = np.log(spectra + 1e-9)
    floor = np.exp(uniform_filter1d(logs, round(_FLOOR_HZ / bin_hz), axis=1))[:, low:high]
    before, here, after = (logs[:, low + shift : high + shift] for shift in (-1, 0, 1))
    band = spectra[:, low:high]
    clear = (band > _OVER_FLOOR * floor) & (band > _UNDER_LOUDEST * band.max(axis=1, keepdims=True))
    peaks = np.where(clear & (here > before) & (here >= after), band, 0)
    chosen = np.argpartition(-peaks, most, axis=1)[:, :most]
    before, here, after, amplitudes = (np.take_along_axis(part, chosen, 1) for part in (before, here, after, peaks))
    between = np.where(amplitudes > 0, 0.5 * (before - after) / np.minimum(before - 2 * here + after, -1e-9), 0)
    shares = np.column_stack([(band * clear).sum(axis=1), band.sum(axis=1)])
    return _note_number((low + chosen + between) * bin_hz), amplitudes, shares


def _without_harmonics(levels: np.ndarray) -> np.ndarray:
    """Low brass and strings have weak fundamentals, so a second and a third harmonic stand for one too."""
    roots = levels.copy()
    roots[:, :-19] = np.maximum(levels[:, :-19], np.minimum(levels[:, 12:-7], levels[:, 19:]))
    explained = np.zeros_like(levels)
    for harmonic in _HARMONICS:
        up = round(12 * np.log2(harmonic))
        source = levels if harmonic == 3 else roots
        explained[:, up:] = np.maximum(explained[:, up:], source[:, :-up] * harmonic**-0.3)
    return np.maximum(levels - explained, 0)


def _note_number(hz: np.ndarray | float) -> np.ndarray:
    return 69 + 12 * np.log2(hz / 440)
