"""Finds where a sound has died away, and ends it there."""

import numpy as np

from .audio import Audio, db_to_gain
from .fades import fade_out_curve

INAUDIBLE_DB = -60
"""Under the sound's own peak."""
_EVENT_FLOOR_DB = -80
_EVENT_RISE_DB = 20
_BLOCK_S = 0.05
_FADE_S = 0.05


def without_dead_tail(audio: Audio, sample_rate: int, *, keep: int) -> Audio:
    """The first `keep` frames stay as they are, and so does all that is audible: the fade comes after both."""
    fade = round(_FADE_S * sample_rate)
    stop = max(keep, audible_frames(audio, sample_rate)) + fade
    if stop >= len(audio):
        return audio
    kept = audio[:stop].copy()
    kept[-fade:] *= fade_out_curve(fade)
    return kept


def audible_frames(audio: Audio, sample_rate: int) -> int:
    """Up to the last that is audible in any channel. A faint event counts if it rises out of the quiet before it."""
    levels = np.abs(audio).max(axis=1)
    peak = float(levels.max(initial=0))
    if not peak:
        return len(audio)
    end = _after_last(levels > peak * db_to_gain(INAUDIBLE_DB))
    if end == len(audio):
        return end
    floor = peak * db_to_gain(_EVENT_FLOOR_DB)
    blocks = np.maximum.reduceat(levels, np.arange(end, len(levels), round(_BLOCK_S * sample_rate)))
    rises = blocks > np.minimum.accumulate(blocks) * db_to_gain(_EVENT_RISE_DB)
    return _after_last(levels > floor) if (rises & (blocks > floor)).any() else end


def _after_last(found: np.ndarray) -> int:
    return len(found) - int(found[::-1].argmax())
