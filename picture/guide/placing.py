"""Lays the pieces out as the new guide has them, and says which of their frames are in doubt."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from . import doubts
from .doubts import Doubts
from .layers import Layer
from .path import NONE, Path
from .pieces import Piece
from .stretches import Stretch
from .track import Flags, Indices, Track, Values

NOWHERE = -1
_SAME_SAMPLES = 2


@dataclass(frozen=True, eq=False)
class Placing:
    """Each array has a value for each new frame."""

    shifts_s: list[Fraction]
    shift: Indices
    """An index into `shifts_s`, or `NOWHERE`."""
    offset: Indices
    """The shift in whole frames."""
    fit: Values
    sure: Flags
    doubts: Doubts

    def shown(self, frames: Flags) -> Flags:
        """The old frames that these new ones show."""
        shown = np.zeros(len(self.doubts.flags), bool)
        shown[np.flatnonzero(frames) - self.offset[frames]] = True
        return shown


def place(
    stretches: list[Stretch],
    path: Path,
    pieces: list[Piece],
    layers: list[Layer],
    shifts_s: dict[Stretch, Fraction],
    old: Track,
    new: Track,
) -> Placing:
    numbers = {shift_s: number for number, shift_s in enumerate(dict.fromkeys(shifts_s.values()))}
    shift = np.full(new.frames, NOWHERE)
    offset = np.zeros(new.frames, np.int64)
    fit = np.zeros(new.frames, np.float32)
    slight = np.zeros(new.frames, bool)
    for piece in pieces:
        here = slice(piece.start, piece.stop)
        shift[here] = numbers[shifts_s[piece.stretch]]
        offset[here] = round(shifts_s[piece.stretch] * new.fps)
        fit[here] = piece.fits
        slight[here] = piece.slight
    shown = np.arange(new.frames) - offset
    shift[(shown < 0) | (shown >= old.frames)] = NOWHERE
    placed = shift != NOWHERE

    rival_offsets = np.array([stretch.offset for stretch in stretches], np.int64)[path.rivals]
    exact = np.array([stretch.alignment.shift for stretch in stretches])
    chosen = path.choice[path.rival_frames]
    differs = (chosen == NONE) | (np.abs(exact[path.rivals] - exact[chosen]) > _SAME_SAMPLES)
    rival_frames, rival_offsets = path.rival_frames[differs], rival_offsets[differs]
    contested = np.zeros(new.frames, bool)
    contested[rival_frames] = True
    placing = Placing(list(numbers), shift, offset, fit, placed & ~slight & ~contested, Doubts(old.frames))
    for layer in layers:
        _doubt_layer(layer, placing, new)

    settled = placing.shown(placing.sure)

    def doubt(frames: Indices, reason: str, shift: int) -> None:
        frames = frames[(frames >= shift) & (frames < old.frames + shift)] - shift
        placing.doubts.add(frames[~settled[frames]], reason, shift)

    for rival in np.unique(rival_offsets).tolist():
        doubt(np.unique(rival_frames[rival_offsets == rival]), doubts.TWICE, rival)
    for piece in pieces:
        frames = np.arange(piece.start, piece.stop)
        doubt(frames[contested[frames]], doubts.TWICE, int(offset[piece.start]))
        doubt(frames[slight[frames]], doubts.SLIGHT, int(offset[piece.start]))
    # A guess at a second use would only compete with the use that is known.
    shift[placed & ~placing.sure & settled[shown.clip(0, old.frames - 1)]] = NOWHERE
    return placing


def _doubt_layer(layer: Layer, placing: Placing, new: Track) -> None:
    if layer.one.offset == layer.other.offset:
        return
    frames = np.arange(layer.start, layer.stop)
    offsets = (layer.one.offset, layer.other.offset)
    for stretch in (layer.one, layer.other):
        within = frames[(frames >= stretch.start) & (frames < stretch.stop)]
        placing.sure[within[placing.offset[within] == stretch.offset]] = False
        placing.doubts.add(within - stretch.offset, doubts.LAYERS, *offsets)
