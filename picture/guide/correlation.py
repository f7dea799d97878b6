"""Compares whitened sound. A shift is the new time minus the old, in samples."""

from dataclasses import dataclass

import numpy as np

from ...dsp.compiled import kernel
from .track import WHITE_RMS, Indices, Values, White

_REACH = 4
_PEAK_WIDTH = 6
_TAPS = 2 * _REACH + 1
_LEAST_POWER = 0.4 * WHITE_RMS**2
"""Thinner sound than this fills few bands, and cannot score in full."""
_DELAYS = np.arange(-16, 17) / 16


def _filters() -> tuple[Values, Values]:
    """For each of `_DELAYS`, the taps that delay by it, and those that also turn the phase by a quarter."""
    lags = np.arange(-_REACH, _REACH + 1) - _DELAYS[:, None]
    taps = np.exp(0.5j * np.pi * lags) * np.sinc(lags / 2) * np.cos(np.pi * lags / (2 * _REACH + 4))
    return tuple((part / np.linalg.norm(part, axis=1)[:, None]).astype(np.float32) for part in (taps.real, taps.imag))  # type: ignore[return-value]


_STRAIGHT, _TURNED = _filters()


@dataclass(frozen=True, eq=False)
class Alignment:
    """How to lay the old sound over the new. The taps take up a part of a sample, the polarity and an EQ's phase."""

    lag: int
    fraction: float
    taps: Values

    @property
    def shift(self) -> float:
        return self.lag + self.fraction


def align(old: White, new: White, starts: Indices, stops: Indices, lag: int) -> Alignment:
    """The best alignment within a sample of `lag`, for some spans of the new sound."""
    sums = by_lag(old, new, starts, stops, lag, _REACH)
    straight = (_STRAIGHT * sums).sum(1)
    turned = (_TURNED * sums).sum(1)
    best = int(np.argmax(straight**2 + 0.9 * turned**2))
    taps = straight[best] * _STRAIGHT[best] + turned[best] * _TURNED[best]
    return Alignment(lag, float(_DELAYS[best]), taps / np.float32(np.sqrt((taps**2).sum()) + 1e-9))


def best_lag(old: White, new: White, starts: Indices, stops: Indices, lag: int, reach: int) -> tuple[int, float]:
    """Also how many times higher it stands than any other in reach. A held note fits at each of its periods."""
    sizes = np.abs(by_lag(old, new, starts, stops, lag, reach))
    at = int(sizes.argmax())
    peak = float(sizes[at])
    sizes[max(at - _PEAK_WIDTH, 0) : at + _PEAK_WIDTH + 1] = 0
    return lag - reach + at, peak / (float(sizes.max()) + 1)


def by_lag(old: White, new: White, starts: Indices, stops: Indices, lag: int, reach: int) -> Values:
    """The sum of products over some spans of the new sound, for each shift from `lag - reach` to `lag + reach`."""
    return _by_lag(old, new, starts, stops, lag, reach)


def by_frame(old: White, new: White, starts: Indices, stops: Indices, alignment: Alignment) -> Values:
    """The correlation in each of some new frames. It is 0 where either has no sound."""
    return _by_frame(old, new, starts, stops, alignment.lag, alignment.taps)


@kernel("reassoc", "contract")
def _by_lag(old: White, new: White, starts: Indices, stops: Indices, lag: int, reach: int) -> Values:
    sums = np.zeros(2 * reach + 1, np.float32)
    for span in range(len(starts)):
        start = max(starts[span], 0)
        here = new[start : max(stops[span], 0)].astype(np.float32)
        there = np.zeros(len(here) + 2 * reach, np.float32)
        first = start - lag - reach
        source = old[max(first, 0) : max(first + len(there), 0)]
        target = there[max(-first, 0) :]
        for at in range(len(source)):
            target[at] = source[at]
        for step in range(len(sums)):
            moved = there[2 * reach - step :]
            total = np.float32(0)
            for at in range(len(here)):
                total += here[at] * moved[at]
            sums[step] += total
    return sums


@kernel("reassoc", "contract")
def _by_frame(old: White, new: White, starts: Indices, stops: Indices, lag: int, taps: Values) -> Values:
    fits = np.zeros(len(starts), np.float32)
    there = np.zeros((stops - starts).max() + 2 * _TAPS if len(fits) else 0, np.float32)
    for frame in range(len(fits)):
        start = max(starts[frame], lag + _REACH, 0)
        stop = min(stops[frame], len(old) + lag - _REACH, len(new))
        if stop <= start:
            continue
        here = new[start:stop]
        source = old[start - lag - _REACH : stop - lag + _REACH]
        for at in range(len(source)):
            there[at] = source[at]
        product = new_power = old_power = np.float32(0)
        for at in range(len(here)):
            value = np.float32(0)
            for tap in range(_TAPS):
                value += taps[_TAPS - 1 - tap] * there[at + tap]
            sample = np.float32(here[at])
            product += sample * value
            new_power += sample * sample
            old_power += value * value
        least = _LEAST_POWER * (stops[frame] - starts[frame])
        fits[frame] = product / np.sqrt(max(new_power, least) * max(old_power, least))
    return fits
