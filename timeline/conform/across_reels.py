"""Follows the frames of one reel into any reel of a show."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ...schema.base import Json
from ...schema.cue_sheet import Was
from .by_movie import LOOKS_DIFFERENT
from .changes import Stretch, stretches
from .comparison import Comparison
from .footage import Kinship
from .joining import ShowClock, is_picture
from .landing import Landing
from .memory import edit_digest
from .tracks import Tracks


@dataclass(frozen=True)
class Transfer:
    """A stretch of one old reel in a new one, on those reels' own clocks."""

    source: int
    reel: int
    stretch: Stretch


@dataclass(frozen=True)
class ShowComparison:
    """Reels go by their numbers. One that is new is not in `old`, and one that is gone not in `new`."""

    clock: ShowClock
    names: Mapping[int, str]
    old: Mapping[int, Tracks]
    new: Mapping[int, Tracks]
    whole: Comparison
    """On the show's clock."""
    alone: Callable[[int], Comparison | None]
    """Compares a reel's own two cuts, if it has both and they can be compared."""

    @cached_property
    def transfers(self) -> list[Transfer]:
        found = []
        everywhere = stretches(self.whole.top)
        for reel, tracks in self.new.items():
            midnight = self.clock.midnight(reel)
            held = self.held[reel]
            edges = [tracks.top.start, *(edge for own in held for edge in (own.start, own.stop)), tracks.top.stop]
            moves = [Transfer(reel, reel, own) for own in held]
            for first, last in zip(edges[::2], edges[1::2], strict=True):
                for stretch in everywhere:
                    start, stop = max(stretch.start - midnight, first), min(stretch.stop - midnight, last)
                    if start < stop:
                        was = start + midnight - stretch.shift
                        part = Stretch(start, stop, start - self.clock.local(was))
                        moves.append(Transfer(self.clock.reel_at(was), reel, part))
            found += sorted(moves, key=lambda move: move.stretch.start)
        return found

    @cached_property
    def held(self) -> dict[int, list[Stretch]]:
        """Movies cannot tell one reel's leader from another's. What a reel had just as far from an end is its own."""
        held: dict[int, list[Stretch]] = {reel: [] for reel in self.new}
        for reel in held if not self.whole.old.top.is_list else ():
            if alone := self.alone(reel):
                old, new = alone.old.top, alone.new.top
                ends = (new.start - old.start, new.stop - old.stop)
                held[reel] = [own for own in stretches(alone.top) if own.shift in ends]
        return held

    def is_held(self, reel: int, frame: int) -> bool:
        return any(own.start <= frame < own.stop for own in self.held[reel])

    def home_of(self, reel: int) -> int:
        """An old reel's own new cut. If it is gone, the reel that has most of its picture, or else one beside it."""
        shares = ((move.reel, move.stretch) for move in self.transfers if move.source == reel)
        return reel if reel in self.new else _with_most(reel, list(shares), self.new)

    def origin_of(self, reel: int) -> int:
        """Likewise for a new cut."""
        shares = ((move.source, move.stretch) for move in self.transfers if move.reel == reel)
        return reel if reel in self.old else _with_most(reel, list(shares), self.old)

    def trades_picture(self, reel: int) -> bool:
        return any(move.source != move.reel and reel in (move.source, move.reel) for move in self.transfers)


class ReelView(Comparison):
    """An old reel against all the new ones. A landing is on the show's clock, less the midnight of the reel's home."""

    def __init__(self, show: ShowComparison, reel: int) -> None:
        self.home = show.home_of(reel)
        super().__init__(show.old[reel], show.new[self.home])
        self._show = show
        self._reel = reel
        self._was = show.clock.midnight(reel)
        self._now = show.clock.midnight(self.home)

    def place_of(self, frame: int) -> tuple[int, int]:
        """A landing's reel, and its frame on that reel's clock."""
        return self._show.clock.reel_at(frame + self._now), self._show.clock.local(frame + self._now)

    def midnight_of(self, reel: int) -> int:
        return self._show.clock.midnight(reel) - self._now

    @cached_property
    def is_unchanged(self) -> bool:
        old, new = self.top.old, self.top.new
        named_alike = [piece.footage for piece in old.pieces] == [piece.footage for piece in new.pieces]
        return self.home == self._reel and named_alike and edit_digest(old) == edit_digest(new)

    @cached_property
    def back(self) -> Comparison:
        return _WayBack(self, self._show.whole, self._was, self._now)

    def follow(self, frame: int, anchor: str | None) -> Landing:
        old, new = self.old.top, self.new.top
        if self.is_unchanged or not old.start <= frame < old.stop:
            if alone := self._show.alone(self._reel):
                return alone.follow(frame, anchor)
            place = new.start + frame - old.start if frame < old.start else new.stop + frame - old.stop
            return Landing("review", place, "It lay outside the picture, in a reel that has none of it left.")
        landing = self._inside_a_reel(_shifted(self._show.whole.follow(frame + self._was, anchor), -self._now))
        is_seen_twice = landing.verdict == "review" and not old.is_list and landing.reason != LOOKS_DIFFERENT
        if landing.verdict == "removed" or is_seen_twice or not self._is_home(landing.frame):
            landing = self._with_second_opinion(frame, anchor, landing)
        if landing.verdict == "sure" and any(self._goes_on_over_a_joint(frame, at) for at in landing.alternatives):
            reason = "The shot plays more than once, and another use has its old neighbour from the reel beside it."
            landing = replace(landing, verdict="review", reason=reason)
        return self._naming_reels(landing)

    def is_on_cut(self, frame: int, anchor: str | None) -> bool:
        if not self.old.top.start <= frame < self.old.top.stop:
            return anchor == "cut"
        return self._show.whole.is_on_cut(frame + self._was, anchor)

    def picture_around(self, frame: int) -> range:
        reel = self.place_of(frame)[0]
        reel = reel if reel in self._show.new else self.home
        cut = self._show.new[reel].top
        return range(cut.start + self.midnight_of(reel), cut.stop + self.midnight_of(reel))

    def lost(self, frame: int, *, on_cut: bool) -> Json:
        return self._show.whole.lost(frame + self._was, on_cut=on_cut)

    def restored(self, was: Was) -> Landing | None:
        landing = self._show.whole.restored(was)
        return landing and self._naming_reels(self._inside_a_reel(_shifted(landing, -self._now)))

    def can_look_for(self, was: Was) -> bool:
        return self._show.whole.can_look_for(was)

    def _is_home(self, frame: int) -> bool:
        return self.place_of(frame)[0] == self.home

    def _inside_a_reel(self, landing: Landing) -> Landing:
        """A guess may fall between two reels."""

        def inside(frame: int) -> int:
            reel, local = self.place_of(frame)
            if reel not in self._show.new:
                return self.new.top.start + self.new.top.leader
            cut = self._show.new[reel].top
            return min(max(local, cut.start), cut.stop - 1) + self.midnight_of(reel)

        place = inside(landing.frame)
        others = [frame for frame in landing.alternatives if inside(frame) == frame]
        if place != landing.frame and landing.verdict == "sure":
            return Landing("review", place, "Its place now lies past the end of a reel.", others)
        return replace(landing, frame=place, alternatives=others)

    def _with_second_opinion(self, frame: int, anchor: str | None, landing: Landing) -> Landing:
        """A slate, a logo or black that every reel has belongs to the reel, wherever the shot beside it went."""
        alone = self._show.alone(self._reel)
        own = alone and alone.follow(frame, anchor)
        old = self.old.top
        ends = (frame - old.start, frame - old.stop)
        if own and (held := self._ends_held(own.frame, ends)) and self._is_the_same_picture(frame, own):
            if landing.verdict == "review" and own.frame in (landing.frame, *landing.alternatives):
                return own if own.verdict == "sure" and not old.is_list else landing
            if landing.verdict == "removed":
                return Landing("review", own.frame, "The same picture is in its old place, but may be another reel's.")
            if own.verdict == "sure" and held & self._ends_held(landing.frame, ends):
                return replace(own, alternatives=[])
            reason = "Its picture is still at this end of the reel, and also plays in another."
            return Landing("review", own.frame, reason, [landing.frame])
        if own and own.verdict == "sure" and landing.verdict == "removed" and not old.is_list:
            return Landing("review", own.frame, "The same picture is still in this reel, but may be another's.")
        is_baseless = landing.verdict == "review" and self._show.is_held(*self.place_of(landing.frame))
        is_lost = landing.verdict == "removed" or (is_baseless and not landing.alternatives)
        if is_lost and not self._is_home(landing.frame) and not self._shot_survives(frame):
            return replace(landing, frame=own.frame if own else self.new.top.start + self.new.top.leader)
        return landing

    def _is_the_same_picture(self, frame: int, own: Landing) -> bool:
        """A reel's own two cuts may take another shot in its place for a new name or version of the old one."""
        top = self._show.whole.top
        i, j = top.old.at(frame + self._was), top.new.at(own.frame + self._now)
        if own.verdict == "removed" or i is None or j is None:
            return False
        if not top.old.cut.is_list:
            return any(part.start <= own.frame == frame + part.shift < part.stop for part in self._show.held[self.home])
        was, now = top.old.pieces[i].footage, top.new.pieces[j].footage
        return was is now or bool(was and now and was.kinship(now) is Kinship.SAME)

    def _ends_held(self, frame: int, ends: tuple[int, int]) -> set[int]:
        """From which ends of its reel a landing has these distances."""
        reel, local = self.place_of(frame)
        cut = self._show.new[reel].top
        return {side for side, edge in enumerate((cut.start, cut.stop)) if local - edge == ends[side]}

    def _goes_on_over_a_joint(self, frame: int, other: int) -> bool:
        """A reel's last shot has a neighbour in the next reel too, behind that reel's slate. So has a first shot."""
        top = self._show.whole.top
        pieces = top.old.pieces
        i, j = top.old.at(frame + self._was), top.new.at(other + self._now)
        if i is None or j is None or set(top.pairing.owners(j)) - {i}:
            return False
        for side in (-1, 1):
            onward = range(i + side, len(pieces) if side > 0 else -1, side)
            shots = (k for k in onward if is_picture(pieces[k]) and len(top.old.overlapping(pieces[k])) == 1)
            k = next(shots, i)
            if self._show.clock.reel_at(pieces[k].shot.start) != self._reel and j + side in top.pairing.in_new[k]:
                return True
        return False

    def _shot_survives(self, frame: int) -> bool:
        top = self._show.whole.top
        return top.pairing.edge(top.shot_under(frame + self._was) or 0, -1).piece is not None

    def _naming_reels(self, landing: Landing) -> Landing:
        """A timecode alone does not say which reel is meant."""
        places = [self.place_of(frame) for frame in (landing.frame, *landing.alternatives[:5])]
        if landing.verdict == "sure" or all(reel == places[0][0] for reel, _ in places):
            return landing
        named = (f"at {self._show.clock.rate.label(frame)} in {self._show.names[reel]}" for reel, frame in places[1:])
        return replace(landing, reason=f"{landing.reason} It also plays {', and '.join(named)}.")


class _WayBack(Comparison):
    def __init__(self, view: ReelView, whole: Comparison, was: int, now: int) -> None:
        super().__init__(view.new, view.old)
        self._whole = whole.back
        self._was = was
        self._now = now

    def follow(self, frame: int, anchor: str | None) -> Landing:
        return _shifted(self._whole.follow(frame + self._now, anchor), -self._was)

    def is_on_cut(self, frame: int, anchor: str | None) -> bool:
        return self._whole.is_on_cut(frame + self._now, anchor)


def _shifted(landing: Landing, frames: int) -> Landing:
    others = [frame + frames for frame in landing.alternatives]
    return replace(landing, frame=landing.frame + frames, alternatives=others)


def _with_most(reel: int, shares: list[tuple[int, Stretch]], reels: Mapping[int, Tracks]) -> int:
    frames = Counter[int]()
    for other, stretch in shares:
        frames[other] += stretch.stop - stretch.start
    return max(reels, key=lambda other: (frames[other], other < reel, -abs(other - reel)))
