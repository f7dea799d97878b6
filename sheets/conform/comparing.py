"""Chooses how two turnovers are compared: by their lists, by their movies, or by both."""

from collections.abc import Sequence
from dataclasses import replace

from ...picture.comparing import Reel, compare_movies
from ...picture.fingerprint import Fingerprint
from ...picture.seen_cuts import cut_of
from ...schema.delivery import Notice
from ...schema.errors import HitpointError
from ...timeline.conform.comparison import Comparison
from ...timeline.conform.cross_check import CrossCheck
from ...timeline.cut import Cut
from .cut_fit import Fit, at_rate, shifted
from .sheet import Conformed, conform_by, fitted, tracks_of
from .timed import TimedSheet
from .turnovers import Turnover


def conform_turnovers(timed: TimedSheet, old: Turnover, new: Turnover, ignore_tracks: Sequence[str] = ()) -> Conformed:
    return noting_unchecked(conform_by(timed, *compare_turnovers(timed, old, new, ignore_tracks)), old, new)


def compare_turnovers(
    timed: TimedSheet, old: Turnover, new: Turnover, ignore_tracks: Sequence[str]
) -> tuple[Comparison, Fit]:
    rate = timed.clock.rate
    start = timed.clock.start_frame
    assert rate
    if old.listed and new.listed:
        fit = fitted(timed, old.cut(rate, start), new.cut(rate, start))
        if old.movie and new.movie:
            return _cross_check(fit, old.movie, new.movie, ignore_tracks), fit
        return Comparison(*tracks_of(fit, ignore_tracks)), fit
    if not (old.movie and new.movie):
        raise _nothing_alike(old)
    if ignore_tracks:
        raise no_tracks_in_a_movie()
    fit = fitted(timed, old.movie_cut(rate, start), new.movie_cut(rate, start))
    return compare_movies([Reel(old.movie, fit.old)], [Reel(new.movie, fit.new)]), fit


def no_tracks_in_a_movie() -> HitpointError:
    message = "A movie has no tracks to ignore."
    return HitpointError("invalid_request", message, "/ignore_tracks", "Leave `ignore_tracks` out.")


def _cross_check(fit: Fit, old: Fingerprint, new: Fingerprint, ignore_tracks: Sequence[str]) -> Comparison:
    old_reel = beside_its_list(old, fit.old, "old", fit.warnings)
    new_reel = beside_its_list(new, fit.new, "new", fit.warnings)
    old_tracks, new_tracks = tracks_of(fit, ignore_tracks)
    return CrossCheck(old_tracks, new_tracks, compare_movies([old_reel], [new_reel]))


def beside_its_list(movie: Fingerprint, listed: Cut, which: str, warnings: list[Notice]) -> Reel:
    """A movie with no timecode, or with that of another hour, starts where its list does."""
    cut = at_rate(cut_of(movie, listed.rate, listed.start), listed.rate, which, warnings, "picture")
    if cut.stop <= listed.start or listed.stop <= cut.start:
        cut = shifted(cut, listed.start - cut.start - cut.leader)
    if cut.stop != listed.stop:
        ends = f"ends at {cut.rate.label(cut.stop)}, and its list at {cut.rate.label(listed.stop)}"
        warnings.append(Notice(code="list_differs", text=f"The {which} movie {ends}. They may be of different cuts."))
    return Reel(movie, cut)


def noting_unchecked(conformed: Conformed, old: Turnover, new: Turnover) -> Conformed:
    if bool(old.movie) == bool(new.movie):
        return conformed
    text = f"The lists were not checked, because the {'new' if old.movie else 'old'} cut has no movie."
    warnings = [*conformed.plan.warnings, Notice(code="lists_not_checked", text=text)]
    return replace(conformed, plan=conformed.plan.model_copy(update={"warnings": warnings}))


def _nothing_alike(old: Turnover) -> HitpointError:
    which, other = ("old", "new") if old.listed else ("new", "old")
    message = f"The {which} cut is a list and the {other} cut a movie, and one cannot be compared with the other."
    hint = f"Give the {which} cut's movie too, as `{which}_picture`."
    return HitpointError("invalid_request", message, f"/{which}_cut", hint)
