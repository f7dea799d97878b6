"""Reads the level at which old sound plays under other sound, frame by frame.

A bin that nothing covers has the old sound's phase, and votes for its own change of level. The other votes cancel.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...dsp.compiled import kernel
from .buried import Spectra, laid_over, middle_hops
from .track import Flags, Track, Values

LOWEST_DB = -40
STEPS = 60
_BLUR_DB = 1.5
_FEW_VOTES = 8.0
_LEAST_VOTE = 0.2


def level_scores(old: Track, new: Track, start: int, known: Flags, shift: float) -> Values:
    """By frame and step of 1 dB, the evidence for that level against the `known` frames'. The arguments are `hear`'s.

    It is 0 where sound at that level would be buried, and negative where it would be heard and is not.
    """
    here, there, bounds = laid_over(old, new, start, known, shift)
    hops = middle_hops(bounds)
    votes, counts = gaussian_filter1d(_votes(here, there), _BLUR_DB, mode="constant")
    scores = 2 * (votes - _LEAST_VOTE * counts) / np.sqrt(counts + _FEW_VOTES)
    earlier = hops.astype(np.int64).clip(0, len(scores) - 2)
    part = (hops - earlier).clip(0, 1).astype(np.float32)[:, None]
    return scores[earlier] * (1 - part) + scores[earlier + 1] * part


@kernel("reassoc", "contract", "arcp", "afn", "nnan")
def _votes(here: Spectra, there: Spectra) -> Values:
    """Their sum and their number, by spectrum and level."""
    votes = np.zeros((2, len(here), STEPS), np.float32)
    for hop in range(len(here)):
        for at in range(here.shape[1]):
            new, old = here[hop, at], there[hop, at]
            new_power = new.real**2 + new.imag**2 + np.float32(1)
            old_power = old.real**2 + old.imag**2 + np.float32(1)
            step = int(10 * np.log10(new_power / old_power) - LOWEST_DB + 0.5)
            if 0 < step < STEPS:
                cosine = (new.real * old.real + new.imag * old.imag) / np.sqrt(new_power * old_power)
                votes[0, hop, step] += cosine + 0.6 * (2 * cosine**2 - 1) + 0.4 * cosine * (4 * cosine**2 - 3)
                votes[1, hop, step] += 1
    return votes
