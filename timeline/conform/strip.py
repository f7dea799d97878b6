"""A cut as an unbroken strip of pieces, black included, that can be searched by source frame."""

from bisect import bisect_right
from collections import defaultdict
from fractions import Fraction
from itertools import product
from math import ceil, floor
from typing import NamedTuple

from ..cut import Cut
from ..shot import Shot
from .footage import Catalogue, Footage

_BUCKET = 1024
_MOST_BUCKETS = 200


class Piece(NamedTuple):
    shot: Shot
    footage: Footage | None
    """None for black."""
    low: int
    high: int
    """The lowest and highest source frames that it shows, before any transition out."""
    keys: tuple[tuple[str, int], ...] = ()
    """Where it stands in a strip's index."""

    @classmethod
    def of(cls, shot: Shot, catalogue: Catalogue) -> "Piece":
        first = shot.source_in.numerator // shot.source_in.denominator
        last = first + shot.stop - shot.start - 1 if shot.speed == 1 else floor(shot.source_at(shot.stop - 1))
        low, high = (first, last) if first <= last else (last, first)
        footage = catalogue.of(shot)
        bucket = low // _BUCKET
        buckets = range(bucket, min(high // _BUCKET, bucket + _MOST_BUCKETS) + 1)
        return cls(shot, footage, low, high, tuple(product(footage.stems, buckets)))

    @property
    def label(self) -> str:
        return self.shot.name or self.shot.file or self.shot.reel or ("an unnamed shot" if self.footage else "black")

    @property
    def subject(self) -> str:
        """The label at the start of a sentence. A movie's shots are described, and a clip's name keeps its case."""
        return f"T{self.label[1:]}" if self.label.startswith("the ") else self.label

    @property
    def length(self) -> int:
        return self.shot.stop - self.shot.start

    def overlaps(self, other: "Piece") -> bool:
        return self.low <= other.high and other.low <= self.high

    def shows(self, frame: int) -> bool:
        return self.low <= frame <= self.high

    def record_of(self, position: Fraction) -> int:
        """The record frame that shows a point of the source, or that comes nearest if a fast shot skips it."""
        shot = self.shot
        if not shot.speed:
            return shot.start
        ideal = shot.start + (position - shot.source_in) / shot.speed
        near = (min(max(frame, shot.start), shot.stop + shot.tail - 1) for frame in (ceil(ideal), floor(ideal)))
        return min(near, key=lambda frame: abs(floor(shot.source_at(frame)) - floor(position)))


class Strip:
    def __init__(self, cut: Cut, catalogue: Catalogue) -> None:
        self.cut = cut
        self.catalogue = catalogue
        self.pieces: list[Piece] = []
        self._index: dict[tuple[str, int], list[int]] = defaultdict(list)
        at = cut.start
        for shot in cut.shots:
            self._add_black(at, shot.start)
            piece = Piece.of(shot, catalogue)
            at = shot.stop
            for key in piece.keys:
                self._index[key].append(len(self.pieces))
            self.pieces.append(piece)
        self._add_black(at, cut.stop)
        self._starts = [piece.shot.start for piece in self.pieces]
        self._overlapping: dict[tuple[object, ...], list[int]] = {}
        self._covered_until: dict[int, list[Shot]] = defaultdict(list)
        for shot in cut.covered:
            self._covered_until[shot.stop].append(shot)

    def at(self, frame: int) -> int | None:
        index = bisect_right(self._starts, frame) - 1
        return index if index >= 0 and frame < self.pieces[index].shot.stop else None

    def cut_to(self, index: int) -> int:
        """Where a piece's clip starts. That is earlier than the piece if it comes out from under another track."""
        shot = self.pieces[index].shot
        start = shot.start
        while earlier := next(
            (other for other in self._leading_to(start, start < shot.start) if _runs_on(other, shot)), None
        ):
            start = earlier.start
        return start

    def dissolve_into(self, index: int) -> int:
        return self.pieces[index - 1].shot.tail if index else 0

    def _leading_to(self, frame: int, shown_too: bool) -> list[Shot]:
        index = self.at(frame - 1) if shown_too else None
        shown = [] if index is None else [self.pieces[index].shot]
        return [*shown, *self._covered_until.get(frame, ())]

    def overlapping(self, piece: Piece) -> list[int]:
        """In order, the pieces that share a label, but for its version, and a source frame with this one."""
        if (asked := (piece.footage, piece.low, piece.high)) not in self._overlapping:
            found = {index for key in piece.keys for index in self._index.get(key, ())}
            self._overlapping[asked] = sorted(index for index in found if self.pieces[index].overlaps(piece))
        return self._overlapping[asked]

    def _add_black(self, start: int, stop: int) -> None:
        if start < stop:
            self.pieces.append(Piece(Shot(start, stop, Fraction(0)), None, 0, stop - start - 1))


def _runs_on(earlier: Shot, shot: Shot) -> bool:
    same = (earlier.name, earlier.reel, earlier.file, earlier.speed) == (shot.name, shot.reel, shot.file, shot.speed)
    return same and earlier.source_at(shot.start) == shot.source_in
