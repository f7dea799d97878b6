"""Short-time spectra in blocks, so that memory does not grow with the piece."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

_BLOCK_SAMPLES = 1 << 21


def magnitudes(mono: np.ndarray, size: int, hop: int) -> Iterator[np.ndarray]:
    """Blocks of frames by bins. Frame n is centred on sample n * hop, and a sine of peak 1 gives 1."""
    window = (np.hanning(size + 1)[:-1] * 4 / size).astype(np.float32)
    frames = sliding_window_view(np.pad(mono, size // 2), size)[::hop]
    step = _BLOCK_SAMPLES // size
    for first in range(0, len(frames), step):
        yield np.abs(np.asarray(fft.rfft(frames[first : first + step] * window)))
