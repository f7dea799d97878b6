"""Envelopes and arithmetic that the layers share.

Inside the synthesiser all audio is float32 at `RATE`, with time on the last axis. Stereo is two rows, mid and side.
"""

from functools import cache

import numpy as np
from scipy import fft, signal

from ..audio import Audio

RATE = 48_000
LN_1000 = float(np.log(1000))
"""A decay rate in nepers a second is this over the time to -60 dB."""

Rng = np.random.Generator


def frames_in(duration_s: float) -> int:
    return round(duration_s * RATE)


def seconds(frames: int) -> np.ndarray:
    return np.arange(frames, dtype=np.float32) / np.float32(RATE)


def decay(time: np.ndarray, rt60_s: float | np.ndarray) -> np.ndarray:
    """An exponential decay. It stops falling at -170 dB, so that its square is no denormal number."""
    return np.exp(np.maximum(time * (-LN_1000 / rt60_s), -20))


def held(time: np.ndarray, hold_s: float) -> np.ndarray:
    """A clock that starts slowly and ends `hold_s` behind: a decay on it has a rounded shoulder."""
    return np.sqrt(time * time + hold_s * hold_s) - hold_s


def rise(time: np.ndarray, rise_s: float) -> np.ndarray:
    """From zero to one along half a cosine."""
    return 0.5 - 0.5 * np.cos(np.pi * np.clip(time / rise_s, 0, 1))


def faded(audio: np.ndarray, share: float = 0.2) -> np.ndarray:
    """The same array, with its last part brought down to zero."""
    count = max(1, round(share * audio.shape[-1]))
    audio[..., -count:] *= rise(np.arange(count, dtype=np.float32)[::-1], count)
    return audio


def wander(rng: Rng, frames: int, rate_hz: float) -> np.ndarray:
    """A smooth random curve of about unit deviation that turns about `rate_hz` times a second."""
    step = max(2, round(RATE / rate_hz))
    points = rng.standard_normal(frames // step + 3, np.float32).clip(-2.2, 2.2)
    curve = points[:-1, None] + np.diff(points)[:, None] * rise(np.arange(step, dtype=np.float32), step)
    return curve.ravel()[rng.integers(step) :][:frames]


def phase_of(hz: np.ndarray) -> np.ndarray:
    """The running phase of a changing frequency, in radians from 0 to 2 pi."""
    turns = np.cumsum(hz, dtype=np.float64) / RATE
    return (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)


def impulses(at_s: np.ndarray, gains: np.ndarray, frames: int) -> np.ndarray:
    """Each impulse is shared between the two frames around its time. Those past the end are dropped."""
    position = at_s * RATE
    inside = position < frames - 1
    first = position[inside].astype(int)
    gains = gains[inside]
    late = position[inside] - first
    train = np.bincount(first, gains * (1 - late), frames) + np.bincount(first + 1, gains * late, frames)
    return train.astype(np.float32)


def energy(audio: np.ndarray) -> float:
    return float(np.square(audio).sum(dtype=np.float64)) / RATE


def with_energy(audio: np.ndarray, wanted: float = 1.0) -> np.ndarray:
    return audio * float(np.sqrt(wanted / (energy(audio) + 1e-30)))


def mixed(*parts: np.ndarray) -> np.ndarray:
    """The sum of stereo parts that start together, as long as the longest."""
    total = np.zeros((2, max(part.shape[1] for part in parts)), np.float32)
    for part in parts:
        total[:, : part.shape[1]] += part
    return total


def panned(mono: np.ndarray, pan: float | np.ndarray) -> np.ndarray:
    """From -1, right, to 1, left."""
    return np.stack([mono, mono * pan])


def convolved(audio: np.ndarray, response: np.ndarray, most_frames: int) -> np.ndarray:
    frames = audio.shape[-1] + response.shape[-1] - 1
    size = fast_size(frames)
    spectrum = np.asarray(fft.rfft(audio, size)) * np.asarray(fft.rfft(response, size))
    return np.asarray(fft.irfft(spectrum, size))[..., : min(frames, most_frames)]


def fast_size(frames: int) -> int:
    return fft.next_fast_len(frames, real=True) or frames


def at_rate(audio: np.ndarray, from_rate: int, to_rate: int) -> np.ndarray:
    """Resampled with no delay, for audio that has nothing near either Nyquist frequency."""
    if from_rate == to_rate:
        return audio
    common = int(np.gcd(from_rate, to_rate))
    up, down = to_rate // common, from_rate // common
    blocks = fast_size((audio.shape[-1] + 1024) // down + 1)
    spectrum = np.asarray(fft.rfft(audio, blocks * down, norm="forward"))
    return np.asarray(fft.irfft(spectrum, blocks * up, norm="forward"))[..., : audio.shape[-1] * up // down]


def saturated(audio: np.ndarray, drive: float) -> np.ndarray:
    """Left and right through a soft clipper at twice the rate. `drive` is how far up its curve the peak goes."""
    mid, side = at_rate(audio, RATE, 2 * RATE)
    channels = np.stack([mid + side, mid - side])
    gain = drive / (float(np.abs(channels).max()) + 1e-20)
    channels *= gain
    left, right = channels / np.sqrt(1 + channels * channels)
    return at_rate(np.stack([left + right, left - right]), 2 * RATE, RATE) / (2 * gain)


def cleaned(audio: np.ndarray, most_frames: int, *, fade: float = 0.35) -> np.ndarray:
    """With no DC, nothing above 20 kHz and no bass in the side. The filters are causal, so nothing comes early."""
    audio = np.pad(audio, ((0, 0), (0, frames_in(0.08))))[:, :most_frames]
    clean = np.zeros_like(audio)
    for row, sections in enumerate(_filters()):
        if audio[row].any():
            clean[row] = signal.sosfilt(sections, audio[row])
    # What the length cuts short fades over its last part; what ends by itself needs only its last few frames.
    fade_frames = max(frames_in(0.04), clean.shape[1] - (1 - fade) * most_frames)
    return faded(clean, fade_frames / clean.shape[1])


@cache
def _filters() -> tuple[np.ndarray, np.ndarray]:
    # A slope, as a microphone has. A wall shows as an edge in a spectrogram, and rings.
    top = np.asarray(signal.butter(8, 17_000, fs=RATE, output="sos"))
    mid, side = (signal.butter(order, hz, "highpass", fs=RATE, output="sos") for order, hz in ((2, 16), (4, 190)))
    return np.r_[top, mid], np.r_[top, side]


def placed(audio: np.ndarray, start: int, frames: int) -> Audio:
    """Mid and side as left and right, from frame `start` of a layer that is `frames` long."""
    mid, side = faded(audio[:, : frames - start].copy(), 0.001)
    layer = np.zeros((frames, 2), np.float32)
    layer[start : start + len(mid), 0] = mid + side
    layer[start : start + len(mid), 1] = mid - side
    return layer
