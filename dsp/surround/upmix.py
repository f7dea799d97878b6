"""Spreads a stereo sound over a surround layout."""

from ...schema.layouts import Layout
from ..audio import Audio, silence
from ..filters import low_pass


def upmix(audio: Audio, sample_rate: int, layout: Layout) -> Audio:
    spread = silence(len(audio), len(layout.channels))
    middle = audio.mean(1)
    spread[:, :2] = 0.8 * audio - 0.3 * middle[:, None]
    spread[:, 2] = 0.3 * 2**0.5 * middle
    spread[:, 3] = 0.1 * low_pass(middle, sample_rate, 120, order=4)
    spread[:, -2:] = 0.2 * 2**0.5 * audio
    return spread
