"""Which rate of repetition is the beat, and exactly how fast it is."""

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from .attacks import RATE

_BPMS = np.geomspace(50, 210, 1500)
_USUAL_BPM = 115
_USUAL_OCTAVES = 1.0
_BARS = ((1, 2, 4, 8), (1, 2, 3, 6))
"""The beats after which music in two or four repeats itself, and music in three."""
_PHRASE_S = (2, 16)
_ACROSS_THE_PHRASE = 0.7
"""For a tempo at which the music's closest repetition is no whole number of beats, as with a dotted rhythm."""
_SEARCH = 0.015
_HARMONICS = (1, 2, 3, 4, 6, 8)


class Pulse(NamedTuple):
    bpm: float
    strength: float
    """How well the attacks repeat at its beats and bars, up to 1."""
    rival_bpm: float
    """The likeliest tempo that is not its half or its double."""
    lead: float
    """The share by which it beats the rival."""


def find_pulse(attacks: np.ndarray) -> Pulse:
    smooth = gaussian_filter1d(attacks, 0.008 * RATE)
    power = np.abs(np.asarray(fft.rfft(smooth, fft.next_fast_len(2 * len(smooth), real=True)))) ** 2
    repeats = np.asarray(fft.irfft(power))[: len(smooth)]
    repeats /= repeats[0] + 1e-20

    def after(beats: float) -> np.ndarray:
        return np.interp(beats * 60 * RATE / _BPMS, np.arange(len(repeats)), repeats, right=0)

    bars = np.max([np.sum([after(beats) for beats in bar], axis=0) for bar in _BARS], axis=0)
    strengths = (bars + np.maximum(after(1 / 2), after(1 / 3))) / 5
    scores = strengths * np.exp(-0.5 * (np.log2(_BPMS / _USUAL_BPM) / _USUAL_OCTAVES) ** 2)
    phrase = _PHRASE_S[0] * RATE + repeats[_PHRASE_S[0] * RATE : _PHRASE_S[1] * RATE].argmax()
    phrase_beats = phrase * _BPMS / (60 * RATE)
    scores *= np.where(np.abs(phrase_beats - np.rint(phrase_beats)) < 0.1, 1, _ACROSS_THE_PHRASE)
    best = scores.argmax()
    peaks = find_peaks(strengths)[0]
    octaves = np.log2(_BPMS[peaks] / _BPMS[best])
    rival = max(peaks[np.abs(octaves - np.rint(octaves)) > 0.04], key=lambda peak: scores[peak], default=0)
    lead = 1 - scores[rival] / max(scores[best], 1e-9)
    return Pulse(_exact_bpm(attacks, float(_BPMS[best])), float(strengths[best]), float(_BPMS[rival]), float(lead))


def _exact_bpm(attacks: np.ndarray, rough_bpm: float) -> float:
    """The rate at which the beats and their divisions stay in phase over the whole piece."""
    size = 1 << (8 * len(attacks)).bit_length()
    power = np.abs(np.asarray(fft.rfft(attacks, size))) ** 2
    bpm_a_bin = 60 * RATE / size
    bins = np.arange((1 - _SEARCH) * rough_bpm / bpm_a_bin, (1 + _SEARCH) * rough_bpm / bpm_a_bin, 1 / 24)
    sums = np.sum([np.interp(harmonic * bins, np.arange(len(power)), power) for harmonic in _HARMONICS], axis=0)
    return float(bins[sums.argmax()] * bpm_a_bin)
