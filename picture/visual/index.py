"""Finds the frames that look roughly like a given one, without comparing it with all."""

import numpy as np

from .film import Floats, Ints
from .views import CELLS, COLUMNS, FAINT, ROWS, energies

_FEW = 2000
_GROUPS = 2
"""Times the root of the number of frames."""
_MEMBERSHIPS = 3
_SEARCHED = 4


def _cosines(size: int, count: int) -> np.ndarray:
    waves = np.cos(np.outer(np.arange(count), np.arange(size) + 0.5) * np.pi / size)
    return waves / np.linalg.norm(waves, axis=1, keepdims=True)


_BASIS = np.einsum("ar,bc->abrc", _cosines(ROWS, 5), _cosines(COLUMNS, 8)).reshape(-1, CELLS)[1:].T.astype(np.float32)


def outlines(detail: Floats) -> Floats:
    """The broad shapes of each frame, as a vector of length 1. A blank frame's is shorter."""
    shapes = detail @ _BASIS
    return shapes / np.sqrt(energies(shapes) + FAINT)[:, None]


class Index:
    """Some frames stand for groups of those that are like them, and a search goes through only the likeliest groups."""

    def __init__(self, shapes: Floats) -> None:
        """`shapes` are `outlines`."""
        self._shapes = shapes
        count = 1 if len(shapes) <= _FEW else round(_GROUPS * len(shapes) ** 0.5)
        self._leaders = shapes[np.linspace(0, len(shapes) - 1, count).astype(int)]
        self._members = _by_group(self._groups_of(shapes, _MEMBERSHIPS), count)

    def nearest(self, shapes: Floats, count: int) -> Ints:
        """For each outline, the rows of about `count` that are most like it. A row may come more than once."""
        groups = self._groups_of(shapes, _SEARCHED)
        found = np.zeros((groups.size, count), np.int32)
        alike = np.full(found.shape, -np.inf, np.float32)
        for members, asked in zip(self._members, _by_group(groups, len(self._members)), strict=True):
            if len(members) and len(asked):
                rows = members // min(_MEMBERSHIPS, len(self._members))
                scores = shapes[asked // groups.shape[1]] @ self._shapes[rows].T
                best = _best(scores, count)
                found[asked, : best.shape[1]] = rows[best]
                alike[asked, : best.shape[1]] = np.take_along_axis(scores, best, 1)
        by_outline = (len(shapes), groups.shape[1] * count)
        return np.take_along_axis(found.reshape(by_outline), _best(alike.reshape(by_outline), 2 * count), 1)

    def _groups_of(self, shapes: Floats, count: int) -> Ints:
        parts = np.array_split(shapes, len(shapes) // _FEW + 1)
        return np.concatenate([_best(part @ self._leaders.T, count) for part in parts])


def _best(scores: Floats, count: int) -> Ints:
    """The columns of each row's highest scores, in no order."""
    count = min(count, scores.shape[1])
    return np.argpartition(scores, -count, axis=1)[:, -count:].astype(np.int32)


def _by_group(groups: Ints, count: int) -> list[np.ndarray]:
    """For each group, the places in the flattened table that name it."""
    order = np.argsort(groups.ravel(), kind="stable")
    return np.split(order, np.searchsorted(groups.ravel()[order], np.arange(1, count)))
