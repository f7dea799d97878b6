"""Leq(m) (ISO 21727): the M-weighted level in a calibrated cinema, averaged over a whole track."""

import math
from functools import cache

import numpy as np
from scipy import signal

from ..schema.layouts import LAYOUT_OF_COUNT
from .audio import Audio
from .biquads import filtered_energies

_CURVE = (
    4.737338981378384e-24,
    1.306612257412824e-19,
    2.043828333606125e-15,
    2.118150887518656e-11,
    1.363894795463638e-7,
    5.559488023498642e-4,
    1.0,
)
"""The network of ITU-R BS.468 is `jf` over this polynomial in `jf`, with `f` in hertz."""
_UNITY_HZ = 2000
"""M weighting is that curve, with no gain here."""
_HIGHEST_HZ = 31_500
_FULL_SCALE_DB = 85 + 20 + 10 * math.log10(2)
"""A sine at -20 dBFS plays at 85 dB from a screen channel."""
_PLAYBACK_DB = {"L": 0, "R": 0, "C": 0, "LFE": 10}
_SURROUND_DB = -3


@cache
def m_weighting(sample_rate: int) -> np.ndarray:
    """Three sections, with the network's own poles and its zero at 0 Hz.

    Four more zeros are fitted to what is left of the curve. The bilinear transform would be 4 dB out at 10 kHz.
    """

    def curve(hz: np.ndarray | float) -> np.ndarray:
        return np.abs(hz / np.polyval(_CURVE, 1j * hz))

    poles = np.exp(2 * np.pi * np.roots(_CURVE) / sample_rate)
    hz = np.geomspace(20, min(_HIGHEST_HZ, 0.46 * sample_rate), 200)
    z = np.exp(2j * np.pi * hz / sample_rate)
    so_far = np.abs((z - 1) / np.prod(z[:, None] - poles, axis=1))
    cosines = np.cos(2 * np.pi / sample_rate * np.outer(hz, range(3)))
    shares = cosines * (so_far * curve(_UNITY_HZ) / curve(hz))[:, None]
    centre, inner, outer = np.linalg.lstsq(shares, np.ones(len(hz)))[0]
    taps = np.array([outer, inner, 2 * centre, inner, outer]) / 2
    return signal.zpk2sos([1, *np.roots(taps)], poles, taps[0])


def m_energies(audio: Audio, sample_rate: int, cell: int) -> np.ndarray:
    """M-weighted energy of each `cell` frames, summed over channels at the levels that a cinema plays them at."""
    channels = audio.shape[1]
    names = layout.channels if (layout := LAYOUT_OF_COUNT.get(channels)) else ("C",) * channels
    weights = tuple(10 ** (_PLAYBACK_DB.get(name, _SURROUND_DB) / 10) for name in names)
    return filtered_energies(audio, weights, m_weighting(sample_rate), cell)


def leq_m_db(power: float) -> float | None:
    """From the mean M-weighted power; None for silence."""
    return _FULL_SCALE_DB + 10 * math.log10(power) if power > 0 else None
