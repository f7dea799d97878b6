"""Keeps fingerprints out of a job's memory, although each is read from end to end."""

import mmap

import numpy as np


def let_go(*arrays: np.ndarray) -> None:
    """Gives back the pages of the files that these arrays map. They are read again if they are needed."""
    for array in arrays:
        owner = array
        while isinstance(owner, np.ndarray):
            owner = owner.base
        if isinstance(owner, memoryview) and isinstance(owner.obj, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            owner.obj.madvise(mmap.MADV_DONTNEED)
