"""How much of a reel's present cut is in a new one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ...picture.comparing import Reel, compare_movies, is_same_cut
from ...schema.errors import HitpointError
from ...schema.reel_steps import Head
from ...schema.watching import Watch
from ...sheets.conform.comparing import beside_its_list
from ...sheets.conform.cut_fit import at_rate, is_same_edit
from ...sheets.conform.turnovers import Turnover, stored_turnover
from ...timeline.conform.follow import Follower
from ...timeline.conform.footage import Kinship
from ...timeline.conform.overlays import see_through
from ...timeline.conform.strip import Strip
from ...timeline.conform.tracks import ignoring
from ...timeline.timecode import RATES, FrameRate


def rate_of(reel: Head) -> FrameRate:
    return RATES[reel.cells["timeline/fps"]]


@dataclass(frozen=True)
class Likeness:
    """By the lists if both cuts have one, and else by the movies."""

    reel: Head
    old: Turnover
    new: Turnover
    ignore_tracks: Sequence[str]

    @cached_property
    def ignored(self) -> list[str]:
        """Those of `ignore_tracks` that one of the lists has, and can do without. Not every cut has its titles."""
        found = []
        if self.old.listed and self.new.listed:
            for track in self.ignore_tracks:
                with suppress(HitpointError):
                    ignoring({"old": self.old.listed, "new": self.new.listed}, [*found, track])
                    found.append(track)
        return found

    @cached_property
    def follower(self) -> Follower | None:
        """None if they have nothing in common, or nothing to be compared by."""
        rate = rate_of(self.reel)
        if self.old.listed and self.new.listed:
            cuts = {"old": at_rate(self.old.listed, rate, "old", []), "new": at_rate(self.new.listed, rate, "new", [])}
            return Follower.between(*(tracks.top for tracks in see_through(*ignoring(cuts, self.ignored))))
        if not (self.old.movie and self.new.movie):
            return None
        old, new = (
            Reel(movie, at_rate(side.movie_cut(rate, 0), rate, which, []))
            for which, side, movie in (("old", self.old, self.old.movie), ("new", self.new, self.new.movie))
        )
        try:
            return compare_movies([old], [new]).top
        except HitpointError:
            return None

    @property
    def is_comparable(self) -> bool:
        return bool((self.old.listed and self.new.listed) or (self.old.movie and self.new.movie))

    @cached_property
    def shares(self) -> tuple[float, float]:
        """What they have in common, as a part of the shorter and of the longer."""
        if not (follower := self.follower):
            return 0, 0
        pieces = zip(follower.new.pieces, follower.pairing.in_old, strict=True)
        known = sum(piece.length for piece, uses in pieces if uses and piece.footage)
        shorter, longer = sorted(self.lengths)
        return known / shorter, known / longer

    @property
    def lengths(self) -> tuple[int, int]:
        """The frames of picture in the old cut and in the new one. With no follower, each is 1."""
        return (_pictured(self.follower.old), _pictured(self.follower.new)) if self.follower else (1, 1)

    @property
    def has_its_hour(self) -> bool:
        """Each reel of a film starts on an hour of its own."""
        rate = rate_of(self.reel)
        old, new = (side.cut(rate, 0) for side in (self.old, self.new))
        return round(old.start * 24 / rate.frames_per_day) == round(new.start * 24 / rate.frames_per_day)

    @cached_property
    def is_same_edit(self) -> bool:
        rate = rate_of(self.reel)
        if self.old.listed and self.new.listed and (follower := self.follower):
            has_same_shots = all(follower.pairing.in_new[i].get(i) is Kinship.SAME for i in self.kept_shots)
            return has_same_shots and is_same_edit(self.old.listed, self.new.listed, rate)
        return bool(self.old.movie and self.new.movie and is_same_cut(self.old.movie, self.new.movie, rate))

    @property
    def keeps_its_ending(self) -> bool:
        if not (follower := self.follower):
            return False
        old, new = (
            max(i for i, piece in enumerate(strip.pieces) if piece.footage) for strip in (follower.old, follower.new)
        )
        return new in follower.pairing.in_new[old]

    @property
    def known_frames(self) -> set[int]:
        """Those of the new cut that show the very footage of the old one."""
        if not (follower := self.follower):
            return set()
        uses = (use for uses in follower.pairing.in_new for use in uses.items())
        shots = (follower.new.pieces[j].shot for j, kinship in uses if kinship in (Kinship.SAME, Kinship.VERSION))
        return {frame for shot in shots for frame in range(shot.start, shot.stop)}

    @cached_property
    def kept_shots(self) -> dict[int, bool]:
        """Whether the new cut has each of the old one's shots."""
        if not (follower := self.follower):
            return {}
        pieces = enumerate(zip(follower.old.pieces, follower.pairing.in_new, strict=True))
        return {index: bool(uses) for index, (piece, uses) in pieces if piece.footage}

    def is_lost(self, shot: int, elsewhere: Sequence["Likeness"]) -> bool:
        """Whether a shot of the old cut is neither in the new one nor `elsewhere`, in another reel's."""
        return not any(place.kept_shots.get(shot) for place in (self, *elsewhere))

    def frames_lost_at_the_ends(self, elsewhere: Sequence["Likeness"]) -> int:
        """Of the old cut's shots before the first that is kept and after the last, unless they are kept `elsewhere`."""
        kept = [shot for shot, is_kept in self.kept_shots.items() if is_kept]
        if not (kept and self.follower):
            return 0
        outside = (shot for shot in self.kept_shots if not kept[0] <= shot <= kept[-1])
        return sum(self.follower.old.pieces[shot].length for shot in outside if self.is_lost(shot, elsewhere))


def likeness(watch: Watch, reel: Head, new: Turnover, old: Turnover | None = None) -> Likeness:
    """`old` is the reel's stored cut, unless it is given."""
    return Likeness(reel, old or stored_turnover(reel.cells["cut"]), new, watch.ignore_tracks.get(reel.name, ()))


def overhang(turnover: Turnover, rate: FrameRate) -> int | None:
    """By how many frames a movie outlasts its list."""
    if not (turnover.listed and turnover.movie):
        return None
    listed = at_rate(turnover.listed, rate, "new", [])
    return beside_its_list(turnover.movie, listed, "new", []).cut.stop - listed.stop


def _pictured(strip: Strip) -> int:
    return max(sum(piece.length for piece in strip.pieces if piece.footage), 1)
