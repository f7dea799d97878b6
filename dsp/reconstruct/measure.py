"""Measures a sound's modes and the envelopes of its noise bands. No phase is kept, so no waveform is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage, signal

from ..synth.parts import RATE, faded, fast_size, frames_in

_MOST_MODES = 96
_MODE_OVER_NOISE = 20
"""In power, over the median nearby. A bin of plain noise is this high about once in a million."""
_WEAKEST_MODE = 1e-6
_EDGE_S = 0.1


@dataclass(frozen=True)
class Partials:
    hz: np.ndarray
    power: np.ndarray
    """Partials by mid and side by time."""


@dataclass(frozen=True)
class ReferenceMeasures:
    time_s: np.ndarray
    bands: Partials
    modes: Partials


def measure(sound: np.ndarray, *, modes: bool = True) -> ReferenceMeasures:
    """`sound` is mid and side at the synthesiser's rate. Time is finest at its start."""
    frames = sound.shape[1]
    sound = faded(sound.copy(), min(0.2, 240 / frames))
    cells = _cells(frames)
    widths = np.diff(cells, append=frames)
    size = fast_size(frames + 2 * frames_in(_EDGE_S))
    spectrum = np.asarray(fft.rfft(sound if sound[1].any() else sound[:1], size))
    band_hz = _band_centres()
    bands = _band_powers(spectrum, band_hz, size, cells, frames)
    mode_hz, energies = _take_modes(spectrum, size) if modes else (np.zeros(0), np.zeros((0, 2)))
    if len(mode_hz):
        # Taking a mode out leaves a notch that rings, so what is left is never let above what was there.
        bands = np.minimum(bands, _band_powers(spectrum, band_hz, size, cells, frames))
    # The bass bands' filters ring on after a short thud, where the sound itself has gone quiet.
    most = ndimage.maximum_filter1d(np.square(sound).sum(0), frames_in(0.02))[cells]
    bands *= np.minimum(1, most / (bands.sum((0, 1)) + 1e-30))
    tracks = _tracks(sound, mode_hz, cells)
    tracks /= (tracks @ widths)[:, None] + 1e-30
    ringing = Partials(mode_hz, energies[:, :, None] * tracks[:, None])
    return ReferenceMeasures((cells + widths / 2) / RATE, Partials(band_hz, bands), ringing)


def band_signals(spectrum: np.ndarray, centres_hz: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """The analytic signal of each band. The bands overlap, and their powers sum to the whole."""
    hz = np.fft.rfftfreq(size, 1 / RATE)
    corners = np.r_[centres_hz[0] / 6, centres_hz, centres_hz[-1] * 1.15]
    for index in range(len(centres_hz)):
        low, high = np.searchsorted(hz, corners[[index, index + 2]])
        band = np.zeros((len(spectrum), size), np.complex64)
        height = np.interp(hz[low:high], corners[index : index + 3], [0, 1, 0])
        band[:, low:high] = 2 * spectrum[:, low:high] * np.sin(np.pi / 2 * np.sin(np.pi / 2 * height) ** 2)
        yield np.asarray(fft.ifft(band, overwrite_x=True))


def _band_powers(spectrum: np.ndarray, band_hz: np.ndarray, size: int, cells: np.ndarray, frames: int) -> np.ndarray:
    powers = np.zeros((len(band_hz), 2, len(cells)))
    edge = frames_in(_EDGE_S)
    for row, band in zip(powers, band_signals(spectrum, band_hz, size), strict=True):
        power = np.square(np.abs(band)) / 2
        inside = np.add.reduceat(power[:, :frames], cells, axis=1, dtype=np.float64)
        # A band's filter spreads an attack to before the start. That energy belongs to the attack.
        early = inside * np.exp(-cells / (0.3 * edge))
        row[: len(band)] = inside + early * (power[:, -edge:].sum(1) / (early.sum(1) + 1e-30))[:, None]
    return powers / np.diff(cells, append=frames)


def _band_centres() -> np.ndarray:
    """A third of an octave apart, and wider in the bass, where a narrow band could not follow an attack."""
    centres = [32.0]
    while centres[-1] < 17_000:
        centres.append(max(centres[-1] + 30, centres[-1] * 2 ** (1 / 3)))
    return np.array(centres)


def _cells(frames: int) -> np.ndarray:
    starts = [0]
    while (following := starts[-1] + min(480, max(48, starts[-1] // 12))) < frames - 24:
        starts.append(following)
    return np.array(starts)


def _take_modes(spectrum: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The modes' frequencies, and their energies in mid and side. The spectrum is left with the noise under them."""
    hz = np.fft.rfftfreq(size, 1 / RATE)
    both = np.square(np.abs(spectrum), dtype=np.float64)
    power = both.sum(0)
    grid = np.geomspace(20, 20_000, 90)
    reach = np.maximum(0.18 * grid, 90)
    spans = np.searchsorted(hz, np.stack([grid - reach, grid + reach], axis=1))
    noise = np.interp(hz, grid, [np.median(power[low:high]) for low, high in spans]) + 1e-30
    least = np.maximum(_MODE_OVER_NOISE * noise, _WEAKEST_MODE * power.max())
    peaks = signal.find_peaks(power, height=least, distance=max(1, round(5 * size / RATE)))[0]
    peaks = peaks[(hz[peaks] > 25) & (hz[peaks] < 18_000)]
    peaks = np.sort(peaks[np.argsort(-power[peaks] * hz[peaks] ** 0.5)[:_MOST_MODES]])
    fences = np.r_[0, (peaks[1:] + peaks[:-1]) // 2, len(hz)]
    energies = np.zeros((len(peaks), 2))
    quiet = np.r_[0, np.flatnonzero(power < 1.5 * noise), len(hz)]
    for index, after in enumerate(np.searchsorted(quiet, peaks)):
        own = slice(max(fences[index], quiet[after - 1]), min(fences[index + 1], quiet[after]))
        left = np.minimum(1, noise[own] / (power[own] + 1e-30))
        energies[index, : len(both)] = both[:, own] @ (1 - left) * 2 / size
        spectrum[:, own] *= np.sqrt(left)
    return hz[peaks], energies


def _tracks(sound: np.ndarray, mode_hz: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Each mode's power in time. The window looks only ahead, which keeps an attack sharp and a decay true."""
    so_far = np.cumsum(np.square(sound).sum(0), dtype=np.float64)
    length = int(np.clip(np.searchsorted(so_far, 0.999 * so_far[-1]) // 8, 1200, 4096))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(sound, ((0, 0), (0, length))), length, axis=1)[:, cells]
    probes = np.hanning(length)[:, None] * np.exp(2j * np.pi * np.outer(np.arange(length) / RATE, mode_hz))
    return np.square(np.abs(windows @ probes.astype(np.complex64)), dtype=np.float64).sum(0).T
