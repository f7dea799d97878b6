"""How a reel is stored: as cells, each of which one author can change without touching another."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Cells = dict[str, Any]
"""By address: `cut`, `sheet/KEY`, `timeline/KEY` or `cue/KEY/ID`. Keys that exclude each other share a cell."""


class CellChange(NamedTuple):
    """None is a cell that is not there."""

    address: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Head:
    key: int
    name: str
    version: int
    cells: Cells


@dataclass(frozen=True)
class Step:
    version: int
    author: str
    kind: str
    label: str
    changes: list[CellChange]
    live_since: int | None
    """The version at which it last took effect; None while it is undone."""
    target: int | None
    """The step that an undo or redo is about."""
    cut: str | None
    """The cut that the reel had after it."""
    tried: bool
    """An undo has had to leave some or all of it standing."""
    reverses: dict[str, list[int]]
    """For a revert, the steps whose change to each cell it took back."""
    restores: int | None
    """The version that the user's restore went back to."""
