"""Follows a frame by two lists, and has their movies confirm it."""

from dataclasses import replace

from .by_movie import LOOKS_DIFFERENT, MovieComparison
from .comparison import Comparison
from .landing import END, Landing
from .tracks import Tracks


class CrossCheck(Comparison):
    def __init__(self, old: Tracks, new: Tracks, movies: MovieComparison) -> None:
        """The movies are on the lists' clocks."""
        super().__init__(old, new)
        self.movies = movies

    def follow(self, frame: int, anchor: str | None) -> Landing:
        listed = super().follow(frame, anchor)
        if self.movies.top.old.at(frame) is None:
            return listed
        # A list may have a cut that does not show, or one inside a dissolve. Its cue then goes with the action.
        anchors = (END if anchor == END else "cut", "action") if self.is_on_cut(frame, anchor) else ("action",)
        anchors = anchors[:1] if listed.verdict == "removed" else anchors
        if not any(self._allows(frame, each, listed) for each in anchors):
            return self._disputed_by_movies(listed, self.movies.follow(frame, anchors[0]))
        if listed.verdict == "sure" and self.movies.looks_different(listed.frame):
            return replace(listed, verdict="review", reason=LOOKS_DIFFERENT)
        return listed

    def _allows(self, frame: int, anchor: str, listed: Landing) -> bool:
        """Whether the movies leave room for what the lists say."""
        seen = self.movies.as_matched(frame, anchor)
        unsure = self.movies.doubt_at(frame, anchor)
        if listed.verdict == "removed":
            return seen.verdict != "sure" or bool(unsure or listed.alternatives)
        places = [seen.frame] * (seen.verdict != "removed") + seen.alternatives
        slack = 1 if self._is_retimed(listed.frame) else 0
        if any(abs(place - listed.frame) <= slack for place in places):
            return True
        if not unsure:
            return False
        shifts = [*unsure.shifts, *(place - frame for place in places)]
        if unsure.timing_only and shifts:
            return min(shifts) <= listed.frame - frame <= max(shifts)
        return listed.frame - frame in shifts

    def _is_retimed(self, frame: int) -> bool:
        index = self.top.new.at(frame)
        return index is not None and self.top.new.pieces[index].shot.speed != 1

    def _disputed_by_movies(self, listed: Landing, seen: Landing) -> Landing:
        """The audience sees the movie, so its place comes first."""

        def fate(landing: Landing) -> str:
            timecode = self.new.top.rate.label(landing.frame)
            return "it is gone" if landing.verdict == "removed" else f"it is at {timecode}"

        reason = f"The lists and the movies disagree. By the lists {fate(listed)}, and by the movies {fate(seen)}."
        places = [landing.frame for landing in (seen, listed) if landing.verdict != "removed"]
        best, *others = dict.fromkeys([*places, *seen.alternatives, *listed.alternatives])
        return Landing("review", best, reason, others)


def movies_of(comparison: Comparison) -> MovieComparison | None:
    movies = comparison.movies if isinstance(comparison, CrossCheck) else comparison
    return movies if isinstance(movies, MovieComparison) else None
