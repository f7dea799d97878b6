"""Finds the sync point of a sound that has no attack: a pass-by's peak, a riser's top, or a drone's start."""

import numpy as np
from scipy import ndimage

from .audio import Audio, db_to_gain, sample_peak

FRAME_MS = 1000 / 30
"""How far a peak, top or start may be from its cue: a frame at 30 fps."""
_HOP_S = 0.001
_SILENT_DB = -80
_WINDOWS_S = {"peak": 0.12, "top": 0.04}
_HEIGHT_DB = 4
_STOP_DB = 15
_STOP_S = 0.03
"""A sound stops dead if it falls from within `_HEIGHT_DB` of its highest to `_STOP_DB` under it in this time."""
_SLOW_DB = 2
"""An attack is slow if its first moment is this far under the sound's loudest."""
_CREST_DB = 1
LOUDEST_S = 0.4


def sync_points(audio: Audio, sample_rate: int, sync: str) -> list[int]:
    """The frames that count as its `peak`, `top` or `start`, in order. A silent sound has none.

    A top is the loudest moment. If the sound keeps its height from there and then stops dead, so is the stop.
    """
    if not audio.any():
        return []
    if sync == "start":
        return [int(np.argmax(np.abs(audio).ravel() > sample_peak(audio) * db_to_gain(_SILENT_DB))) // audio.shape[1]]
    hop = round(_HOP_S * sample_rate)
    power = _smoothed_power(audio, hop, _WINDOWS_S[sync])
    hops = [int(power.argmax())]
    leaves, gone = (int(np.flatnonzero(power >= power.max() * 10 ** (-db / 10))[-1]) for db in (_HEIGHT_DB, _STOP_DB))
    if sync == "top" and (gone - leaves) * _HOP_S <= _STOP_S:
        hops.append(leaves)
    return [min(hop * at, len(audio)) for at in hops]


def sync_offset_ms(audio: Audio, sample_rate: int, sync: str, sync_sample: int) -> float | None:
    """How long after `sync_sample` the nearest of them is."""
    offset = min((at - sync_sample for at in sync_points(audio, sample_rate, sync)), key=abs, default=None)
    return None if offset is None else round(1000 * offset / sample_rate, 2)


def late_top(audio: Audio, sample_rate: int) -> int | None:
    """The first crest that is about as loud as any. None if the sound is near its full level at once."""
    hop = round(_HOP_S * sample_rate)
    window_s = _WINDOWS_S["top"]
    power = _smoothed_power(audio, hop, window_s)
    if power[: round(window_s / 2 / _HOP_S) + 1].max() >= power.max() * 10 ** (-_SLOW_DB / 10):
        return None
    is_high = power[:-1] >= power.max() * 10 ** (-_CREST_DB / 10)
    return min(hop * int(np.argmax(is_high & (power[:-1] >= power[1:]))), len(audio) - 1)


def loudness_point(audio: Audio, sample_rate: int, sync: str, sync_sample: int) -> int:
    """Where the 400 ms start by which a sound's level is matched: at an attack, up to a top, or a drone's loudest."""
    window = round(LOUDEST_S * sample_rate)
    if sync == "start":
        return window * int(_energies(audio, window).argmax())
    return sync_sample - {"attack": 0, "peak": window // 2, "top": window}[sync]


def _smoothed_power(audio: Audio, hop: int, window_s: float) -> np.ndarray:
    window = np.hanning(round(window_s / _HOP_S) + 1)
    return ndimage.convolve1d(np.pad(_energies(audio, hop), (0, len(window))), window, mode="constant")


def _energies(audio: Audio, hop: int) -> np.ndarray:
    return np.add.reduceat(np.einsum("fc,fc->f", audio, audio), np.arange(0, len(audio), hop), dtype=np.float64)
