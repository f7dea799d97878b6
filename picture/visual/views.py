"""Sees the same window of the picture in two movies, whatever their size, bars and framing, as a grid of detail."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..fingerprint import HEIGHT, WIDTH, Thumbnails
from ..paging import let_go
from .film import Area, Film, Floats

ROWS = 16
COLUMNS = 28
CELLS = ROWS * COLUMNS
FAINT = CELLS * 0.008**2
"""The energy of detail at which a frame is as good as blank."""
_TOE = 24
"""Added to the luma before its logarithm, so that the noise of the shadows does not count for much."""
_KNEE = 0.4
"""Detail is bent towards this, so that one bright object does not outweigh the rest."""
_NOISE = 0.3
"""What coding leaves in a cell, in levels of luma."""
_MOSTLY_CLEAR = 0.85
_CHUNK = 256
_MOST_ZOOM = 1.3
_MOST_SHIFT = 0.15


class Framing(NamedTuple):
    """Takes a point of the old frame to the new one. It counts from the frame's centre, in fractions of its size."""

    zoom_x: float = 1.0
    zoom_y: float = 1.0
    shift_x: float = 0.0
    shift_y: float = 0.0

    def reframed(self, zoom: float, x: float = 0.0, y: float = 0.0) -> "Framing":
        return Framing(
            self.zoom_x * zoom, self.zoom_y * zoom, self.shift_x + x * self.zoom_x, self.shift_y + y * self.zoom_y
        )

    def is_near(self, other: "Framing") -> bool:
        zooms = (self.zoom_x / other.zoom_x, self.zoom_y / other.zoom_y)
        shifts = (self.shift_x - other.shift_x, self.shift_y - other.shift_y)
        return all(1 / _MOST_ZOOM < zoom < _MOST_ZOOM for zoom in zooms) and max(map(abs, shifts)) < _MOST_SHIFT


def _bells(centres: Floats, width: float, size: int) -> Floats:
    """A row of weights for each centre, over `size` pixels."""
    distances = (np.arange(size, dtype=np.float32) - np.clip(centres, 0, size - 1)[:, None]) / np.float32(width)
    weights = np.exp(-0.5 * np.minimum(distances * distances, 60))
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


_BLUR_DOWN = _bells(np.arange(ROWS, dtype=np.float32), 2.0, ROWS)
_BLUR_ACROSS = _bells(np.arange(COLUMNS, dtype=np.float32), 2.0, COLUMNS)


def _through(down: Floats, frames: Floats, across: Floats) -> Floats:
    rows = (frames.reshape(-1, frames.shape[-1]) @ across.T).reshape(*frames.shape[:-1], len(across))
    return down @ rows


@dataclass(frozen=True, eq=False)
class View:
    film: Film
    window: Area
    """In the old frame."""
    framing: Framing = Framing()  # noqa: RUF009
    others: Floats | None = None
    """The cells that the other movie shows."""
    grade: Floats | None = None
    """For each level of luma, the one that it has in the other movie."""

    def reframed(self, framing: Framing) -> "View":
        return replace(self, framing=framing)

    @cached_property
    def shown(self) -> Floats:
        """1 for each cell that is picture in both movies, and 0 for the others."""
        x, y = self._centres
        inside = np.outer((y > -0.2) & (y < HEIGHT - 0.8), (x > -0.2) & (x < WIDTH - 0.8))
        own = ((self.clear_share > _MOSTLY_CLEAR) & inside).astype(np.float32)
        return own if self.others is None else own * self.others

    def grids(self, frames: Thumbnails) -> Floats:
        """Frames by `ROWS` by `COLUMNS`, in levels of luma."""
        levels = frames if self.grade is None else self.grade.take(frames)
        clear = levels * self.film.clear
        let_go(self.film.luma)
        return _through(self._down, clear, self._across) / self.clear_share

    def detail(self, frames: Thumbnails) -> Floats:
        """Frames by `CELLS`. A regrade changes little more than its size."""
        detail = np.empty((len(frames), CELLS), np.float32)
        for first in range(0, len(frames), _CHUNK):
            detail[first : first + _CHUNK] = self.detail_of(self.grids(frames[first : first + _CHUNK]))
        return detail

    def detail_of(self, grids: Floats) -> Floats:
        relief = self.relief(np.log(grids + _TOE))
        return relief / (1 + np.abs(relief) / _KNEE)

    def relief(self, grids: Floats) -> Floats:
        """Frames by `CELLS`: each cell less those around it."""
        around = _through(_BLUR_DOWN, grids * self.shown, _BLUR_ACROSS) / self._coverage
        return ((grids - around) * self.shown).reshape(len(grids), CELLS)

    def noise(self, grids: Floats) -> Floats:
        """For each frame, the energy by which coding alone could change its detail."""
        return 2 * np.square(_NOISE / (grids + _TOE)).reshape(len(grids), CELLS) @ self.shown.ravel() + 1e-6

    @cached_property
    def clear_share(self) -> Floats:
        return _through(self._down, self.film.clear, self._across) + np.float32(1e-6)

    @cached_property
    def _coverage(self) -> Floats:
        return _through(_BLUR_DOWN, self.shown, _BLUR_ACROSS) + np.float32(1e-6)

    @cached_property
    def places(self) -> tuple[Floats, Floats]:
        """Of the columns and of the rows, from the old frame's centre."""
        window = self.window
        x = window.left - 0.5 + (np.arange(COLUMNS, dtype=np.float32) + 0.5) * (window.right - window.left) / COLUMNS
        y = window.top - 0.5 + (np.arange(ROWS, dtype=np.float32) + 0.5) * (window.bottom - window.top) / ROWS
        return x, y

    @cached_property
    def _centres(self) -> tuple[Floats, Floats]:
        """In pixels of the thumbnail."""
        x, y = self.places
        zoom_x, zoom_y, shift_x, shift_y = self.framing
        return (0.5 + zoom_x * x + shift_x) * WIDTH - 0.5, (0.5 + zoom_y * y + shift_y) * HEIGHT - 0.5

    @cached_property
    def _across(self) -> Floats:
        x = self._centres[0]
        return _bells(x, max(0.5, 0.55 * float(x[1] - x[0])), WIDTH)

    @cached_property
    def _down(self) -> Floats:
        y = self._centres[1]
        return _bells(y, max(0.5, 0.55 * float(y[1] - y[0])), HEIGHT)


def energies(detail: Floats) -> Floats:
    return np.einsum("ij,ij->i", detail, detail)


def spread(detail: Floats) -> float:
    """Over about how many cells a frame's detail lies."""
    return float(np.square(detail).sum() ** 2 / (np.power(detail, 4).sum() + 1e-12))


def likeness(new: Floats, old: Floats) -> Floats:
    """The correlation of each new frame with each old one. A blank frame is like none."""
    return new @ old.T / np.sqrt(np.outer(energies(new) + FAINT, energies(old) + FAINT))


def register(view: View, frame: Thumbnails, old: Floats, steps: int = 8) -> tuple[View, float]:
    """The view, near the given one, in which a new frame is most like an old one's grid, and that likeness."""
    best = (view, -1.0)
    x, y = view.places
    for _ in range(steps):
        new = view.detail(frame[None])
        seen = view.detail_of(old[None])[0]
        alike = float(likeness(new, seen[None])[0, 0])
        if alike < best[1] + 0.0003:
            break
        best = (view, alike)
        down, across = np.gradient(new.reshape(ROWS, COLUMNS))
        across = across / ((x[1] - x[0]) * view.framing.zoom_x)
        down = down / ((y[1] - y[0]) * view.framing.zoom_y)
        slopes = np.stack([across * x, down * y[:, None], across, down, new.reshape(ROWS, COLUMNS)]) * view.shown
        *change, gain = np.linalg.lstsq(slopes.reshape(-1, CELLS).T, seen)[0].tolist()
        if gain <= 0.1:
            break
        framing = Framing(*(now + step / gain for now, step in zip(view.framing, change, strict=True)))
        if not framing.is_near(view.framing):
            break
        view = view.reframed(framing)
    return best
