"""Envelopes and arithmetic that the layers share.

Inside the synthesiser all audio is float32 at `RATE`, with time on the last axis. Stereo is two rows, mid and side.
"""

import numpy as np
from scipy import fft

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
