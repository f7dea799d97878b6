"""Brings a stream of mono sound to the guide's rate, with no delay and from any fraction of a sample."""

from fractions import Fraction
from functools import lru_cache
from math import ceil, floor

import numpy as np

from ...dsp.compiled import kernel
from ..fingerprint import GUIDE_RATE

_ZERO_CROSSINGS = 24
_KAISER_BETA = 8.0
_CUTOFF = 0.89
"""Of the lower Nyquist frequency: flat to 3.1 kHz, and 80 dB down at 4 kHz."""
_PHASES = 512


class Downsampler:
    """One unbroken passage, whose first sample sounds `start_s` after the guide's."""

    def __init__(self, sample_rate: int, start_s: Fraction) -> None:
        self._table = _table(sample_rate)
        self._reach = self._table.shape[1] // 2
        self._step = Fraction(sample_rate, GUIDE_RATE)
        self._waiting = np.zeros(2 * self._reach, np.float32)
        self._next = ceil((start_s - Fraction(self._reach, sample_rate)) * GUIDE_RATE)
        # Where in `_waiting` the filter of the guide's next sample starts.
        self._at = self._next * self._step - start_s * sample_rate + self._reach

    def take(self, samples: np.ndarray, *, last: bool = False) -> tuple[int, np.ndarray]:
        """The guide samples that are now known, and the number of the first. It is negative before the guide."""
        taps = self._table.shape[1]
        waiting = np.concatenate((self._waiting, samples, np.zeros(taps * last, np.float32)))
        converted = np.empty(max(0, ceil((len(waiting) - taps - self._at) / self._step)), np.float32)
        _filter(waiting, self._table, float(self._at), float(self._step), converted)
        first = self._next
        self._next += len(converted)
        self._at += len(converted) * self._step
        self._waiting = waiting[floor(self._at) :]
        self._at %= 1
        return first, converted


@lru_cache(4)
def _table(sample_rate: int) -> np.ndarray:
    """Row p holds the weights for a point p / `_PHASES` of a sample after the one under the middle column."""
    scale = min(1, GUIDE_RATE / sample_rate)
    reach = ceil(_ZERO_CROSSINGS / scale)
    distance = scale * (np.arange(-reach, reach + 1) - np.linspace(0, 1, _PHASES + 1)[:, None])
    inside = np.maximum(1 - (distance / _ZERO_CROSSINGS) ** 2, 0)
    table = np.sinc(_CUTOFF * distance) * np.i0(_KAISER_BETA * np.sqrt(inside)) * (inside > 0)
    return (table / table.sum(1, keepdims=True)).astype(np.float32)


@kernel("reassoc", "contract")
def _filter(samples: np.ndarray, table: np.ndarray, at: float, step: float, converted: np.ndarray) -> None:
    phases = len(table) - 1
    for number in range(len(converted)):
        place = at + number * step
        weights = table[int((place - int(place)) * phases + 0.5)]
        window = samples[int(place) :]
        total = np.float32(0)
        for tap in range(len(weights)):
            total += window[tap] * weights[tap]
        converted[number] = total
