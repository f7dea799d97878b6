"""From floats to the integers in a file."""

import numpy as np
from numpy.typing import NDArray

from .audio import Audio


def step(bits: int) -> float:
    """The smallest difference that an integer format can hold."""
    return 2.0 ** (1 - bits)


def quantise(audio: Audio, bits: int, *, dither_seed: int | None = None) -> NDArray[np.int32]:
    """Round and clip to `bits`. Dither is triangular, the same for the same seed, and leaves silence silent."""
    scaled = audio * np.float32(1 / step(bits))
    if dither_seed is not None:
        noise = np.random.default_rng(dither_seed).random((2, *audio.shape), np.float32)
        scaled = scaled.astype(np.float64) + (noise[0] - noise[1]) * (audio != 0)
    np.rint(scaled, out=scaled)
    return np.clip(scaled, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1, out=scaled).astype(np.int32)


def pack(samples: NDArray[np.int32], bits: int) -> bytes:
    """Interleaved stereo little-endian PCM."""
    if bits == 16:
        return samples.astype("<i2").tobytes()
    # Whole words are copied at a stride of six bytes, which is several times faster than picking bytes. Each word
    # spills one byte onto the next sample, so the right channel goes over the left, and the left is then mended.
    packed = np.empty(6 * len(samples) + 4, np.uint8)
    for offset, channel, kind in ((0, 0, "<i4"), (3, 1, "<i4"), (0, 0, "u1")):
        np.ndarray(len(samples), kind, packed, offset, (6,))[:] = samples[:, channel]
    return packed[:-4].tobytes()
