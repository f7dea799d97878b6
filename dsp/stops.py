"""Starts and stops a sound dead, without a click."""

import numpy as np

from .audio import Audio, sample_peak
from .fades import fade_out_curve

STOP_S = 0.012
"""Half a period of a 40 Hz sub, and less than a frame at 60 fps."""
_ATTACK_RISE = 1.5
"""A sound whose peak rises this much across its sync point strikes there."""


def bounded(
    audio: Audio, sample_rate: int, *, sync: int, start: int | None, stop: int | None, strikes: bool
) -> tuple[Audio, int]:
    """The frames `[start, stop)`, faded inside each edge that cuts the sound, and the frame that `sync` now is.

    Either edge may lie outside the audio. Silence reaches to a sync point that is outside what is kept. The fade-in
    ends before an attack on the sync point; `strikes` says that one is known to be there.
    """
    first = min(max(start or 0, 0), len(audio))
    last = len(audio) if stop is None else max(min(stop, len(audio)), first)
    kept = audio[first:last].copy()
    longest = min(round(STOP_S * sample_rate), len(kept) // 2)
    if not len(kept):
        return np.zeros((1, audio.shape[1]), np.float32), 0
    # An edge on the sound's own first or last frame is faded too, if it begins or ends with a step.
    if start is not None and (start > 0 or (start == 0 and kept[0].any())):
        spares_attack = sync >= first and (strikes or _rises_at(audio, sync, longest))
        fade = min(longest, sync - first) if spares_attack else longest
        kept[:fade] *= fade_out_curve(fade)[::-1]
    if stop is not None and (stop < len(audio) or (stop == len(audio) and kept[-1].any())):
        kept[len(kept) - longest :] *= fade_out_curve(longest)
    before = max(0, first - sync)
    after = max(0, sync - last)
    return np.pad(kept, ((before, after), (0, 0))) if before or after else kept, sync - first + before


def _rises_at(audio: Audio, frame: int, reach: int) -> bool:
    before = audio[max(0, frame - 2 * reach) : frame]
    after = audio[frame : frame + 2 * reach]
    return bool(len(after)) and (not len(before) or sample_peak(after) > _ATTACK_RISE * sample_peak(before))
