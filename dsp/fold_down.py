"""Folds a surround mix down to stereo."""

import numpy as np

from ..schema.layouts import LAYOUT_OF_COUNT
from .audio import Audio

_HALF_POWER = 0.5**0.5
_GAINS = {"L": (1, 0), "R": (0, 1), "C": (_HALF_POWER, _HALF_POWER), "LFE": (0, 0)}
_GAINS |= dict.fromkeys(("Ls", "Lss", "Lrs"), (_HALF_POWER, 0))
_GAINS |= dict.fromkeys(("Rs", "Rss", "Rrs"), (0, _HALF_POWER))


def fold_down(audio: Audio) -> Audio:
    """Lo/Ro, as in ITU-R BS.775: the centre and the surrounds at -3 dB, and no LFE."""
    channels = LAYOUT_OF_COUNT[audio.shape[1]].channels
    return audio @ np.array([_GAINS[channel] for channel in channels], np.float32)
