"""Ember, the exciter: detail, presence, a little saturation, and width that cancels in mono."""

import numpy as np
from scipy import ndimage

from ..audio import Audio, db_to_gain
from ..filters import high_pass, low_pass
from ..loudness import cell_energies
from .drive import saturate

_CROSSOVERS_HZ = (250, 2500)
# At full Ember, for the lows, mids and highs.
_DETAIL_DB = (3.0, 5.0, 8.0)
_PRESENCE_DB = (0.0, 2.0, 7.5)
_DETAIL_RANGE_DB = 30
"""A band gets its whole lift when it is this far under its own peak."""
_HOP_S = 0.0025
_SATURATED_SHARE = 0.1
_HARDNESS = 3.0
_WIDE_FROM_HZ = 300
_SIDE_GAIN = 0.6
_SHIMMER = 0.4
_SHIMMER_S = 0.011
_GAIN_DB = 3.5


def ember(audio: Audio, sample_rate: int, amount: float, *, match: bool) -> Audio:
    if not amount or not audio.any():
        return audio
    excited = np.zeros_like(audio)
    for band, detail_db, presence_db in zip(_bands(audio, sample_rate), _DETAIL_DB, _PRESENCE_DB, strict=True):
        excited += band * _lift(band, sample_rate, amount * detail_db, amount * presence_db)
    excited += np.float32(_SATURATED_SHARE * amount) * (saturate(excited, sample_rate, _HARDNESS) - excited)
    _widen(excited, sample_rate, amount)
    if not match:
        return excited * np.float32(db_to_gain(_GAIN_DB * amount))
    before, after = (float(cell_energies(sound, sample_rate).sum()) + 1e-30 for sound in (audio, excited))
    return excited * np.float32(np.sqrt(before / after))


def _bands(audio: Audio, sample_rate: int) -> list[Audio]:
    """Three bands that sum to the sound exactly."""
    low = low_pass(audio, sample_rate, _CROSSOVERS_HZ[0], order=1)
    middle = low_pass(audio - low, sample_rate, _CROSSOVERS_HZ[1], order=1)
    return [low, middle, audio - low - middle]


def _lift(band: Audio, sample_rate: int, detail_db: float, presence_db: float) -> np.ndarray:
    """Upward compression, as a column of gains. It looks ahead, so the lift is gone when an attack comes."""
    hop = round(_HOP_S * sample_rate)
    starts = np.arange(0, len(band), hop)
    power = ndimage.maximum_filter1d(np.add.reduceat(np.einsum("fc,fc->f", band, band), starts), 17) + 1e-30
    quietness = np.minimum(10 * np.log10(power.max() / power) / _DETAIL_RANGE_DB, 1)
    gains = 10 ** ((presence_db + detail_db * ndimage.uniform_filter1d(quietness, 15)) / 20)
    return np.interp(np.arange(len(band)), starts + hop / 2, gains).astype(np.float32)[:, None]


def _widen(audio: Audio, sample_rate: int, amount: float) -> None:
    middle = (audio[:, 0] + audio[:, 1]) / 2
    side = (audio[:, 0] - audio[:, 1]) / 2
    delay = round(_SHIMMER_S * sample_rate)
    shimmer = np.pad(middle, (delay, 0))[: len(middle)]
    # The filter is steep for the shimmer, which would put bass in the sides, and in phase for the side itself.
    added = _SHIMMER * high_pass(shimmer, sample_rate, _WIDE_FROM_HZ, order=4)
    added += _SIDE_GAIN * high_pass(side, sample_rate, _WIDE_FROM_HZ, order=1)
    audio[:, 0] += amount * added
    audio[:, 1] -= amount * added
