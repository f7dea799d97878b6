"""Listens for quiet old sound under loud new sound, at a shift that is known already.

It resolves finer in frequency than the first comparison. A bin counts in full only where the old sound is as loud as
the new, so that the gaps between the music's notes decide.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from ..fingerprint import Guide
from .track import Flags, Indices, Track, Values

_WINDOW = 1024
_OVERLAP = 4
_HOP = _WINDOW // _OVERLAP
_HANN = (np.sin(np.pi * np.arange(_WINDOW) / _WINDOW) ** 2).astype(np.float32)
_BAND_EDGES = np.array([3, 8, 14, 22, 34, 50, 72, 100, 136, 180, 230, 285, 340, 400, 460])
"""Narrow at the low end, where an EQ turns the phase most."""
_BINS = slice(_BAND_EDGES[0], _BAND_EDGES[-1])
_SILENT_POWER = 100
_MOST_DB = 50
_BLUR_DB = 3.0
_FEW_VOTES = 2.0
_DECOYS = (-211, -149, -97, -59, -31, 37, 67, 103, 157, 223)
"""Wrong shifts in samples, which show how well this sound fits by chance. A held note fits well at many."""
_DECOY_FRAMES = 5
_LASTING_FRAMES = 3
_WHITE_GAIN = np.float32(15)
_MOST_KNOWN_HOPS = 100
_LOST_RATIO = 4
_LOST_SHARE = 0.12
"""If so many of the known bins were far louder before, the old guide had sound of its own, such as other music."""

Spectra = NDArray[np.complex64]


@dataclass(frozen=True, eq=False)
class Hearing:
    """Each array has a value for each of some new frames."""

    found: Values
    """The product of the old sound and the new."""
    expected: Values
    """What that would be if the old sound were there as it is in the known frames."""
    likely: Values
    """The same, without what seems to be the old guide's own music. That hides a fade too, so it only weighs frames."""
    spread: Values
    """How far chance moves it."""


def hear(old: Track, new: Track, start: int, known: Flags, shift: float) -> Hearing:
    """For as many new frames from `start` on as `known` has. That marks those which surely have `shift`, in samples."""
    here, there, bounds = laid_over(old, new, start, known, shift)
    around = _known_hops(bounds, known)
    here_power, there_power = _power(here), _power(there)
    louder = np.maximum(here_power, there_power)
    balance = (there_power / here_power) ** np.float32(0.25)
    new_sound, old_sound = _sound(here * (balance / np.sqrt(louder))), _sound(there / (balance * np.sqrt(louder)))
    there /= np.sqrt(louder)

    def products(one: Values, other: Values, lag: int = 0) -> Values:
        return _by_frame(one[bounds[0] : bounds[-1]] * other[bounds[0] - lag : bounds[-1] - lag], bounds)

    spread = np.sqrt(products(new_sound**2, old_sound**2)) + 1e-10
    decoys = np.array([products(new_sound, old_sound, lag) for lag in _DECOYS]) / spread
    lasting = uniform_filter1d(decoys, _LASTING_FRAMES) ** 2 * _LASTING_FRAMES
    spread *= np.sqrt(uniform_filter1d(np.maximum(lasting.mean(0), (decoys**2).mean(0)), _DECOY_FRAMES).clip(1))
    found = products(new_sound, old_sound)

    def as_known(spectra: Spectra) -> Values:
        sound = _sound(spectra)
        whole = products(sound, sound)
        return whole * np.clip(found[known].sum() / (whole[known].sum() + 1e-10), 0.05, 1)

    expected = as_known(there)
    lost = there_power > _LOST_RATIO * here_power
    if lost[around].sum() <= _LOST_SHARE * lost[around].size:
        return Hearing(found, expected, expected, spread)
    there[lost] = 0
    return Hearing(found, expected, as_known(there), spread)


def laid_over(old: Track, new: Track, start: int, known: Flags, shift: float) -> tuple[Spectra, Spectra, Indices]:
    """The new spectra; the old ones with the new level and phase; and the frames' bounds from the first window on."""
    first = int(new.bounds[start]) - _WINDOW // 2
    bounds = new.bounds[start : start + len(known) + 1] - first
    hops = int(bounds[-1]) // _HOP + 1
    here = _spectra(new.samples, first, hops)
    there = _spectra(old.samples, first - round(shift), hops)
    turns = (shift - round(shift)) * np.arange(_BINS.start, _BINS.stop) / _WINDOW
    there *= np.exp(-2j * np.pi * turns).astype(np.complex64)
    around = _known_hops(bounds, known)
    there *= _gains(there[around], here[around])
    return here, there, bounds


def middle_hops(bounds: Indices) -> Values:
    """Where the middle of each frame lies among the spectra."""
    return ((bounds[:-1] + bounds[1:]) / 2 - _WINDOW / 2) / _HOP


def _known_hops(bounds: Indices, known: Flags) -> Indices:
    hops = np.unique(bounds[:-1][known] // _HOP)
    return hops[:: 2 + len(hops) // _MOST_KNOWN_HOPS]


def whitened(guide: Guide, start: int, stop: int) -> Values:
    """The samples `[start, stop)` with every bin at one level, and an RMS of about 1."""
    spectra = _spectra(guide, start - _WINDOW, (stop - start + _WINDOW) // _HOP + 1)
    spectra /= np.sqrt(_power(spectra))
    return _sound(spectra)[_WINDOW : _WINDOW + stop - start] * _WHITE_GAIN


def _by_frame(samples: Values, bounds: Indices) -> Values:
    return np.add.reduceat(samples, bounds[:-1] - bounds[0])


def _spectra(guide: Guide, first: int, hops: int) -> Spectra:
    """The first window starts at sample `first`."""
    samples = np.zeros((hops - 1) * _HOP + _WINDOW, np.float32)
    part = guide[max(first, 0) : max(first + len(samples), 0)]
    samples[max(-first, 0) :][: len(part)] = part
    return np.asarray(fft.rfft(sliding_window_view(samples, _WINDOW)[::_HOP] * _HANN))[:, _BINS]


def _sound(spectra: Spectra) -> Values:
    whole = np.zeros((len(spectra), _WINDOW // 2 + 1), np.complex64)
    whole[:, _BINS] = spectra
    windows = (np.asarray(fft.irfft(whole)) * _HANN).reshape(-1, _OVERLAP, _HOP)
    sound = np.zeros((len(spectra) + _OVERLAP - 1, _HOP), np.float32)
    for part in range(_OVERLAP):
        sound[part : part + len(spectra)] += windows[:, part]
    return sound.ravel()


def _power(spectra: Spectra) -> Values:
    return spectra.real**2 + spectra.imag**2 + _SILENT_POWER


def _gains(there: Spectra, here: Spectra) -> Spectra:
    """For each bin, the level and phase that turn the old sound into the new.

    Each bin votes for its own level, with its phase. The votes of other sound cancel, however loud it is.
    """
    bands = np.repeat(np.arange(len(_BAND_EDGES) - 1), np.diff(_BAND_EDGES))
    here_power, there_power = _power(here), _power(there)
    votes = (here * there.conj() / np.sqrt(here_power * there_power)).ravel()
    steps = np.rint(10 * np.log10(here_power / there_power)).astype(int).clip(-_MOST_DB, _MOST_DB) + _MOST_DB
    votes[steps.ravel() % (2 * _MOST_DB) == 0] = 0
    shape = (len(_BAND_EDGES) - 1, 2 * _MOST_DB + 1)
    cells = (bands * shape[1] + steps).ravel()
    real, imaginary, counts = (
        gaussian_filter1d(np.bincount(cells, part, shape[0] * shape[1]).reshape(shape), _BLUR_DB)
        for part in (votes.real, votes.imag, np.abs(votes))
    )
    scores = np.hypot(real, imaginary) / np.sqrt(counts + _FEW_VOTES)
    best = np.arange(shape[0]), scores.argmax(1)
    gains = 10 ** ((best[1] - _MOST_DB) / 20) * np.exp(1j * np.arctan2(imaginary[best], real[best]))
    return gains.astype(np.complex64)[bands]
