"""A guide made fit to compare: its sound with every band at one level, its loudness, and its spectral peaks."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from ...dsp.compiled import kernel
from ..fingerprint import GUIDE_RATE, Guide

HOP = 128
WHITE_RMS = 40
_WINDOW = 2 * HOP
_LOW_BIN = 3
_HIGH_BIN = 115
_BANDS = 7
_CHUNK_HOPS = 1024
_PEAK_HOPS = 3
_PEAK_BINS = 4
_SILENT_POWER = 30.0
"""In a bin. The rounding of 16 bits leaves 8."""
_DEEPEST = 1e-7
"""Of a window's power. What lies further down may have leaked from the loud bins."""
_CLIP = 2.5 * WHITE_RMS
_FAINT_DB = 35
_SILENT_DB = 42
_HANN = (np.sin(np.pi * np.arange(_WINDOW) / _WINDOW) ** 2).astype(np.float32)
_TAPER = np.sqrt(_HANN) * np.float32(WHITE_RMS * 24)

White = NDArray[np.int8]
Values = NDArray[np.floating]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Track:
    fps: Fraction
    samples: Guide
    white: White
    """Sample for sample. Levels and EQ are gone, and a loud tone counts no more than any other band."""
    bounds: Indices
    """The first sample of each frame, and the end of the last."""
    level_db: Values
    """For each frame, the mean of its bands' levels."""
    faint: Flags
    """Frames that are silent, or far below the rest."""
    peak_hops: Values
    peak_bins: NDArray[np.uint8]

    @property
    def frames(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def frame_samples(self) -> float:
        return float(GUIDE_RATE / self.fps)

    def frames_in(self, seconds: float) -> int:
        return max(1, round(seconds * GUIDE_RATE / self.frame_samples))


def prepare(guide: Guide, fps: Fraction) -> Track:
    """The guide is read a few seconds at a time."""
    hops = len(guide) // HOP + 2
    white = np.zeros(hops * HOP, np.int8)
    powers = np.zeros((hops, _BANDS), np.float32)
    peak_hops = []
    peak_bins = []
    for first in range(0, hops, _CHUNK_HOPS):
        count = min(_CHUNK_HOPS, hops - first)
        spectra = _spectra(guide, first - _PEAK_HOPS, first + count + _PEAK_HOPS)
        power = _flatten(spectra.view(np.float32), powers[first : first + count])
        times, bins = _peaks(power)
        peak_hops.append(times + np.float32(first - _PEAK_HOPS))
        peak_bins.append(bins)
        _overlap(np.asarray(fft.irfft(spectra[_PEAK_HOPS:])), _TAPER, white[first * HOP : (first + count) * HOP])
    frames = round(len(guide) * fps / GUIDE_RATE)
    bounds = np.minimum(np.rint(np.arange(frames + 1) * float(GUIDE_RATE / fps)).astype(np.int64), len(guide))
    by_frame = _by_frame(powers, bounds) + 1
    total_db = 10 * np.log10(by_frame.sum(1))
    sounding_db = total_db[total_db > _SILENT_DB]
    loud_db = np.percentile(sounding_db, 80) if len(sounding_db) else 0
    return Track(
        fps,
        guide,
        white[: len(guide)],
        bounds,
        10 * np.log10(by_frame).mean(1),
        total_db < max(_SILENT_DB, loud_db - _FAINT_DB),
        np.concatenate(peak_hops),
        np.concatenate(peak_bins),
    )


def _spectra(guide: Guide, first_hop: int, stop_hop: int) -> NDArray[np.complex64]:
    """The window of hop `n` has its middle at sample `n * HOP`."""
    start = (first_hop - 1) * HOP
    samples = np.zeros(stop_hop * HOP - start, np.float32)
    part = guide[max(start, 0) : stop_hop * HOP]
    samples[max(-start, 0) :][: len(part)] = part
    return np.asarray(fft.rfft(sliding_window_view(samples, _WINDOW)[::HOP] * _HANN))


def _by_frame(powers: Values, bounds: Indices) -> Values:
    """The mean over the hops whose middle is in each frame."""
    starts = -(-bounds // HOP)
    return np.add.reduceat(powers, starts)[:-1] / np.maximum(np.diff(starts), 1).astype(np.float32)[:, None]


@kernel("reassoc", "contract", "arcp", "afn", "nnan")
def _flatten(spectra: Values, bands: Values) -> Values:
    """Divides each bin, a pair of columns, by the level around it. Fills `bands`, and returns the power as it was."""
    power = np.empty((len(spectra), HOP + 1), np.float32)
    gains = np.zeros(HOP + 1, np.float32)
    width = (_HIGH_BIN - _LOW_BIN) // _BANDS
    for hop in range(len(spectra)):
        row = spectra[hop]
        here = power[hop]
        total = np.float32(0)
        for at in range(HOP + 1):
            here[at] = row[2 * at] * row[2 * at] + row[2 * at + 1] * row[2 * at + 1]
            total += here[at]
        floor = np.float32(3 * (_SILENT_POWER + _DEEPEST * total))
        for at in range(_LOW_BIN, _HIGH_BIN):
            gains[at] = (here[at - 1] + here[at] + here[at + 1] + floor) ** np.float32(-0.5)
        for at in range(HOP + 1):
            row[2 * at] *= gains[at]
            row[2 * at + 1] *= gains[at]
        if 0 <= hop - _PEAK_HOPS < len(bands):
            for band in range(_BANDS):
                total = np.float32(0)
                for at in range(width):
                    total += here[_LOW_BIN + band * width + at]
                bands[hop - _PEAK_HOPS, band] = total
    return power


@kernel("nnan", "nsz")
def _peaks(power: Values) -> tuple[Values, NDArray[np.uint8]]:
    """The cells that top all around them, hop by hop. Their time is interpolated, so the grid of hops matters less."""
    times = np.empty(power.size // _PEAK_BINS, np.float32)
    bins = np.empty(len(times), np.uint8)
    lasting = np.zeros(HOP + 1 + _PEAK_BINS, np.float32)
    tops = np.zeros(_HIGH_BIN, np.float32)
    count = 0
    for hop in range(_PEAK_HOPS, len(power) - _PEAK_HOPS):
        for at in range(HOP + 1):
            top = np.float32(4 * _SILENT_POWER)
            for other in range(2 * _PEAK_HOPS + 1):
                top = max(top, power[np.uint64(hop - _PEAK_HOPS + other), at])
            lasting[at + _PEAK_BINS] = top
        for at in range(_HIGH_BIN):
            top = np.float32(0)
            for other in range(2 * _PEAK_BINS + 1):
                top = max(top, lasting[at + other])
            tops[at] = top
        for at in range(_LOW_BIN, _HIGH_BIN):
            if power[hop, at] >= tops[at] and count < len(times):
                rise = np.log(power[hop, at] / (power[hop - 1, at] + 1))
                fall = np.log(power[hop, at] / (power[hop + 1, at] + 1))
                times[count] = hop + 0.5 * (rise - fall) / (abs(rise) + abs(fall) + 1e-3)
                bins[count] = at
                count += 1
    return times[:count].copy(), bins[:count].copy()


@kernel("contract", "nnan", "nsz")
def _overlap(windows: Values, taper: Values, white: White) -> None:
    """Clipping keeps one click from matching any other."""
    for hop in range(len(white) // HOP):
        fading = windows[hop, HOP:]
        rising = windows[hop + 1]
        out = white[hop * HOP :]
        for at in range(HOP):
            value = fading[at] * taper[HOP + at] + rising[at] * taper[at]
            out[at] = np.int32(np.rint(min(max(value, np.float32(-_CLIP)), np.float32(_CLIP))))
