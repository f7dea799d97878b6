"""Folds a surround mix down to stereo."""

import numpy as np

from ..schema.layouts import LAYOUT_OF_COUNT
from ..schema.output import STEREO
from .audio import Audio

_HALF_POWER = 0.5**0.5
_GAINS = {"L": (1, 0), "R": (0, 1), "C": (_HALF_POWER, _HALF_POWER), "LFE": (0, 0)}
_GAINS |= dict.fromkeys(("Ls", "Lss", "Lrs"), (_HALF_POWER, 0))
_GAINS |= dict.fromkeys(("Rs", "Rss", "Rrs"), (0, _HALF_POWER))


def fold_down(audio: Audio) -> Audio:
    """Lo/Ro, as in ITU-R BS.775: the centre and the surrounds at -3 dB, and no LFE."""
    return _folded(audio, _GAINS)


def with_every_channel(audio: Audio) -> Audio:
    """The LFE too, as a stereo sheet plays a surround file. So a search finds the same attack in every layout."""
    return audio if audio.shape[1] <= STEREO else _folded(audio, _GAINS | {"LFE": (0.5, 0.5)})


def _folded(audio: Audio, gains: dict[str, tuple[float, float]]) -> Audio:
    channels = LAYOUT_OF_COUNT[audio.shape[1]].channels
    return audio @ np.array([gains[channel] for channel in channels], np.float32)
