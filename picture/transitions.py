"""Finds where one shot ends and the next begins."""

import numpy as np

from .fingerprint import Fingerprint


def hard_cuts(fingerprint: Fingerprint) -> list[int]:
    """In order, the first frame after each straight cut, also to and from black. Frame 0 is not among them."""
    change = np.abs(np.diff(fingerprint.luma[:, ::2, ::2].astype(np.int16), axis=0)).mean((1, 2))
    around = np.convolve(change, [0.25, 0.25, 0, 0.25, 0.25], "same")
    return [int(frame) + 1 for frame in np.flatnonzero(change > 3 * around + 5)]
