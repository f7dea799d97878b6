"""Sample-rate conversion with no delay: time t in the input is time t in the output."""

from functools import lru_cache
from math import gcd

import numpy as np
from scipy import signal

from .audio import Audio

_ZERO_CROSSINGS = 64
_KAISER_BETA = 11.0
_CUTOFF = 0.955
"""Of the lower Nyquist frequency: flat to 20 kHz at 44.1 kHz, and 100 dB down before any alias could fall there."""


def resample(audio: Audio, from_rate: int, to_rate: int) -> Audio:
    if from_rate == to_rate:
        return audio
    common = gcd(from_rate, to_rate)
    up, down = to_rate // common, from_rate // common
    converted = signal.resample_poly(audio, up, down, axis=0, window=_low_pass(max(up, down)))  # pyright: ignore[reportArgumentType]
    return np.ascontiguousarray(converted, np.float32)


@lru_cache(maxsize=4)
def _low_pass(factor: int) -> np.ndarray:
    window = ("kaiser", _KAISER_BETA)
    return np.float32(signal.firwin(2 * _ZERO_CROSSINGS * factor + 1, _CUTOFF / factor, window=window))  # pyright: ignore[reportArgumentType, reportReturnType]
