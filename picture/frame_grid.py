"""Arranges frames so that each is as large as it can be, in an image that a model takes without shrinking it much."""

import math
from collections.abc import Sequence
from typing import TypeVar

from ..schema import limits
from .contact_sheet import GAP, LABEL_HEIGHT

T = TypeVar("T")
_WIDEST = 1280
_NARROWEST = 120
"""A timecode fits under a frame of this width."""


def arranged(groups: Sequence[Sequence[T]], aspect: float) -> tuple[list[list[T]], int]:
    """The rows, and each frame's width. A group starts a row of its own, unless that makes the frames too small."""
    apart = _best(groups, aspect)
    return apart if apart[1] >= _NARROWEST else _best([[item for group in groups for item in group]], aspect)


def _best(groups: Sequence[Sequence[T]], aspect: float) -> tuple[list[list[T]], int]:
    choices = []
    for columns in range(max(map(len, groups)), 0, -1):
        rows = [list(group[at : at + columns]) for group in groups for at in range(0, len(group), columns)]
        widest = (limits.SHOWN_PIXELS - GAP) // columns - GAP
        tallest = (limits.SHOWN_PIXELS - GAP) // len(rows) - GAP - LABEL_HEIGHT - 1  # A height is rounded to be even.
        choices.append((rows, min(_WIDEST, widest, math.floor(tallest * aspect)) // 2 * 2))
    rows, width = max(choices, key=lambda choice: choice[1])
    return rows, max(2, width)
