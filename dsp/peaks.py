"""Peaks: rows of the lowest and the highest sample of any channel."""

import numpy as np


def peaks_every(audio: np.ndarray, hop: int) -> np.ndarray:
    return _between(audio, np.arange(0, len(audio), hop))


def peaks_in(audio: np.ndarray, columns: int) -> np.ndarray:
    """It merges peaks too: the extremes of extremes are those of the audio."""
    columns = min(columns, len(audio))
    return _between(audio, np.arange(columns) * len(audio) // max(columns, 1))


def _between(audio: np.ndarray, starts: np.ndarray) -> np.ndarray:
    flat = audio.reshape(-1)
    starts = starts * audio.shape[1]
    return np.stack([np.minimum.reduceat(flat, starts), np.maximum.reduceat(flat, starts)], axis=1)
