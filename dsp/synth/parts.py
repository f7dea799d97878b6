"""Building blocks that the layers share."""

import numpy as np
from scipy import fft

from ..audio import Audio

LN_1000 = float(np.log(1000))
"""A decay rate in nepers a second is this over the time to -60 dB."""


def seconds(frames: int, sample_rate: int) -> np.ndarray:
    return np.arange(frames, dtype=np.float32) / np.float32(sample_rate)


def decay(time: np.ndarray, rt60_s: float) -> np.ndarray:
    """An exponential decay. It stops falling at -260 dB, short of the denormal numbers."""
    return np.exp(np.maximum(time * np.float32(-LN_1000 / rt60_s), -30))


def rise(time: np.ndarray, rise_s: float) -> np.ndarray:
    """From zero to one along half a cosine."""
    return 0.5 - 0.5 * np.cos(np.float32(np.pi) * np.minimum(time / np.float32(rise_s), 1))


def band_noise(rng: np.random.Generator, frames: int, sample_rate: int, centre_hz: float, octaves: float) -> np.ndarray:
    """Noise of unit power with a bell-shaped spectrum, `octaves` wide, and nothing above 20 kHz."""
    size = fft.next_fast_len(max(frames, 4096), real=True) or frames
    hz = np.maximum(np.fft.rfftfreq(size, 1 / sample_rate), 1e-3)
    shape = np.exp(-2 * (np.log2(hz / centre_hz) / octaves) ** 2) * (hz < 20_000)
    spectrum = rng.standard_normal(2 * len(hz), np.float32).view(np.complex64) * shape.astype(np.float32)
    noise = np.asarray(fft.irfft(spectrum, size))
    return noise[:frames] / noise.std()


def ringing(hz: np.ndarray, rt60_s: np.ndarray, gains: np.ndarray, frames: int, sample_rate: int) -> np.ndarray:
    """The sum of decaying sines that all start at zero. `gains` is modes by channels.

    Each mode is a complex exponential, so a row of samples is its first value times a fixed table.
    """
    row = 512
    poles = (-LN_1000 / rt60_s + 2j * np.pi * hz) / sample_rate
    table, firsts = np.exp(poles[:, None] * np.arange(row)), np.exp(np.arange(0, frames, row)[:, None] * poles)
    firsts[abs(firsts) < 1e-12] = 0
    return np.stack([((firsts * gain) @ table).imag.ravel()[:frames] for gain in gains.T], axis=1)


def mid_side(mid: np.ndarray, side: np.ndarray) -> Audio:
    return np.stack([mid + side, mid - side], axis=1).astype(np.float32)


def unit_energy(audio: np.ndarray, sample_rate: int) -> Audio:
    """Scaled to the energy of one second at a power of one."""
    energy = float(np.square(audio, dtype=np.float64).sum()) / sample_rate
    return (audio / np.sqrt(energy + 1e-30)).astype(np.float32)
