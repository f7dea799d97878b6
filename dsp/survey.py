"""Measures any span of a mix, a block at a time: loudness, peak, bands, width and a coarse spectrogram."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ..schema.measuring import Measures
from ..schema.output import STEREO
from .audio import gain_to_db, sample_peak
from .fold_down import fold_down
from .levels import Memory, measure_mix
from .mix import Mixer, Voice, blocks, in_order

BANDS_HZ = {"sub": 0, "low": 60, "low_mid": 250, "mid": 500, "high_mid": 2000, "presence": 4000, "air": 8000}
"""Each runs up to the next."""
ROWS_HZ = np.geomspace(20, 20_000, 121)
_COLUMNS = 1000
_HOP_S = 0.1
_HOPS_PER_BLOCK = 20
_FLOOR_DB = -90.0
_WIDEST_DB = 60.0


@dataclass(frozen=True)
class Survey:
    measures: Measures
    picture: np.ndarray
    """Energy, by `ROWS_HZ` and by time."""


def cropped(mixer: Mixer, start: int, stop: int) -> Mixer:
    """`[start, stop)` as a track of its own, with one voice for each stretch that sounds."""
    stretches: list[list[int]] = []
    for first, last in sorted((max(v.start, start), min(v.stop, stop)) for v in mixer.voices):
        if first >= last:
            continue
        if stretches and first <= stretches[-1][1]:
            stretches[-1][1] = max(stretches[-1][1], last)
        else:
            stretches.append([first, last])

    def voice(first: int, last: int) -> Voice:
        name = hashlib.sha256(repr(mixer.describe(first, last)).encode()).hexdigest()
        origin = first - start
        return Voice(lambda a, b: mixer.mix(first + a, first + b), name, origin, origin, last - start, 1)

    return Mixer([voice(*stretch) for stretch in stretches], mixer.channels)


def highest_sample(track: Mixer, sample_rate: int) -> float:
    spans = (span for voice in track.voices for span in blocks(voice.start, voice.stop, sample_rate))
    return max(in_order(lambda span: sample_peak(track.mix(*span)), spans), default=0.0)


def survey(track: Mixer, frames: int, sample_rate: int, memory: Memory, progress: Callable[[int, int], None]) -> Survey:
    """`track` is from `cropped`. A span of under half a second is measured with silence after it.

    The width and correlation of a surround track are those of its fold-down.
    """
    levels = measure_mix(track, max(frames, sample_rate // 2), sample_rate, memory, progress)
    hop = round(_HOP_S * sample_rate)
    hz = np.fft.rfftfreq(2 * hop, 1 / sample_rate)
    shares = np.diff(np.clip(ROWS_HZ[:, None] / hz[1] - (np.arange(len(hz)) - 0.5), 0, 1), axis=0).astype(np.float32)
    picture = np.zeros((min(_COLUMNS, frames // hop + 1), len(shares)))
    spectrum = np.zeros(len(hz))
    products = np.zeros((2, 2))
    work = list(_work(track, hop))
    for done, (centres, power, product) in enumerate(in_order(partial(_spectra, hop, track.channels), work), 1):
        spectrum += power.sum(0)
        products += product
        np.add.at(picture, np.minimum(centres * len(picture) // frames, len(picture) - 1), power @ shares.T)
        progress(done, len(work))
    if not levels.true_peak or not spectrum.any():
        return Survey(Measures(), picture.T)
    (left, both), (_, right) = products.tolist()
    bands = np.add.reduceat(np.append(spectrum, 0), np.minimum(np.searchsorted(hz, [*BANDS_HZ.values()]), len(hz)))
    width = gain_to_db(max(left + right - 2 * both, 1e-30) / max(left + right + 2 * both, 1e-30)) / 2
    measures = Measures(
        **dict(levels.figures(0)),
        width_db=round(min(max(width, -_WIDEST_DB), _WIDEST_DB), 2),
        correlation=round(both / (left * right) ** 0.5 if left and right else 0.0, 3),
        bands_db={
            name: round(max(gain_to_db(band / spectrum.sum()) / 2, _FLOOR_DB), 2)
            for name, band in zip(BANDS_HZ, bands, strict=True)
        },
    )
    return Survey(measures, picture.T)


def _work(track: Mixer, hop: int) -> Iterator[tuple[Voice, np.ndarray]]:
    """Windows are centred a hop apart from each stretch's own start, so moving a cue leaves its bands as they were."""
    for voice in track.voices:
        centres = np.arange(voice.start, voice.stop + hop, hop)
        for first in range(0, len(centres), _HOPS_PER_BLOCK):
            yield voice, centres[first : first + _HOPS_PER_BLOCK]


def _spectra(hop: int, channels: int, work: tuple[Voice, np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    voice, centres = work
    audio = Mixer([voice], channels).mix(int(centres[0]) - hop, int(centres[-1]) + hop)
    # The squares of this window sum to one, so a hit counts the same wherever it falls.
    window = np.sin(np.pi / 2 * np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop)) ** 2).astype(np.float32)
    spectra = np.asarray(fft.rfft(sliding_window_view(audio, 2 * hop, axis=0)[::hop] * window))
    own = (audio if channels == STEREO else fold_down(audio))[hop:].astype(np.float64)
    return centres, (abs(spectra) ** 2).sum(1), own.T @ own
