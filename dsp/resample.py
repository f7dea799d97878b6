"""Sample-rate conversion with no delay: time t in the input is time t in the output."""

from functools import lru_cache
from math import gcd

import numpy as np
from scipy import signal

from .audio import Audio
from .compiled import kernel

_ZERO_CROSSINGS = 64
_KAISER_BETA = 11.0
_CUTOFF = 0.955
"""Of the lower Nyquist frequency: flat to 20 kHz at 44.1 kHz, and 100 dB down before any alias could fall there."""
_MOST_EXACT_PHASES = 24_000
"""Enough for the usual rates. The exact filter grows with this: 191,999 Hz would need 1.5 GB."""
_TABLE_PHASES = 1024
"""Between this many, a straight line is off by less than the filter lets through."""


def resample(audio: Audio, from_rate: int, to_rate: int) -> Audio:
    """The same span of time at another rate, rounded up to a whole frame."""
    if from_rate == to_rate:
        return audio
    common = gcd(from_rate, to_rate)
    up, down = to_rate // common, from_rate // common
    if max(up, down) > _MOST_EXACT_PHASES:
        return _by_table(audio, up, down)
    converted = signal.resample_poly(audio, up, down, axis=0, window=_low_pass(max(up, down)))  # pyright: ignore[reportArgumentType]
    return np.ascontiguousarray(converted, np.float32)


def reach_frames(from_rate: int, to_rate: int) -> int:
    """How many frames of the input, on each side of a moment, bear on the output there."""
    return -(-_ZERO_CROSSINGS * max(from_rate, to_rate) // to_rate) + 1


@lru_cache(maxsize=4)
def _low_pass(factor: int) -> np.ndarray:
    window = ("kaiser", _KAISER_BETA)
    return np.float32(signal.firwin(2 * _ZERO_CROSSINGS * factor + 1, _CUTOFF / factor, window=window))  # pyright: ignore[reportArgumentType, reportReturnType]


def _by_table(audio: Audio, up: int, down: int) -> Audio:
    """The same filter, interpolated between a fixed number of its phases. Time is still counted in integers."""
    scale = min(1, up / down)
    reach = int(np.ceil(_ZERO_CROSSINGS / scale))
    # Row p holds the weights for a point p / _TABLE_PHASES of a frame after the frame under column `reach`.
    distance = scale * (np.arange(-reach, reach + 1) - np.linspace(0, 1, _TABLE_PHASES + 1)[:, None])
    inside = np.maximum(1 - (distance / _ZERO_CROSSINGS) ** 2, 0)
    table = np.sinc(_CUTOFF * distance) * np.i0(_KAISER_BETA * np.sqrt(inside)) * (inside > 0)
    table = (table / table.sum(1, keepdims=True)).astype(np.float32)
    channels = np.zeros((audio.shape[1], len(audio) + 2 * reach), np.float32)
    channels[:, reach:-reach] = audio.T
    converted = np.empty((-(-len(audio) * up // down), audio.shape[1]), np.float32)
    _interpolate(channels, table, up, down, converted)
    return converted


@kernel("reassoc", "contract")
def _interpolate(channels: np.ndarray, table: np.ndarray, up: int, down: int, converted: np.ndarray) -> None:
    phases = len(table) - 1
    for frame in range(len(converted)):
        first, fraction = divmod(frame * down, up)
        phase, rest = divmod(fraction * phases, up)
        share = np.float32(rest / up)
        below = table[phase]
        above = table[phase + 1]
        for channel in range(len(channels)):
            samples = channels[channel, first:]
            total = np.float32(0)
            for tap in range(len(below)):
                total += samples[tap] * (below[tap] + share * (above[tap] - below[tap]))
            converted[frame, channel] = total
