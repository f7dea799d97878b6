"""What a take's layers say about its finished sound: which of its bass is the Sub, and which part is the Debris."""

from collections.abc import Mapping

import numpy as np

from ...schema.sound import Layer
from ...schema.sound_kinds import CONTROL_GROUP
from ..audio import Audio
from ..filters import low_pass
from .curves import power, smoothed
from .upmix import LFE_HZ

DEBRIS = {layer for layer, group in CONTROL_GROUP.items() if group == "debris"}
_SUBS = {layer for layer, group in CONTROL_GROUP.items() if group == "sub"} | {"fall"}
"""A downer's main layer is itself a sub."""
_LEVEL_MS = 100
_SILENT = 1e-6


def sub_gains(layers: Mapping[Layer, Audio], sample_rate: int) -> np.ndarray:
    """The curve that brings the bass of the whole to the level of the Sub. Silence gets that of the whole take.

    The Sub itself would not do: after reverb and drive it is no longer in phase with the bass of the other channels.
    """
    lows = {name: power(low_pass(audio, sample_rate, LFE_HZ, order=4), sample_rate) for name, audio in layers.items()}
    whole = smoothed(np.sum(list(lows.values()), axis=0), _LEVEL_MS)
    sub = smoothed(sum((lows[name] for name in lows if name in _SUBS), np.zeros_like(whole)), _LEVEL_MS)
    floor = _SILENT * whole.max() + 1e-30
    return np.sqrt((sub + floor * sub.sum() / (whole.sum() + 1e-30)) / (whole + floor))


def as_found_in(audio: Audio, layer: Audio) -> Audio:
    """The layer at the level that it has in the sound, which drive and the limiter have changed."""
    # Differences are compared, so that the bass of the other layers cannot tip the balance.
    whole, part = np.diff(audio, axis=0), np.diff(layer, axis=0)
    gain = (whole * part).sum(dtype=np.float64) / ((part * part).sum(dtype=np.float64) + 1e-30)
    return layer * np.float32(max(gain, 0))
