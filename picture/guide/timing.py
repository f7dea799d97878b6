"""Measures each piece's shift to a part of a 48 kHz sample, from the phase of its correlation."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..fingerprint import GUIDE_RATE
from .correlation import by_lag
from .pieces import Piece
from .stretches import Stretch
from .track import Indices, Track

_SAMPLE = GUIDE_RATE / 48_000
_STEPS_PER_S = 960_000
_REACH = 24
_MOST_FRAMES = 96
_ROUNDING = 0.7 * _SAMPLE
_NTSC_ROUNDING = 1.2 * _SAMPLE
_FILTER_DELAY = 2.0
"""In samples of the guide. An EQ may delay the sound by as much."""
_BENT_RADIANS = 0.04
_RADIANS = np.linspace(0.15, 0.85, 15) * np.pi
_LAGS = np.arange(-_REACH, _REACH + 1)
_TO_SPECTRUM = np.exp(-1j * _RADIANS[:, None] * _LAGS) * np.cos(np.pi * _LAGS / (2 * _REACH + 2)) ** 2
_DELAYS = np.arange(-60, 61) / 30
_ADVANCE = np.exp(1j * _DELAYS[:, None] * _RADIANS)


@dataclass(frozen=True)
class _Reading:
    late: float
    """In samples of the guide, beyond the stretch's whole frames."""
    error: float
    bent: bool
    """The phase is not that of a delay alone, so the sound went through an EQ."""
    frames: int


def shifts_s(pieces: list[Piece], old: Track, new: Track) -> dict[Stretch, Fraction]:
    frames = defaultdict(list)
    for piece in pieces:
        frames[piece.stretch].append(np.arange(piece.start, piece.stop))
    readings = {stretch: _read(stretch, np.concatenate(parts), old, new) for stretch, parts in frames.items()}
    rounding = _ROUNDING if new.fps.denominator == 1 else _NTSC_ROUNDING
    common = _common_delay(readings, rounding)
    shifts = {}
    for stretch, reading in readings.items():
        late = reading.late - common
        doubt = rounding + 3 * reading.error
        whole = min(abs(late), abs(reading.late)) < (max(doubt, _FILTER_DELAY) if reading.bent else doubt)
        late_s = Fraction(0 if whole else round(late * _STEPS_PER_S / GUIDE_RATE), _STEPS_PER_S)
        shifts[stretch] = stretch.offset / new.fps + late_s
    return shifts


def _read(stretch: Stretch, frames: Indices, old: Track, new: Track) -> _Reading:
    fits = stretch.fits[frames - stretch.start]
    frames = frames[fits >= np.percentile(fits, 25)]
    frames = frames[:: len(frames) // _MOST_FRAMES + 1]
    lag = stretch.alignment.lag
    sums = by_lag(old.white, new.white, new.bounds[frames], new.bounds[frames + 1], lag, _REACH)
    spectrum = (_TO_SPECTRUM * sums).sum(1)
    peaks = (_ADVANCE * spectrum).sum(1).real
    best = int(np.abs(peaks).argmax())
    phases = np.angle(spectrum * _ADVANCE[best] * np.sign(peaks[best]))
    weights = np.abs(spectrum) ** 2 + 1e-9
    leverage = (weights * _RADIANS**2).sum()
    rest = -(weights * _RADIANS * phases).sum() / leverage
    bend = np.sqrt((weights * (phases + rest * _RADIANS) ** 2).sum() / weights.sum())
    fit = float(np.clip(stretch.fits[frames - stretch.start].mean(), 0.05, 0.95))
    noise = np.sqrt((1 - fit**2) / (len(frames) * new.frame_samples)) / fit
    late = lag + _DELAYS[best] + rest - stretch.offset * new.frame_samples
    error = 1.3 * noise * np.sqrt(weights.sum() / leverage)
    return _Reading(float(late), float(error), bool(bend > max(_BENT_RADIANS, 5 * noise)), len(fits))


def _common_delay(readings: dict[Stretch, _Reading], rounding: float) -> float:
    """What most pieces have in common, wherever they went, was added by a filter and not by an edit."""
    near = sorted((reading.late, reading.frames) for reading in readings.values() if abs(reading.late) < _FILTER_DELAY)
    if not near:
        return 0.0
    lates, frames = np.array(near).T
    middle = lates[np.searchsorted(frames.cumsum(), frames.sum() / 2)]
    agreeing = [stretch for stretch, reading in readings.items() if abs(reading.late - middle) < rounding]
    bent = any(readings[stretch].bent for stretch in agreeing)
    if not bent and (len({stretch.offset for stretch in agreeing}) < 2 or abs(middle) < rounding):
        return 0.0
    return float(
        np.average([readings[each].late for each in agreeing], weights=[readings[each].frames for each in agreeing])
    )
