"""Lays the pieces out as the new guide has them, and says which of their frames are in doubt."""

from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from . import doubts
from .doubts import Doubts
from .layers import Layer
from .path import NONE, Path
from .pieces import CLEAN_FIT, SHORTEST_S, Piece, spans_of
from .stretches import Stretch, chance
from .track import Flags, Indices, Track, Values

NOWHERE = -1
_SAME_SAMPLES = 2
_SAME_S = 1e-4
_BESIDE_S = 1.0
_ABRUPT_FIT = 0.5
_ABRUPT_SHARE = 0.85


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
    abrupt: Flags
    """The first and last frames of pieces that plainly do not fade."""
    proven: Flags
    """Frames that a closer look has shown to lie inside their piece, even if they are its first or last."""
    doubts: Doubts
    has_loop: bool = False
    """Some new frames fit in so many places that not all are known."""
    has_layers: bool = False
    """Some sound moved in two ways at once, so what is faintly heard may be the music alone."""
    long_fades: list[int] = field(default_factory=list)
    """The new frames of edits at which both sides were heard together for long."""

    @property
    def is_clean(self) -> bool:
        """Whether little was laid over either guide."""
        fits = self.fit[self.fit != 0]
        return bool(len(fits) and np.percentile(fits, 25) > CLEAN_FIT)

    def covered_rooms(self, new: Track) -> Flags:
        """The new frames in no run that have space for a piece, and other sound over the frames beside them."""
        shortest = new.frames_in(SHORTEST_S)
        rooms = np.zeros(new.frames, bool)
        for start, stop in spans_of(self.shift == NOWHERE):
            if (~new.faint[start:stop]).sum() >= shortest:
                rooms[start:stop] = self.is_covered(start, stop, new.frames_in(_BESIDE_S))
        return rooms

    def is_covered(self, start: int, stop: int, reach: int) -> bool:
        """Whether other sound lies over the frames within `reach` of the new frames `[start, stop)`."""
        flanks = np.r_[self.fit[max(start - reach, 0) : start], self.fit[stop : stop + reach]]
        return bool(len(flanks) and np.median(flanks) < CLEAN_FIT)

    def add(self, frames: Flags, shift_s: Fraction, offset: int) -> None:
        """These new frames are proven to have the shift."""
        alike = [number for number, each in enumerate(self.shifts_s) if abs(each - shift_s) < _SAME_S]
        if not alike:
            self.shifts_s.append(shift_s)
        self.shift[frames] = alike[0] if alike else len(self.shifts_s) - 1
        self.offset[frames] = offset
        self.sure[frames] = self.proven[frames] = True

    def unsettle(self, frames: Flags) -> None:
        """Takes the certainty from these new frames, and the shift too if their sound is surely used elsewhere."""
        self.sure[frames] = False
        places = np.flatnonzero(frames)
        self.shift[places[self.shown(self.sure)[places - self.offset[places]]]] = NOWHERE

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
    abrupt = np.zeros(new.frames, bool)
    for piece in pieces:
        here = slice(piece.start, piece.stop)
        shift[here] = numbers[shifts_s[piece.stretch]]
        offset[here] = round(shifts_s[piece.stretch] * new.fps)
        fit[here] = piece.fits
        slight[here] = piece.slight
        abrupt[[piece.start, piece.stop - 1]] = _abrupt_ends(piece, new)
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
    has_loop = (placed & ~slight & (np.bincount(rival_frames, minlength=new.frames) > 1)).sum() >= new.frames_in(
        SHORTEST_S
    )
    sure = placed & ~slight & ~contested
    proven = np.zeros(new.frames, bool)
    has_layers = any(layer.reach for layer in layers)
    placing = Placing(
        list(numbers), shift, offset, fit, sure, abrupt, proven, Doubts(old.frames), bool(has_loop), has_layers
    )
    _doubt_layers(layers, placing)

    settled = placing.shown(placing.sure)

    def doubt(frames: Indices, reason: str, shift: int) -> None:
        frames = frames[(frames >= shift) & (frames < old.frames + shift)] - shift
        placing.doubts.add(frames[~settled[frames]], reason, shift)

    for rival in np.unique(rival_offsets).tolist():
        doubt(np.unique(rival_frames[rival_offsets == rival]), doubts.TWICE, rival)
    for piece in pieces:
        frames = np.arange(piece.start, piece.stop)
        doubt(frames[contested[frames]], doubts.TWICE, int(offset[piece.start]))
        if piece.slight:  # The rest of it may lie unheard on either side.
            reach = new.frames_in(SHORTEST_S)
            doubt(np.arange(piece.start - reach, piece.stop + reach), doubts.SLIGHT, int(offset[piece.start]))
    # A guess at a second use would only compete with the use that is known.
    shift[placed & ~placing.sure & settled[shown.clip(0, old.frames - 1)]] = NOWHERE
    shift[slight] = NOWHERE
    _follow_movers(layers, placing, shifts_s, old)
    return placing


def _abrupt_ends(piece: Piece, new: Track) -> Flags:
    fits = piece.stretch.over(piece.start - 1, piece.stop + 1)
    beyond, edge, within = fits[[0, -1]], fits[[1, -2]], fits[[2, -3]]
    return (beyond < 2.5 * chance(new)) & (edge > np.maximum(_ABRUPT_FIT, _ABRUPT_SHARE * within))


def _doubt_layers(layers: list[Layer], placing: Placing) -> None:
    """A layer's own shifts are offered before those of layers near it."""
    for reaching in (False, True):
        for layer in layers:
            reach = layer.reach * reaching
            for stretch in (layer.bed, layer.mover):
                frames = np.arange(max(layer.start - reach, stretch.start), min(layer.stop + reach, stretch.stop))
                placing.sure[frames[placing.offset[frames] == stretch.offset]] = False
                reason = doubts.LAYERS if layer.reach else doubts.EDGE
                placing.doubts.add(frames - stretch.offset, reason, layer.mover.offset, layer.bed.offset)


def _follow_movers(layers: list[Layer], placing: Placing, shifts_s: dict[Stretch, Fraction], old: Track) -> None:
    """Picture goes with the dialogue more often than with the music, so that is the guess."""
    numbers = {shift_s: number for number, shift_s in enumerate(placing.shifts_s)}
    for layer in sorted(layers, key=lambda layer: layer.stop - layer.start):
        if layer.reach:
            shift_s = shifts_s.get(layer.mover, layer.mover.offset / old.fps)
            offset = round(shift_s * old.fps)
            frames = np.arange(max(layer.start, offset), min(layer.stop, old.frames + offset))
            frames = frames[(placing.offset[frames] == layer.bed.offset) | (placing.shift[frames] == NOWHERE)]
            if shift_s not in numbers:
                numbers[shift_s] = len(placing.shifts_s)
                placing.shifts_s.append(shift_s)
            placing.shift[frames] = numbers[shift_s]
            placing.offset[frames] = offset
