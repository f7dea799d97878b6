"""Pairs the pieces of two cuts: by footage first, and where footage is used twice, by the neighbours."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

from .footage import Footage, Kinship
from .strip import Piece, Strip

_LONGEST_WALK = 40
_NEARBY = 4


@dataclass(frozen=True)
class Choice:
    """Which new piece shows a frame of an old one."""

    piece: int | None
    doubt: str | None = None
    others: list[int] = field(default_factory=list)


class Pairing:
    def __init__(self, old: Strip, new: Strip) -> None:
        self.old, self.new = old, new
        self.in_new: list[dict[int, Kinship]] = [{} for _ in old.pieces]
        """For each old piece, the new ones that share frames with it."""
        self.in_old: list[list[int]] = [[] for _ in new.pieces]
        old_footage, new_footage = (_Known({piece.footage for piece in strip.pieces}) for strip in (old, new))
        self.was_there, self.still_there = cache(old_footage.has), cache(new_footage.has)
        self.is_unique = cache(self._is_unique)
        for i, piece in enumerate(old.pieces):
            for j in new.overlapping(piece, i):
                other = new.pieces[j].footage
                assert piece.footage and other
                kinship = Kinship.SAME if other is piece.footage else piece.footage.kinship(other)
                # Two clips that stood side by side in the old cut are not one clip under two names.
                if kinship and (kinship is Kinship.SAME or not self.was_there(other)):
                    self._link(i, j, kinship)
        self._link_renamed()

    def choose(self, i: int, frame: int) -> Choice:
        """Where the source `frame` of old piece `i` is now."""
        old, new = self.old.pieces, self.new.pieces
        showing = [j for j in self.in_new[i] if new[j].shows(frame)]
        if owned := [j for j in showing if self.anchored(i, j)]:
            doubt = "The shot now plays more than once, each time beside one of its old neighbours."
            return self._nearest(i, owned, showing, doubt if len(owned) > 1 else None)
        owners = {j: [k for k in self.in_old[j] if k != i and self.anchored(k, j)] for j in showing}
        if not (free := [j for j in showing if not any(old[k].shows(frame) for k in owners[j])]):
            return Choice(None, None, showing)
        if len(between := [j for j in free if self._between_neighbours(i, j)]) == 1 and not owners[between[0]]:
            return self._nearest(i, between, showing, None)
        if len(free) > 1:
            return self._nearest(i, free, showing, "The footage plays more than once, and its neighbours have changed.")
        return self._nearest(i, free, showing, self._doubt(i, free[0], frame, bool(owners[free[0]])))

    def edge(self, i: int, side: int) -> Choice:
        """The new piece that has the first (side -1) or last (side 1) surviving frames of old piece `i`."""
        piece, new = self.old.pieces[i], self.new.pieces
        from_top = (side > 0) == (piece.shot.speed >= 0)
        probes = {min(piece.high, new[j].high) if from_top else max(piece.low, new[j].low) for j in self.in_new[i]}
        choices = (self.choose(i, frame) for frame in sorted(probes, reverse=from_top))
        return next((choice for choice in choices if choice.piece is not None), Choice(None))

    def anchored(self, i: int, j: int) -> bool:
        return self.anchored_on(i, j, -1) or self.anchored_on(i, j, 1)

    def anchored_on(self, i: int, j: int, side: int) -> bool:
        """Whether the pieces on one side agree up to footage that plays only once, or up to the end of both cuts."""
        old, new = self.old.pieces, self.new.pieces
        for _ in range(_LONGEST_WALK):
            i, j = i + side, j + side
            if not (0 <= i < len(old) and 0 <= j < len(new)):
                return not 0 <= i < len(old) and not 0 <= j < len(new)
            if old[i].footage or new[j].footage:
                if j not in self.in_new[i]:
                    return False
                if self.is_unique(i):
                    return True
        return old[i].shot.start - self.old.cut.start == new[j].shot.start - self.new.cut.start

    def in_place_of(self, i: int) -> int | None:
        """A new piece that stands where old piece `i` stood, and that the old cut did not have."""
        for side in (-1, 1):
            for neighbour in self.in_new[i + side] if 0 <= i + side < len(self.in_new) else ():
                j = neighbour - side
                fresh = 0 <= j < len(self.in_old) and self.new.pieces[j].footage and not self.in_old[j]
                if fresh and self.anchored_on(i, j, side):
                    return j
        return 0 if len(self.in_new) == len(self.in_old) == 1 and not self.in_old[0] else None

    def _link(self, i: int, j: int, kinship: Kinship) -> None:
        self.in_new[i][j] = kinship
        self.in_old[j].append(i)

    def _link_renamed(self) -> None:
        """With no reel to go by, a clip is known under a new name by its place and its own, uncommon timecodes."""
        for i, piece in enumerate(self.old.pieces):
            if piece.footage and not self.in_new[i] and (j := self.in_place_of(i)) is not None:
                other = self.new.pieces[j]
                assert other.footage
                known = self.still_there(piece.footage) or self.was_there(other.footage)
                if self._timecodes_tell(piece, other) and not known and not (piece.footage.reel and other.footage.reel):
                    self._link(i, j, Kinship.RENAMED)
                    self.is_unique.cache_clear()

    def _timecodes_tell(self, one: Piece, two: Piece) -> bool:
        """Many clips start on the hour, and so share their first minutes by chance."""
        hour = 3600 * self.old.cut.rate.base
        same_span = (one.low, one.high) == (two.low, two.high) and one.low % hour > 0
        return same_span or (one.overlaps(two) and one.low % hour > hour // 6)

    def _is_unique(self, i: int) -> bool:
        old, new, uses = self.old.pieces, self.new.pieces, self.in_new[i]
        repeated = any(new[one].overlaps(new[two]) for one, two in combinations(uses, 2))
        return not repeated and not any(k != i and old[k].overlaps(old[i]) for j in uses for k in self.in_old[j])

    def _between_neighbours(self, i: int, j: int) -> bool:
        """Looser than an anchor: on both sides, a piece that was nearby still is."""

        def kept(side: int) -> bool:
            near = (k for step in range(1, _NEARBY + 1) if 0 <= (k := i + side * step) < len(self.in_new))
            return any(0 < (use - j) * side <= _NEARBY and self.is_unique(k) for k in near for use in self.in_new[k])

        return kept(-1) and kept(1)

    def _doubt(self, i: int, j: int, frame: int, has_owner: bool) -> str | None:
        """About the one piece that shows the frame and has none of the old neighbours."""
        old, new = self.old.pieces, self.new.pieces
        if has_owner:
            return "Its frame has left its own shot, and now shows in another part of the same take."
        if any(other != j and new[other].overlaps(new[j]) and self.anchored(i, other) for other in self.in_new[i]):
            return "Its frame has left its own shot, and shows only in a repeat of it."
        for k in self.in_old[j]:
            if k != i and old[k].shows(frame) and not any(self.anchored(k, use) for use in self.in_new[k]):
                return "The footage played more than once, and it is not clear which use is left."
        footage, kinship = old[i].footage, self.in_new[i][j]
        by_chance = kinship is Kinship.RENAMED and not self._timecodes_tell(old[i], new[j])
        if by_chance or (kinship is not Kinship.SAME and footage and self.still_there(footage)):
            return f"Its frame shows only in {new[j].label}, which may be other footage."
        return None

    def _nearest(self, i: int, best: list[int], showing: list[int], doubt: str | None) -> Choice:
        was = self.old.pieces[i].shot.start - self.old.cut.start
        piece = min(best, key=lambda j: abs(self.new.pieces[j].shot.start - self.new.cut.start - was))
        others = [j for j in showing if j != piece]
        if not doubt and any(self._kept_neighbours(i, j) - self._kept_neighbours(i, piece) for j in others):
            doubt = "The footage plays more than once, and its old neighbours are now beside different uses."
        if not doubt and self.in_new[i][piece] is Kinship.OTHER_REEL:
            doubt = f"Its clip is now on reel {self.new.pieces[piece].shot.reel}, so it may be other footage."
        return Choice(piece, doubt, others)

    def _kept_neighbours(self, i: int, j: int) -> set[int]:
        """The sides on which new piece `j` has old piece `i`'s neighbour, unless it is another old piece's own use."""
        if any(k != i and self.anchored(k, j) for k in self.in_old[j]):
            return set()
        return {side for side in (-1, 1) if 0 <= i + side < len(self.in_new) and j + side in self.in_new[i + side]}


class _Known:
    """The footage of one cut."""

    def __init__(self, footage: set[Footage | None]) -> None:
        self._all = footage
        self._by_label: dict[str, list[Footage]] = defaultdict(list)
        for item in filter(None, footage):
            for label in item.labels:
                self._by_label[label].append(item)

    def has(self, footage: Footage) -> bool:
        alike = (other for label in footage.labels for other in self._by_label.get(label, [])[:_LONGEST_WALK])
        return footage in self._all or any(footage.kinship(other) is Kinship.SAME for other in alike)


def continues(one: Piece, two: Piece) -> bool:
    """Whether two pieces play the same source at the same speed, so that a stretch of one is a stretch of the other."""
    if one.shot.exact and two.shot.exact:
        return one.shot.speed == two.shot.speed
    return (one.low, one.high, one.length) == (two.low, two.high, two.length)
