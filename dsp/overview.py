"""A sound reduced to what a picture can show."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage
from scipy.signal.windows import blackmanharris

from .audio import Audio

_ROWS = 240
_WINDOWS_S = {0: 0.17, 200: 0.043, 1600: 0.011}
"""From each frequency up: long windows part the low notes, and short ones keep the attack sharp."""


def extremes(audio: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A row for each stretch from one start to the next: the lowest and the highest sample of any channel."""
    flat = audio.reshape(-1)
    return np.stack([extreme.reduceat(flat, starts * audio.shape[1]) for extreme in (np.minimum, np.maximum)], axis=1)


def column_starts(frames: int, columns: int) -> np.ndarray:
    """The first frame of each column. With fewer frames than columns, each frame is one."""
    columns = min(columns, frames)
    return np.arange(columns) * frames // max(columns, 1)


def envelope_db(audio: Audio, sample_rate: int) -> tuple[np.ndarray, np.ndarray]:
    """A frame every 2 ms, and the RMS level of the 14 ms around it."""
    hop = sample_rate // 500
    starts = np.arange(0, len(audio), hop)
    power = np.add.reduceat(np.square(audio, dtype=np.float64).mean(1), starts) / hop
    return starts, 10 * np.log10(np.maximum(ndimage.uniform_filter1d(power, 7, mode="constant"), 1e-14))


def spectrogram_db(audio: Audio, sample_rate: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies from 20 Hz to 20 kHz in equal ratios, and their power per octave, against the highest of all."""
    hz = np.geomspace(20, 20_000, _ROWS)
    centres = ((np.arange(columns) + 0.5) * len(audio) / columns).astype(int)
    edges = np.geomspace(20, 20_000, _ROWS + 1)
    picture = np.zeros((_ROWS, columns))
    for from_hz, seconds in _WINDOWS_S.items():
        size = fft.next_fast_len(round(seconds * sample_rate), real=True) or 0
        window = blackmanharris(size).astype(np.float32)
        frames = sliding_window_view(np.pad(audio, ((size // 2, size), (0, 0))), size, axis=0)
        bins = np.arange(size // 2 + 1)
        power = np.concatenate(
            [(abs(np.asarray(fft.rfft(frames[part] * window))) ** 2).sum(1) for part in np.array_split(centres, 8)]
        )
        # Each row takes the share of each bin that falls within it.
        shares = np.diff(np.clip(edges[:, None] * size / sample_rate - (bins - 0.5), 0, 1), axis=0)
        picture[hz >= from_hz] = (shares[hz >= from_hz] @ power.T) / size**2
    return hz, 10 * np.log10(picture / (picture.max() + 1e-30) + 1e-15)
