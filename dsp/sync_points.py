"""Finds the sync point of a sound that has no attack: a pass-by's peak, a riser's top, or a drone's start."""

import numpy as np
from scipy import ndimage

from .audio import Audio, db_to_gain, sample_peak

FRAME_MS = 1000 / 30
"""How far a peak, top or start may be from its cue: a frame at 30 fps."""
_HOP_S = 0.001
_SILENT_DB = -80
_PEAK_WINDOW_S = 0.12
_TOP_WINDOW_S = 0.04
_TOP_DB = 4.0
_LOUDEST_S = 0.4


def find_sync(audio: Audio, sample_rate: int, sync: str) -> int | None:
    """The frame of its `peak`, `top` or `start`; None if it is silent."""
    if not audio.any():
        return None
    if sync == "start":
        return int(np.argmax(np.abs(audio).ravel() > sample_peak(audio) * db_to_gain(_SILENT_DB))) // audio.shape[1]
    hop = round(_HOP_S * sample_rate)
    power = np.add.reduceat(np.einsum("fc,fc->f", audio, audio), np.arange(0, len(audio), hop)).astype(np.float64)
    return min(hop * (_peak(power) if sync == "peak" else _top(power)), len(audio))


def _peak(power: np.ndarray) -> int:
    return int(_smoothed(power, _PEAK_WINDOW_S).argmax())


def _top(power: np.ndarray) -> int:
    """Where the level leaves its height for good. Noise and tremolo can put the very highest moment a little before."""
    level = _smoothed(power, _TOP_WINDOW_S)
    return int(np.flatnonzero(level >= level.max() * 10 ** (-_TOP_DB / 10))[-1]) + 1


def _smoothed(power: np.ndarray, seconds: float) -> np.ndarray:
    return ndimage.convolve1d(power, np.hanning(2 * round(seconds / _HOP_S / 2) + 1), mode="constant")


def loudness_point(audio: Audio, sample_rate: int, sync: str, sync_sample: int) -> int:
    """Where the 400 ms start by which the sound's level is matched: at an attack, up to a top, or a drone's loudest."""
    window = round(_LOUDEST_S * sample_rate)
    if sync == "start":
        power = np.add.reduceat(np.einsum("fc,fc->f", audio, audio), np.arange(0, len(audio), window))
        return window * int(power.argmax())
    return sync_sample - {"attack": 0, "peak": window // 2, "top": window}[sync]
