"""Finds the frames that look roughly like a given one, without comparing it with all."""

import numpy as np
from scipy.spatial import KDTree

from .film import Floats, Ints
from .views import CELLS, COLUMNS, FAINT, ROWS, energies

_NEAREST = 16
_SLACK = 1.5
"""A neighbour may be this much further off than the true one, again. The search is then many times faster."""


def _cosines(size: int, count: int) -> np.ndarray:
    waves = np.cos(np.outer(np.arange(count), np.arange(size) + 0.5) * np.pi / size)
    return waves / np.linalg.norm(waves, axis=1, keepdims=True)


_BASIS = np.einsum("ar,bc->abrc", _cosines(ROWS, 5), _cosines(COLUMNS, 8)).reshape(-1, CELLS)[1:].T.astype(np.float32)


def outlines(detail: Floats) -> Floats:
    """The broad shapes of each frame, as a vector of length 1. A blank frame's is shorter."""
    shapes = detail @ _BASIS
    return shapes / np.sqrt(energies(shapes) + FAINT)[:, None]


class Index:
    def __init__(self, shapes: Floats, frames: Ints) -> None:
        """`shapes` are the `outlines` of those `frames`."""
        self._frames = frames
        self._tree = KDTree(shapes)

    def nearest(self, shapes: Floats, count: int = _NEAREST) -> tuple[Ints, Floats]:
        """For each outline, the frames that are most like it, best first, and their distances."""
        ranks = np.arange(1, min(count, len(self._frames)) + 1)
        distances, found = self._tree.query(shapes, ranks, eps=_SLACK)  # pyright: ignore[reportArgumentType, reportCallIssue]
        return self._frames[found], distances
