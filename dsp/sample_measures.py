"""Measures one file of a sample library."""

import numpy as np
from scipy import fft, ndimage

from ..schema.samples import SCAN_VERSION, SampleMeasures
from .audio import Audio, sample_peak
from .main_attack import doubt_about_hit
from .onset import find_attack

_HOP_S = 0.005
_SMOOTH_HOPS = 7
_SILENCE_DB = -60.0
_TAIL_DB = -40.0
_FULL_DB = -1.5
_NEXT_HIT_DB = -12.0
_NEXT_HIT_RISE_DB = 20.0
_NEXT_HIT_GAP_S = 0.25
"""Another hit comes this close to the first in level, out of a dip this deep, at least this long after the last."""
_LOW_HZ = 120
_WINDOW_S = 0.085
_MOST_WINDOWS = 16


def measure_sample(audio: Audio, sample_rate: int) -> SampleMeasures:
    """A silent or empty file has no hits, and zero for all but its length."""
    if not np.isfinite(peak := sample_peak(audio)):
        audio = np.nan_to_num(audio, posinf=0, neginf=0)
        peak = sample_peak(audio)
    if peak < 1e-9:
        zeros = dict.fromkeys(SampleMeasures.model_fields, 0)
        return SampleMeasures.model_validate(
            zeros | {"length_s": len(audio) / sample_rate, "scan_version": SCAN_VERSION}
        )
    if peak > 1e6:  # Its squares would overflow.
        audio = audio / np.float32(peak)
    hit, clear = find_attack(audio, sample_rate)
    hop = max(1, round(_HOP_S * sample_rate))
    energy = _hop_energy(audio, hop)
    at = hit // hop
    level = 10 * np.log10(np.maximum(ndimage.uniform_filter1d(energy, _SMOOTH_HOPS, mode="constant"), 1e-30))
    later = _later_hits(level, at)
    first = level[: later[0] if later else None]
    top = first[at:].max()
    sounding = np.flatnonzero(energy[: len(first)] >= energy[: len(first)].max() * 10 ** (_SILENCE_DB / 10))
    start, end = min(int(sounding[0]) * hop, hit), min(max(int(sounding[-1]), at) * hop + hop, len(audio))
    full = (at + int(np.argmax(first[at:] >= top + _FULL_DB))) * hop if clear else hit
    tail_end = min((int(np.flatnonzero(first >= top + _TAIL_DB)[-1]) + 1) * hop, end)
    brightness_hz, low_share = _colour(audio[start:end], sample_rate)
    return SampleMeasures(
        length_s=len(audio) / sample_rate,
        hit_s=hit / sample_rate,
        clear_attack=clear,
        full_s=min(max(full, hit), end) / sample_rate,
        start_s=start / sample_rate,
        end_s=end / sample_rate,
        hits=1 + len(later),
        tail_s=(tail_end - hit) / sample_rate,
        brightness_hz=brightness_hz,
        low_share=low_share,
        doubtful=doubt_about_hit(audio, sample_rate, hit) is not None,
        scan_version=SCAN_VERSION,
    )


def _later_hits(level: np.ndarray, hit: int) -> list[int]:
    """The last quiet hop ahead of each hit after the first, from the level of each hop in dB."""
    gap = round(_NEXT_HIT_GAP_S / _HOP_S)
    starts = []
    top = level[hit : hit + gap].max()
    level = np.maximum(level, top + _SILENCE_DB)
    at = hit + int(level[hit : hit + gap].argmax())
    while True:
        rest = level[at:]
        dip = np.minimum.accumulate(rest)
        risen = (rest >= top + _NEXT_HIT_DB) & (np.minimum(rest, top) >= dip + _NEXT_HIT_RISE_DB)
        if not risen.any():
            return starts
        up = int(risen.argmax())
        if at + up - hit >= gap:
            starts.append(at + int(np.flatnonzero(rest[:up] <= dip[up] + 6)[-1]))
            hit = at + up
        at += up


def _colour(audio: Audio, sample_rate: int) -> tuple[float, float]:
    """The centroid of the power spectrum, and the share of the power that is low end."""
    step = 1 << max(2, round(np.log2(_WINDOW_S * sample_rate / 2)))
    energy = np.pad(_hop_energy(audio, step), 1)
    energy = energy[:-1] + energy[1:]
    # A long sound is sampled at equal steps of its energy, so its cost is that of a short one.
    marks = np.searchsorted(np.cumsum(energy), (np.arange(_MOST_WINDOWS) + 0.5) / _MOST_WINDOWS * energy.sum())
    picked, counts = np.unique(marks, return_counts=True)
    windows = np.zeros((len(picked), audio.shape[1], 2 * step), np.float32)
    for window, index in zip(windows, picked, strict=True):
        piece = audio[max(0, index - 1) * step : (index + 1) * step].T
        window[:, (0 if index else step) :][:, : piece.shape[1]] = piece
    windows *= np.sin(np.linspace(0, np.pi, 2 * step, dtype=np.float32))
    power = np.square(np.abs(np.asarray(fft.rfft(windows))), dtype=np.float64).sum(1)
    power = (counts / (energy[picked] + 1e-30)) @ power
    hz = np.linspace(0, sample_rate / 2, step + 1)
    total = power.sum() + 1e-30
    return float(power @ hz / total), min(1.0, float(power[hz < _LOW_HZ].sum() / total))


def _hop_energy(audio: Audio, hop: int) -> np.ndarray:
    """The sum of squares in each `hop` frames, over all channels; the last hop may be short."""
    whole = len(audio) // hop
    energy = np.zeros(-(-len(audio) // hop))
    blocks = audio[: whole * hop].reshape(whole, hop * audio.shape[1])
    rest = audio[whole * hop :].ravel()
    energy[:whole] = np.einsum("hf,hf->h", blocks, blocks)
    energy[whole:] = rest @ rest
    return energy
