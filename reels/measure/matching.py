"""Gains that bring sounds to one hit loudness. They follow from the sounds alone, so they never stack."""

import math
from collections.abc import Sequence

Level = tuple[float | None, float | None]
"""Hit loudness and true peak at a gain of 0 dB; None for silence."""
GAINS_DB = (-60.0, 12.0)


def highest_common(levels: Sequence[Level], ceiling_db: float) -> float | None:
    reach = [hit + _most_gain(peak, ceiling_db) for hit, peak in levels if hit is not None and peak is not None]
    return _down(min(reach)) if reach else None


def gain_for(level: Level, target_lufs: float, ceiling_db: float) -> float | None:
    hit, peak = level
    if hit is None or peak is None:
        return None
    return max(GAINS_DB[0], min(round(target_lufs - hit, 2), _most_gain(peak, ceiling_db)))


def _most_gain(peak_db: float, ceiling_db: float) -> float:
    return min(_down(ceiling_db - peak_db), GAINS_DB[1])


def _down(db: float) -> float:
    return math.floor(100 * db) / 100
