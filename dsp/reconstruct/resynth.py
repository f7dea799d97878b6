"""Plays measures: a new sine for each mode, and new noise for each band."""

import numpy as np
from scipy import fft

from ..synth.parts import RATE, Rng, faded, fast_size, rise, seconds
from .measure import ReferenceMeasures, band_signals

_HIGHEST_HZ = 20_000
_STEADY_BELOW_HZ = 400
"""Noise in a band this narrow swells and fades by itself, more slowly than the envelope that it is to follow."""
_INAUDIBLE = 1e-9


def resynthesise(measures: ReferenceMeasures, frames: int, rng: Rng) -> np.ndarray:
    """Mid and side at the synthesiser's rate, from silence and back to it."""
    time = seconds(frames)
    size = fast_size(max(frames, RATE // 4))
    sound = np.zeros((2, frames), np.float32)
    bands = measures.bands
    modes = measures.modes
    rows = 2 if bands.power[:, 1].any() else 1

    def envelope(power: np.ndarray, hz: float, count: int = frames) -> np.ndarray:
        """A low partial starts over a part of its period, or it would click."""
        shape = np.array([np.interp(time[:count], measures.time_s, np.sqrt(row)) for row in power], np.float32)
        shape[:, :480] *= rise(time[: min(480, count)], max(0.0002, min(0.008, 0.3 / hz)))
        return shape

    for_bands, for_modes = rng.spawn(2)
    noise = np.asarray(fft.rfft(for_bands.standard_normal((rows, size), np.float32)))
    heard = bands.hz[bands.hz < _HIGHEST_HZ]
    for index, (hz, band) in enumerate(zip(heard, band_signals(noise, heard, size), strict=True)):
        carrier = np.real(band)
        if hz < _STEADY_BELOW_HZ:
            around = heard[max(0, index - 2) : index + 3]
            steady = np.asarray(fft.rfft(carrier / (np.abs(band) + 1e-20)))
            near = np.interp(np.fft.rfftfreq(size, 1 / RATE), [0, around[0], around[-2], around[-1]], [0, 1, 1, 0])
            carrier = np.asarray(fft.irfft(steady * near.astype(np.float32), size))
        shape = envelope(bands.power[index, :rows], hz)
        part = shape * carrier[:, :frames]
        sound[:rows] += part * np.sqrt(np.square(shape).sum(1) / (np.square(part).sum(1) + 1e-30))[:, None]

    for hz, power, turn in zip(modes.hz, modes.power, for_modes.uniform(0, 1, len(modes.hz)), strict=True):
        alive = np.flatnonzero(power.sum(0) > _INAUDIBLE * modes.power.max())
        if hz < _HIGHEST_HZ and len(alive):
            count = min(frames, int(measures.time_s[alive[-1]] * RATE) + 480)
            # A struck mode starts from rest, one way or the other.
            turns = np.arange(count) * (hz / RATE) % 1 + np.array([[round(2 * turn) / 2], [7 * turn]])[:rows]
            sound[:rows, :count] += envelope(2 * power[:rows], hz, count) * np.sin(2 * np.pi * turns.astype(np.float32))
    return faded(sound, 0.08)
