"""Compares all the reels of a show at once: by their lists, by their movies, or by both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from ...picture.comparing import Reel, compare_movies
from ...schema.errors import HitpointError, blaming, inside
from ...timeline.conform.across_reels import ShowComparison
from ...timeline.conform.by_movie import MovieComparison
from ...timeline.conform.comparison import Comparison
from ...timeline.conform.cross_check import CrossCheck
from ...timeline.conform.joining import ShowClock, joined_lists, spread_movies
from ...timeline.conform.overlays import see_through
from ...timeline.conform.tracks import Tracks, ignoring
from ...timeline.cut import Cut
from .comparing import beside_its_list, compare_turnovers, no_tracks_in_a_movie
from .cut_fit import Fit, at_rate
from .sheet import fitted
from .timed import TimedSheet
from .turnovers import Turnover


@dataclass(frozen=True)
class ReelCuts:
    """A new reel has no `old`, and one that is gone no `new`."""

    name: str
    timed: TimedSheet | None
    old: Turnover | None
    new: Turnover | None
    ignore_tracks: Sequence[str] = ()

    @property
    def sides(self) -> dict[str, Turnover]:
        return {which: side for which, side in (("old", self.old), ("new", self.new)) if side}

    @cached_property
    def compared(self) -> tuple[Comparison, Fit]:
        """Its own two cuts."""
        assert self.timed and self.old and self.new
        return compare_turnovers(self.timed, self.old, self.new, self.ignore_tracks)


@dataclass(frozen=True)
class ComparedShow:
    """Reels go by their places in the request."""

    show: ShowComparison
    fits: dict[int, Fit]
    """A reel with one cut has it on both sides."""
    movies: dict[str, dict[int, Reel]]
    """The old and the new, if they were compared."""


def compare_show(reels: Mapping[int, ReelCuts]) -> ComparedShow:
    """The sheets have one frame rate."""
    sides = [side for reel in reels.values() for side in reel.sides.values()]
    by_lists = all(side.listed for side in sides)
    by_movies = all(side.movie for side in sides)
    if not (by_lists or by_movies):
        raise _nothing_alike(reels)
    timed = next(reel.timed for reel in reels.values() if reel.timed)
    assert timed.clock.rate
    clock = ShowClock(timed.clock.rate)
    fits = {}
    tracks: dict[str, dict[int, Tracks]] = {"old": {}, "new": {}}
    movies: dict[str, dict[int, Reel]] = {"old": {}, "new": {}}
    for number, reel in reels.items():
        timed = reel.timed or timed
        with inside(f"/reels/{number}"):
            fit = fits[number] = _fit(reel, timed, by_lists=by_lists)
            cuts: dict[str, Cut] = {which: getattr(fit, which) for which in reel.sides}
            if reel.ignore_tracks and not by_lists:
                raise no_tracks_in_a_movie()
            for which, seen in zip(cuts, see_through(*ignoring(cuts, reel.ignore_tracks)), strict=True):
                tracks[which][number] = seen
                if by_movies and (movie := reel.sides[which].movie):
                    cut = cuts[which]
                    movies[which][number] = (
                        beside_its_list(movie, cut, which, fit.warnings) if by_lists else Reel(movie, cut)
                    )

    @cache
    def alone(number: int) -> Comparison | None:
        reel = reels[number]
        if not (reel.timed and reel.old and reel.new):
            return None
        try:
            if not by_lists and reel.old.listed and reel.new.listed:
                return compare_movies([movies["old"][number]], [movies["new"][number]])
            return reel.compared[0]
        except HitpointError:  # It has given all its picture away.
            return Comparison(tracks["old"][number], tracks["new"][number]) if by_lists else None

    whole = seen = _compare_movies(movies, clock) if by_movies else None
    if by_lists:
        old, new = (joined_lists(tracks[which], clock) for which in ("old", "new"))
        whole = CrossCheck(old, new, seen) if seen else Comparison(old, new)
    assert whole
    names = {number: reel.name for number, reel in reels.items()}
    return ComparedShow(ShowComparison(clock, names, tracks["old"], tracks["new"], whole, alone), fits, movies)


def _fit(reel: ReelCuts, timed: TimedSheet, *, by_lists: bool) -> Fit:
    """A new reel with no sheet comes with that of the reel before it, for a movie with no timecode to start by."""
    rate = timed.clock.rate
    assert rate
    read = Turnover.cut if by_lists else Turnover.movie_cut
    cuts = [read(side, rate, timed.clock.start_frame) for side in reel.sides.values()]
    if not reel.old:
        warnings = []
        new = at_rate(cuts[0], rate, "new", warnings)
        return Fit(new, new, warnings, None)
    if reel.new:
        return fitted(timed, *cuts)
    fit = fitted(timed, cuts[0], cuts[0])
    return Fit(
        fit.old, fit.old, [notice for notice in fit.warnings if not notice.text.startswith("The new")], fit.doubt
    )


def _compare_movies(movies: dict[str, dict[int, Reel]], clock: ShowClock) -> MovieComparison:
    with blaming("/reels"):
        compared = compare_movies(list(movies["old"].values()), list(movies["new"].values()))
    old, new = ({number: reel.cut for number, reel in movies[which].items()} for which in ("old", "new"))
    return spread_movies(compared, old, new, clock)


def _nothing_alike(reels: Mapping[int, ReelCuts]) -> HitpointError:
    sides = [(number, which, side) for number, reel in reels.items() for which, side in reel.sides.items()]
    number, which, _ = next(row for row in sides if not row[2].movie)
    other, other_which, _ = next(row for row in sides if not row[2].listed)
    message = (
        f"The {which} cut of {reels[number].name} is a list and the {other_which} cut of {reels[other].name} a movie, "
        "so a scene cannot be followed from one to the other."
    )
    hint = f"Give every cut as a list, or give each list's movie too, as `{which}_picture`."
    return HitpointError("invalid_request", message, f"/reels/{number}/{which}_cut", hint)
