"""From floats to the integers in a file."""

import numpy as np
from numpy.typing import NDArray

from .audio import Audio


def step(bits: int) -> float:
    """The smallest difference that an integer format can hold."""
    return 2.0 ** (1 - bits)


def headroom(bits: int) -> float:
    """Room to leave under a ceiling for rounding and dither, whose own true peak is under four steps."""
    return 0 if bits == 32 else 4 * step(bits)


def quantise(audio: Audio, bits: int, *, dither_seed: int | None = None) -> NDArray[np.int32]:
    """Round and clip to `bits`. Dither is triangular, the same for the same seed, and leaves silence silent."""
    scaled = audio * np.float32(1 / step(bits))
    if dither_seed is not None:
        noise = np.random.default_rng(dither_seed).random((2, *audio.shape), np.float32)
        scaled = scaled.astype(np.float64) + (noise[0] - noise[1]) * (audio != 0)
    np.rint(scaled, out=scaled)
    return np.clip(scaled, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1, out=scaled).astype(np.int32)


def pack(samples: NDArray[np.int32], bits: int) -> bytes:
    """Interleaved little-endian PCM."""
    if bits == 16:
        return samples.astype("<i2").tobytes()
    # Four-byte words are copied, in order, to every third byte: each covers the spare byte of the one before.
    # That is many times faster than picking bytes.
    packed = np.empty(3 * samples.size + 1, np.uint8)
    np.ndarray(samples.size, "<i4", packed, 0, (3,))[:] = samples.ravel()
    return packed[:-1].tobytes()
