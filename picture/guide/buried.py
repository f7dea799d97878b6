"""Listens for quiet old sound under loud new sound, at a shift that is known already.

It resolves finer in frequency than the first comparison, and trusts only the bins in which the old sound can show.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from ..fingerprint import Guide
from .track import HOP, Flags, Track

_WINDOW = 768
_HANN = np.hanning(_WINDOW).astype(np.float32)
_BINS = slice(8, 344)
_BANDS = 14
_SPAN_S = 0.25
_LEAST_SCORE = 3.0
_MOST_SCORE = 3.5
"""For one hop, so that a loud edge cannot vouch for the frames beside it."""
_DECOYS = (-29, -11, 7, 19)
"""Wrong shifts in hops, which show how well this sound fits by chance."""

Spectra = NDArray[np.complex64]


def heard_under(old: Track, new: Track, start: int, known: Flags, shift: float) -> Flags:
    """For as many new frames from `start` on as `known` has. That marks those which surely have `shift`, in samples."""
    bounds = new.bounds[start : start + len(known) + 1]
    first = int(bounds[0])
    hops = (int(bounds[-1]) - first) // HOP + 1
    here = _spectra(new.samples, first, hops)
    there = _spectra(old.samples, first - round(shift), hops)
    there *= np.exp(-2j * np.pi * (shift - round(shift)) * np.arange(_BINS.start, _BINS.stop) / _WINDOW)
    edges = (bounds - first) // HOP
    around = np.flatnonzero(np.repeat(known, np.diff(edges)))
    there *= _gains(there[around], here[around])

    here_power, there_power = _power(here), _power(there)

    def scores(hops_off: int) -> NDArray[np.float32]:
        weights = 1 / np.maximum(here_power, np.roll(there_power, hops_off, 0))
        spread = np.sqrt((weights**2 * here_power * np.roll(there_power, hops_off, 0)).sum(1))
        return (weights * (here * np.roll(there, hops_off, 0).conj()).real).sum(1) / (spread + 1e-9)

    span = round(new.frames_in(_SPAN_S) * new.frame_samples / HOP)
    by_chance = np.array([scores(hops_off) for hops_off in _DECOYS])
    lasting = uniform_filter1d(np.minimum(scores(0), _MOST_SCORE * by_chance.std()), span)
    unheard = lasting <= _LEAST_SCORE * uniform_filter1d(by_chance, span).std()
    near_unheard = np.convolve(unheard, np.ones(span + 1))[span // 2 :][:hops] > 0
    return ~near_unheard[(edges[:-1] + edges[1:]) // 2]


def _spectra(guide: Guide, first: int, hops: int) -> Spectra:
    start = first - _WINDOW // 2
    samples = np.zeros((hops - 1) * HOP + _WINDOW, np.float32)
    part = guide[max(start, 0) : max(start + len(samples), 0)]
    samples[max(-start, 0) :][: len(part)] = part
    return np.asarray(fft.rfft(sliding_window_view(samples, _WINDOW)[::HOP] * _HANN))[:, _BINS]


def _power(spectra: Spectra) -> NDArray[np.float32]:
    return uniform_filter1d(spectra.real**2 + spectra.imag**2, 3).clip(0) + 100


def _gains(there: Spectra, here: Spectra) -> Spectra:
    """For each bin, the level and phase that turn the old sound into the new."""
    weights = 1 / (_power(here) + 0.1 * _power(there))
    products = (weights * here * there.conj()).sum(0).reshape(_BANDS, -1).sum(1)
    powers = (weights * _power(there)).sum(0).reshape(_BANDS, -1).sum(1)
    return np.repeat(products / (powers + 1e-9), there.shape[1] // _BANDS)
