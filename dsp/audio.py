"""The audio type and level conversions."""

import math

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]
"""Frames by channels; full scale is 1."""
SAMPLE_BYTES = 4


def db_to_gain(db: float) -> float:
    return 10 ** (db / 20)


def gain_to_db(gain: float) -> float:
    return 20 * math.log10(gain) if gain > 0 else -math.inf


def silence(frames: int, channels: int) -> Audio:
    return np.zeros((frames, channels), np.float32)


def sample_peak(audio: Audio) -> float:
    return float(max(audio.max(initial=0), -audio.min(initial=0)))


def loudest_frame(audio: Audio) -> int:
    return int(np.abs(audio).argmax()) // audio.shape[1]


def as_stereo(audio: Audio) -> Audio:
    """Mono goes to both channels at its own level."""
    return np.repeat(audio, 2, axis=1) if audio.shape[1] == 1 else audio
