"""Spreads a stereo sound over a surround layout, so that its fold-down is close to the sound itself.

The surrounds get the sound turned by a quarter of a cycle, forwards in some bands and backwards in others. That
decorrelates them from the front and from each other. A quarter turn adds to the front by power at every frequency,
so the fold-down has no comb. Nothing is delayed, and the surrounds are silent during a strike.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from ...schema.layouts import Layout
from ..audio import Audio, silence
from ..filters import high_pass
from .curves import at_frames, blocks
from .speakers import CENTRE, FRONT, LFE, surround_pairs
from .steering import Steering

LFE_HZ = 120
_AROUND_FROM_HZ = 200
_MOST_AROUND = 0.45
"""The surrounds' share of a tail's power."""
_DEBRIS_AROUND = 0.8
_DEBRIS_LIFT = 1.15
"""It makes up for some of the 3 dB that a fold-down takes from the surrounds."""
_TO_CENTRE = 0.5
_FROM_SIDES = 0.24
"""Three speakers that play one signal add by power on a meter, and by amplitude in a fold-down. With these two gains,
a mono strike reads 0.8 dB low on the meter and folds down 0.9 dB high."""
_CENTRE_FROM_HZ = 150
_LFE_GAIN = 10 ** (-10 / 20)
"""A cinema plays the LFE 10 dB louder than the other channels."""
_LFE_SLOPE = 8
"""48 dB an octave."""
_TURNS = (0.3, 0.41)
_HANDOVERS = 0.23
"""Cycles for each root of a hertz: of the turn's direction on each side, and between the sides and the rears."""
_TO_SIDES = 0.75
"""It gives the sides about four fifths of the bands, since they are the surrounds of 5.1 too."""
_MARGIN_S = 0.2
"""Each block is worked out with this much of its neighbours, in which the filters ring out."""


class _Responses(NamedTuple):
    around: np.ndarray
    """By pair, side and frequency."""
    taken: np.ndarray
    """By side and frequency: the power that `around` has."""
    lfe: np.ndarray


def upmix(audio: Audio, sample_rate: int, layout: Layout, steering: Steering, debris: Audio | None = None) -> Audio:
    """Stereo in, and as many frames in the layout's channels out. `debris` is a part of `audio`, if that is known."""
    spread = silence(len(audio), len(layout.channels))
    margin = round(_MARGIN_S * sample_rate)
    for start, stop in blocks(len(audio)):
        span = slice(max(0, start - margin), min(len(audio), stop + margin))
        block = _spread(audio[span], None if debris is None else debris[span], sample_rate, layout, steering, span)
        spread[start:stop] = block[:, start - span.start : stop - span.start].T
    return spread


def _spread(
    audio: Audio, debris: Audio | None, sample_rate: int, layout: Layout, steering: Steering, span: slice
) -> np.ndarray:
    """A span of the sound, as channels by frames."""
    size = 1 << (len(audio) + round(_MARGIN_S * sample_rate)).bit_length()
    pairs = surround_pairs(layout)
    responses = _responses(size, sample_rate, len(pairs))

    def gain(curve: np.ndarray) -> np.ndarray:
        return at_frames(curve, sample_rate, span.start, span.stop)

    def played(spectrum: np.ndarray) -> np.ndarray:
        return np.asarray(fft.irfft(spectrum, size))[..., : len(audio)]

    block = np.zeros((len(layout.channels), len(audio)), np.float32)
    block[FRONT] = audio.T
    sounding = gain(steering.sounding)
    sub = np.asarray(fft.rfft(block[FRONT].mean(0) * gain(steering.lfe) * sounding, size))
    block[LFE] = played(sub * responses.lfe) * sounding

    parts = [(audio if debris is None else audio - debris, _MOST_AROUND * gain(steering.around), 1.0)]
    if debris is not None:
        parts.append((debris, _DEBRIS_AROUND * gain(steering.debris_around), _DEBRIS_LIFT))
    for part, share, lift in parts:
        spectra = np.asarray(fft.rfft(part.T, size))
        for pair, response in zip(pairs, responses.around, strict=True):
            block[pair] += lift * np.sqrt(share) * played(spectra * response)
        block[FRONT] -= (1 - np.sqrt(1 - share)) * played(spectra * responses.taken)

    middle = gain(steering.centre) * high_pass(block[FRONT].mean(0), sample_rate, _CENTRE_FROM_HZ, order=1)
    block[FRONT] -= _FROM_SIDES * middle
    block[CENTRE] = _TO_CENTRE * middle
    return block


@lru_cache(8)
def _responses(size: int, sample_rate: int, pairs: int) -> _Responses:
    hz = np.fft.rfftfreq(size, 1 / sample_rate)
    above_bass = np.sin(np.pi / 2 * np.clip(hz / _AROUND_FROM_HZ - 0.5, 0, 1)) ** 2
    turns = np.array([_alternating(hz, cycles) * above_bass for cycles in _TURNS])
    # Sides and rears take different bands, because two turns of one band could cancel in the fold-down.
    to_rears = np.pi / 4 * (1 + _alternating(hz, _HANDOVERS, _TO_SIDES)) * (pairs - 1)
    around = np.array([1j * turns * np.cos(to_rears), 1j * turns * np.sin(to_rears)][:pairs], np.complex64)
    lfe = _LFE_GAIN / (1 + (hz / LFE_HZ) ** _LFE_SLOPE)
    return _Responses(around, (turns**2).astype(np.float32), lfe.astype(np.float32))


def _alternating(hz: np.ndarray, cycles: float, bias: float = 0) -> np.ndarray:
    """1 and -1 in turn, in bands that widen with frequency and have soft edges. `bias` widens those of -1."""
    return np.tanh(4 * (np.sin(2 * np.pi * cycles * np.sqrt(hz)) - bias)) / np.tanh(4)
