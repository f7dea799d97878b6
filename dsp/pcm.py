"""From floats to the integers in a file."""

import numpy as np
from numpy.typing import NDArray

from .audio import Audio
from .compiled import kernel


def step(bits: int) -> float:
    """The smallest difference that an integer format can hold."""
    return 2.0 ** (1 - bits)


def headroom(bits: int) -> float:
    """Room to leave under a ceiling for rounding and dither, whose own true peak is under four steps."""
    return 0 if bits == 32 else 4 * step(bits)


def quantise(audio: Audio, bits: int, *, dither_seed: int | None = None) -> NDArray[np.int32]:
    """Round and clip to `bits`. Dither is triangular, the same for the same seed, and leaves silence silent."""
    scale = np.float32(1 / step(bits))
    top = np.float32(2 ** (bits - 1))
    if dither_seed is not None:
        noise = np.random.default_rng(dither_seed).random((2, *audio.shape), np.float32)
        audio = (audio * scale).astype(np.float64) + (noise[0] - noise[1]) * (audio != 0)
        scale = np.float32(1)
    return _rounded(audio.ravel(), scale, -top, top - 1).reshape(audio.shape)


def pack(samples: NDArray[np.int32], bits: int) -> memoryview:
    """Interleaved little-endian PCM."""
    return (samples.astype("<i2").ravel().view(np.uint8) if bits == 16 else _three_bytes(samples.ravel())).data


@kernel()
def _rounded(samples: np.ndarray, scale: float, lowest: float, highest: float) -> NDArray[np.int32]:
    whole = np.empty(len(samples), np.int32)
    for at in range(len(samples)):
        whole[at] = np.int32(min(max(np.rint(samples[at] * scale), lowest), highest))
    return whole


@kernel()
def _three_bytes(samples: NDArray[np.int32]) -> NDArray[np.uint8]:
    packed = np.empty(3 * len(samples), np.uint8)
    for at in range(len(samples)):
        sample = samples[at]
        packed[3 * at] = sample & 255
        packed[3 * at + 1] = sample >> 8 & 255
        packed[3 * at + 2] = sample >> 16 & 255
    return packed
