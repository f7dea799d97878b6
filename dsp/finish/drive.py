"""Saturation, worked out at 176.4 kHz or more so that its harmonics do not fold back."""

import numpy as np
from scipy import fft

from ..audio import Audio
from ..fades import fade_out_curve
from .blocks import blocks_of

_LEAST_RATE = 176_400
_PASS_HZ = 18_000
_STOP_HZ = 21_000
_MARGIN_S = 0.25
"""Each block is worked out with this much of its neighbours, in which its edges ring out."""
_HARDEST = 6.0
_FULL_MAKE_UP = 3.2
"""It leaves peaks about 5 dB under full scale: the sound gets denser, and not simply louder."""


def drive(audio: Audio, sample_rate: int, amount: float) -> Audio:
    if not amount:
        return audio
    hardness = _HARDEST * max(amount, 1e-4) ** 0.7
    make_up = 1 + (_FULL_MAKE_UP - 1) * amount**1.2
    return saturate(audio, sample_rate, hardness) * np.float32(make_up)


def saturate(audio: Audio, sample_rate: int, hardness: float) -> Audio:
    """`tanh(hardness * x) / hardness`, with no delay. Only what the curve adds goes through the filters."""
    harmonics = np.empty_like(audio, np.float32)
    margin = round(_MARGIN_S * sample_rate)
    for start, stop in blocks_of(len(audio), sample_rate):
        first = max(0, start - margin)
        added = _harmonics(audio[first : stop + margin], sample_rate, hardness)
        harmonics[start:stop] = added[start - first : stop - first]
    harmonics[: int(np.argmax(audio.ravel() != 0)) // 2] = 0  # The filter's ringing must not come before the sound.
    harmonics[-64:] *= fade_out_curve(64)
    return np.ascontiguousarray(audio + harmonics, np.float32)


def _harmonics(audio: Audio, sample_rate: int, hardness: float) -> Audio:
    factor = max(2, -(-_LEAST_RATE // sample_rate))
    size = fft.next_fast_len(len(audio) + sample_rate // 50, real=True) or len(audio)
    fine = np.asarray(fft.irfft(fft.rfft(audio.T, size), factor * size)) * np.float32(factor * hardness)
    added = np.asarray(fft.rfft(np.tanh(fine) - fine))[:, : size // 2 + 1]
    edge = np.clip((_STOP_HZ - np.fft.rfftfreq(size, 1 / sample_rate)) / (_STOP_HZ - _PASS_HZ), 0, 1)
    added *= (np.sin(np.pi / 2 * edge) ** 2 / (factor * hardness)).astype(np.float32)
    return np.asarray(fft.irfft(added, size))[:, : len(audio)].T
