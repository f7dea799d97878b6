"""A look-ahead true-peak limiter with no delay.

It rides at most `_MOST_LIMITING_DB`. A sound that is further over is turned down as a whole by the rest, which keeps
the shape of its attack.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..audio import Audio, db_to_gain, gain_to_db
from ..true_peak import CHUNK, chunk_peaks, true_peak

_MOST_LIMITING_DB = 3.0
_MARGIN_DB = 0.05
"""True-peak meters differ by a few hundredths of a dB."""
_LOOK_AHEAD_S = 0.003
_HOLD_S = 0.015
"""Half a period of 33 Hz, so that the gain does not follow the waveform of the bass."""
_RELEASE_DB_PER_S = 40


@dataclass(frozen=True)
class Gain:
    curve: np.ndarray
    """A column, or one number, to multiply the sound by."""
    limiter_db: float = 0.0
    turned_down_db: float = 0.0


def limiter_gain(audio: Audio, sample_rate: int, ceiling_dbtp: float) -> Gain:
    ceiling = db_to_gain(ceiling_dbtp - _MARGIN_DB)
    over_db = 20 * np.log10(chunk_peaks(audio, at_least=ceiling) / ceiling)
    if over_db.max() <= 0:
        return Gain(np.ones((), np.float32))
    turned_down_db = max(0.0, float(over_db.max()) - _MOST_LIMITING_DB)
    ridden_db = _envelope(np.maximum(over_db - turned_down_db, 0), sample_rate / CHUNK)
    gains = 10 ** (-(ridden_db + turned_down_db) / 20)
    curve = np.interp(np.arange(len(audio)), CHUNK * (np.arange(len(gains)) + 0.5), gains).astype(np.float32)[:, None]
    # A moving gain can make a new peak between samples.
    rest_db = max(0.0, gain_to_db(true_peak(audio * curve) / ceiling))
    return Gain(curve * np.float32(db_to_gain(-rest_db)), float(ridden_db.max()), turned_down_db + rest_db)


def _envelope(needed_db: np.ndarray, per_second: float) -> np.ndarray:
    """A smooth reduction that is nowhere less than what is needed."""
    ahead = round(_LOOK_AHEAD_S * per_second)
    hold = round(_HOLD_S * per_second)
    padded = np.pad(needed_db, (hold, ahead + 1))
    held = np.lib.stride_tricks.sliding_window_view(padded, hold + ahead + 2).max(1)
    slope = np.arange(len(held)) * _RELEASE_DB_PER_S / per_second
    released = np.maximum.accumulate(held + slope) - slope
    return ndimage.uniform_filter1d(released, 2 * ahead + 1, mode="nearest")


def under_ceiling(audio: Audio, ceiling_dbtp: float) -> Audio:
    """A limited sound, turned down by the little that a cut or a change of rate can add to its true peak."""
    over = true_peak(audio) / db_to_gain(ceiling_dbtp - _MARGIN_DB / 2)
    return audio / np.float32(over) if over > 1 else audio
