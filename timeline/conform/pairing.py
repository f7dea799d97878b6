"""Pairs the pieces of two cuts: by footage first, and where footage is used twice, by the neighbours."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations

from .footage import FootageSet, Kinship
from .strip import Piece, Strip

_MOST_USES = 8
"""Footage that is used more often is paired only with the uses that its neighbours point to."""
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
        self.was_there = cache(FootageSet(piece.footage for piece in old.pieces).has)
        self.still_there = cache(FootageSet(piece.footage for piece in new.pieces).has)
        self.is_unique = cache(self._is_unique)
        self.owners = cache(self._owners)
        self._anchors: dict[tuple[int, int, int], bool] = {}
        self._uses = [new.overlapping(piece) for piece in old.pieces]
        most = _MOST_USES if old.cut.is_list else len(new.pieces)  # A match of movies may part a shot into many.
        crowded = [i for i, uses in enumerate(self._uses) if len(uses) > most]
        for i, uses in enumerate(self._uses):
            if len(uses) <= most:
                self._link_kin(i, uses)
        self._twins = self._find_twins(crowded)
        if crowded:
            self._link_by_neighbours([i for i in crowded if i not in self._twins])
            self._link_leftovers(crowded)
        self._link_renamed()

    def choose(self, i: int, frame: int) -> Choice:
        """Where the source `frame` of old piece `i` is now."""
        old, new = self.old.pieces, self.new.pieces
        showing = [j for j in self.in_new[i] if new[j].shows(frame)]
        if owned := [j for j in showing if self.anchored(i, j)]:
            doubt = "The shot now plays more than once, each time beside one of its old neighbours."
            return self._nearest(i, owned, showing, doubt if len(owned) > 1 else None)
        owners = {j: [k for k in self.owners(j) if k != i] for j in showing}
        if not (free := [j for j in showing if not any(old[k].shows(frame) for k in owners[j])]):
            return Choice(None, None, showing)
        if len(between := [j for j in free if self._between_neighbours(i, j)]) == 1 and not owners[between[0]]:
            return self._nearest(i, between, showing, None)
        if len(free) > 1:
            return self._nearest(i, free, showing, "The footage plays more than once, and its neighbours have changed.")
        return self._nearest(i, free, showing, self._doubt(i, free[0], frame, bool(owners[free[0]])))

    def edge(self, i: int, side: int) -> Choice:
        """The new piece that has the first (side -1) or last (side 1) surviving frames of old piece `i`."""
        piece = self.old.pieces[i]
        new = self.new.pieces
        from_top = (side > 0) == (piece.shot.speed >= 0)
        probes = {min(piece.high, new[j].high) if from_top else max(piece.low, new[j].low) for j in self.in_new[i]}
        choices = (self.choose(i, frame) for frame in sorted(probes, reverse=from_top))
        return next((choice for choice in choices if choice.piece is not None), Choice(None))

    def anchored(self, i: int, j: int) -> bool:
        return self.anchored_on(i, j, -1) or self.anchored_on(i, j, 1)

    def anchored_on(self, i: int, j: int, side: int) -> bool:
        """Whether the pieces on one side agree up to footage that plays only once, or up to the end of both cuts."""
        walked = []
        while (found := self._anchors.get((i, j, side))) is None:
            walked.append((i, j, side))
            i = i + side
            j = j + side
            if (found := self._settles(i, j)) is not None:
                break
        self._anchors.update(dict.fromkeys(walked, found))
        return found

    def _settles(self, i: int, j: int) -> bool | None:
        """Whether a walk that has come to these two pieces has found its anchor. None if it must go on."""
        old, new = self.old.pieces, self.new.pieces
        if not (0 <= i < len(old) and 0 <= j < len(new)):
            return not 0 <= i < len(old) and not 0 <= j < len(new)
        if not old[i].footage and not new[j].footage:
            return None
        return j in self.in_new[i] and (self._twins.get(i) == j or self.is_unique(i) or None)

    def _owners(self, j: int) -> list[int]:
        """The old pieces whose neighbours new piece `j` has."""
        return [i for i in self.in_old[j] if self.anchored(i, j)]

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

    def _link_kin(self, i: int, uses: list[int]) -> None:
        footage = self.old.pieces[i].footage
        for j in uses:
            other = self.new.pieces[j].footage
            assert footage and other
            kinship = Kinship.SAME if other is footage else footage.kinship(other)
            # Two clips that stood side by side in the old cut are not one clip under two names.
            if kinship and j not in self.in_new[i] and (kinship is Kinship.SAME or not self.was_there(other)):
                self._link(i, j, kinship)

    def _find_twins(self, crowded: list[int]) -> dict[int, int]:
        """Among many uses of a take, one whose very first and last frames no other use has is as good as unique."""
        by_span: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for i in crowded:
            piece = self.old.pieces[i]
            by_span[piece.footage, piece.low, piece.high].append(i)
        twins = {}
        for (_, *span), (i, *others) in by_span.items():
            same = [j for j in self._uses[i] if [self.new.pieces[j].low, self.new.pieces[j].high] == span]
            if not others and len(same) == 1:
                self._link_kin(i, same)
                twins[i] = same[0]
        return twins

    def _link_by_neighbours(self, crowded: list[int]) -> None:
        """Each piece gets the uses that are as far as it was from the next footage, on each side, that plays once."""
        marks = [i for i, uses in enumerate(self.in_new) if uses and (i in self._twins or self.is_unique(i))]
        for i in crowded:
            at = bisect_left(marks, i)
            shifts = {j - mark for mark in marks[max(0, at - 1) : at + 1] for j in self.in_new[mark]}
            shifts |= {0} if at == 0 else set()
            shifts |= {len(self.in_old) - len(self.in_new)} if at == len(marks) else set()
            self._link_kin(i, sorted({j for shift in shifts for j in _around(self._uses[i], i + shift, 1)}))
        self._forget()

    def _link_leftovers(self, crowded: list[int]) -> None:
        """A use with none of its old neighbours may be any use in the new cut that has no owner."""
        lost = [i for i in crowded if not any(self.anchored(i, j) for j in self.in_new[i])]
        free = {j for j in range(len(self.in_old)) if not self.owners(j)} if lost else set()
        for i in lost:
            self._link_kin(i, _around([j for j in self._uses[i] if j in free], i, _MOST_USES // 2))
        self._forget()

    def _forget(self) -> None:
        """New links change what was worked out from the old ones."""
        self.is_unique.cache_clear()
        self.owners.cache_clear()
        self._anchors.clear()

    def _link_renamed(self) -> None:
        """With no reel to go by, a clip is known under a new name by its place and its own, uncommon timecodes."""
        for i, piece in enumerate(self.old.pieces):
            if piece.footage and not self.in_new[i] and (j := self.in_place_of(i)) is not None:
                other = self.new.pieces[j]
                assert other.footage
                known = self.still_there(piece.footage) or self.was_there(other.footage)
                if self._timecodes_tell(piece, other) and not known and not (piece.footage.reel and other.footage.reel):
                    self._link(i, j, Kinship.RENAMED)
                    self._forget()

    def _timecodes_tell(self, one: Piece, two: Piece) -> bool:
        """Many clips start on the hour, and so share their first minutes by chance."""
        hour = 3600 * self.old.cut.rate.base
        same_span = (one.low, one.high) == (two.low, two.high) and one.low % hour > 0
        return same_span or (one.overlaps(two) and one.low % hour > hour // 6)

    def _is_unique(self, i: int) -> bool:
        old = self.old.pieces
        new = self.new.pieces
        uses = self.in_new[i]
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
        footage = old[i].footage
        kinship = self.in_new[i][j]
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
        if not doubt and any(self._stands_between(i, piece, j) for j in others):
            doubt = "The shot now plays more than once in its old place."
        if not doubt and self.in_new[i][piece] is Kinship.OTHER_REEL:
            doubt = f"Its clip is now on reel {self.new.pieces[piece].shot.reel}, so it may be other footage."
        return Choice(piece, doubt, others)

    def _stands_between(self, i: int, chosen: int, j: int) -> bool:
        """Whether new piece `j`, which has no other owner, lies beside the chosen use, where a neighbour was."""
        side = 1 if j > chosen else -1
        if abs(j - chosen) >= _NEARBY or not 0 <= i + side < len(self.in_new) or set(self.owners(j)) - {i}:
            return False
        beyond = any(0 < (use - j) * side <= _NEARBY for use in self.in_new[i + side])
        return (beyond or abs(j - chosen) == 1) and not self.anchored_on(i, chosen, side)

    def _kept_neighbours(self, i: int, j: int) -> set[int]:
        """The sides on which new piece `j` has old piece `i`'s neighbour, unless it is another old piece's own use."""
        if any(k != i for k in self.owners(j)):
            return set()
        return {side for side in (-1, 1) if 0 <= i + side < len(self.in_new) and j + side in self.in_new[i + side]}


def _around(uses: list[int], place: int, reach: int) -> list[int]:
    at = bisect_left(uses, place)
    return uses[max(0, at - reach) : at + reach + 1]


def continues(one: Piece, two: Piece) -> bool:
    """Whether two pieces play the same source at the same speed, so that a stretch of one is a stretch of the other."""
    if one.shot.exact and two.shot.exact:
        return one.shot.speed == two.shot.speed
    return (one.low, one.high, one.length) == (two.low, two.high, two.length)
