"""Fades and tail cuts."""

import numpy as np

from .audio import Audio

DEFAULT_FADE_S = 0.3
DECLICK_S = 0.002


def fade_out_curve(frames: int) -> Audio:
    """Half a cosine, as a column, from just under one down to exactly zero."""
    return (0.5 + 0.5 * np.cos(np.pi * np.arange(1, frames + 1) / max(frames, 1))).astype(np.float32)[:, None]


def cut_tail(audio: Audio, sample_rate: int, *, hit: int, max_tail_s: float | None, fade_out_s: float | None) -> Audio:
    """End the sound at most `max_tail_s` after `hit`. The fade takes at most half of the tail that is kept."""
    stop = len(audio) if max_tail_s is None else min(len(audio), hit + round(max_tail_s * sample_rate))
    if fade_out_s is None:
        fade_out_s = DEFAULT_FADE_S if stop < len(audio) else 0
    fade = min(round(fade_out_s * sample_rate), (stop - hit) // 2)
    audio = audio[:stop].copy()
    audio[stop - fade :] *= fade_out_curve(fade)
    return audio


def start_at(audio: Audio, sample_rate: int, hit: int, new_hit: int) -> Audio:
    """Put silence in front, or cut and de-click the lead-in, so that frame `hit` becomes frame `new_hit`."""
    if new_hit >= hit:
        return np.pad(audio, ((new_hit - hit, 0), (0, 0)))
    audio = audio[hit - new_hit :].copy()
    fade = min(new_hit, round(DECLICK_S * sample_rate))
    audio[:fade] *= fade_out_curve(fade)[::-1]
    return audio
